"""The raters' packet."""

import re
import shutil

import polars as pl
import pytest
from playwright.sync_api import sync_playwright

from qforecast_assets.forecasting.questions.templates import FRAMES
from qforecast_assets.reporting.packets.blinding import unframed
from qforecast_assets.reporting.packets.items import Item, Paper, excerpt
from qforecast_assets.reporting.report.rendering import render
from qforecast_assets.study.folder import StudyFolder
from qforecast_assets.study.storage import tables
from qforecast_tests.helpers import FIRST, LOCAL, SECOND, attempt, column, qf, qf_rows, sql

HOSTILE = "</h2></script><script>document.title='pwned'</script><img src=x onerror=\"document.title='pwned'\">"
KEY = """SELECT item_id, cutoff, source, question, addressed FROM stored.packet_items
    JOIN labels USING (cutoff, question_set, question_id, instrument)
    JOIN questions USING (cutoff, question_set, question_id) ORDER BY 1"""


@pytest.fixture
def phone():
    """A narrow page, which must raise no error and ask for nothing but files."""
    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is not on the PATH")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        page, trouble = browser.new_context(viewport={"width": 360, "height": 640}).new_page(), []
        page.on("pageerror", lambda error: trouble.append(error))
        page.on("request", lambda request: request.url.startswith(("file:", "blob:")) or trouble.append(request.url))
        yield page
        assert not trouble


def saved_sheet(page, path, button="nav .save"):
    with page.expect_download() as download:
        page.click(button)
    download.value.save_as(path)
    return path


@pytest.mark.parametrize(
    ("question", "shown"),
    [
        ('How can this be explained: "Spots last longer than predicted"?', "Spots last longer than predicted."),
        ('How can this be settled: "Disks warp, and the cause is unknown"?', "Disks warp, and the cause is unknown."),
        ('How can this be settled: "Pulsars show "timing noise""?', 'Pulsars show "timing noise".'),
        ("How can this open problem be resolved? The origin of FRBs is unknown.", "The origin of FRBs is unknown."),
        ("Why do disks warp, and is it a real effect or an artifact?", "Why do disks warp?"),
        ('What causes "timing noise"?', 'What causes "timing noise"?'),
        ('Do magnetars explain this: "FRBs repeat"?', 'Do magnetars explain this: "FRBs repeat"?'),
        ("Why?", "Why?"),
    ],
)
def test_only_the_frame_is_taken_off(question, shown):
    assert unframed(question) == shown


def test_the_excerpt_is_what_the_paper_did_about_the_question():
    sentences = ["Magnetars flare.", "We time flares of magnetars.", "We thank the referee."]
    assert excerpt("Why do magnetars flare?", sentences) == sentences[1]
    assert excerpt("Why do magnetars flare?", []) == ""


@pytest.mark.slow
def test_a_packet_is_blind_and_its_sheets_come_back_as_instruments(finished, tmp_path):
    assert re.search(
        r"Only \d+ .*need about \d", attempt(finished, "packet", "--out", tmp_path / "packet").stderr, re.S
    )
    page, key = (tmp_path / "packet" / "packet.html").read_text(), sql(finished, KEY)
    frames = [frame.partition(":")[0] for frame in FRAMES.values()]
    assert not any(giveaway in page for giveaway in (*frames, "evidence_tension", "ember_stars", "sim/0", str(SECOND)))
    assert set(key["cutoff"]) == {SECOND} and "control" not in key["source"] and key["question"].is_unique().all()
    assert not key["source"].is_sorted()
    assert pl.read_csv(tmp_path / "packet" / "sheet.csv")["item_id"].equals(key["item_id"])
    for rater, answers in [("copyist", pl.col("addressed")), ("contrarian", ~pl.col("addressed"))]:
        sheet = key.select("item_id", answers.replace_strict({True: "Yes", False: "no"}))
        sheet.write_csv(tmp_path / "sheet.csv", separator=";")
        qf(finished, "packet", "--read", tmp_path / "sheet.csv", "--rater", rater)
    kappa = {row["rater_b"]: row["kappa"] for row in qf_rows(finished, "agreement") if row["rater_a"] == LOCAL}
    assert kappa["human/copyist"] == 1 and kappa["human/contrarian"] < 0
    qf(finished, "report")
    first, second = column(finished, "SELECT value FROM validity WHERE \"check\" = 'human_check' AND model = 'v4'")
    assert first + second == pytest.approx(1)


def test_the_sheet_of_an_earlier_packet_is_still_read(finished, tmp_path):
    """Those held controls, and cohorts without a forecast."""
    old = sql(
        finished, f"FROM labels JOIN questions USING (cutoff, question_set, question_id) WHERE cutoff = '{FIRST}'"
    )
    old = old.filter(source="control").head(1)
    StudyFolder(finished).store.write(tables.PACKET_ITEMS, ["0ddba1"], old, item_id="item-0ddba1-001")
    qf(finished, "packet", "--out", tmp_path / "packet", "--size", 4)
    (tmp_path / "old.csv").write_text("item_id,addressed,notes\nitem-0ddba1-001,yes,\n")
    qf(finished, "packet", "--read", tmp_path / "old.csv", "--rater", "a")
    assert column(finished, "SELECT question_id FROM labels WHERE imported") == old["question_id"].to_list()


def test_no_sheet_loses_an_answer_or_a_note(finished, tmp_path):
    qf(finished, "packet", "--out", tmp_path / "packet", "--size", 4)
    items = pl.read_csv(tmp_path / "packet" / "sheet.csv")["item_id"].to_list()

    def sheet(name, *rows, header="item_id,addressed,notes"):
        (tmp_path / name).write_text("\n".join([header, *map(",".join, zip(items, rows, strict=False))]))
        return "--read", tmp_path / name

    def read(*sheets):
        done = attempt(finished, "packet", *sheets, "--rater", "a")
        assert done.exit_code == 0, done.stderr
        return done.stderr

    def labels():
        return sql(finished, "SELECT addressed, rationale FROM labels WHERE imported ORDER BY status").rows()

    read(*sheet("1.csv", "yes,sure", "no,", ",too vague"))
    assert "2 blank" in read(*sheet("2.csv", ",", ",on second thought"))
    assert labels() == [(True, "sure"), (False, "on second thought")]
    said = read(*sheet("3.csv", "no,", "Can't tell,"), *sheet("4.csv", ",", ",", ",", "yes,"))
    assert f"{items[0]} from yes to no" in said and f"{items[1]} from no to unsure" in said
    assert labels() == [(False, "sure"), (True, None)]
    assert "remarks" in read(*sheet("5.csv", "no,,odd", header="item_id,addressed,notes,remarks"))
    qf(finished, "withdraw", "cutoff", SECOND)
    assert "withdrawn" in read(*sheet("6.csv", "yes,late"))
    kept = sql(finished, "SELECT DISTINCT note FROM rater_sheets WHERE note IS NOT NULL AND instrument = 'human/a'")
    assert set(kept["note"]) == {"sure", "too vague", "on second thought", "remarks: odd", "late"}


def test_a_long_note_and_one_from_another_tab_are_kept(tmp_path, phone):
    item = Item("Why?", [Paper("Title", "Excerpt", "Abstract")])
    (tmp_path / "p.html").write_text(render("packet.html", name="a", items={"item-a-001": item}, duration=""))
    other = phone.context.new_page()
    for page in (phone, other):
        page.goto((tmp_path / "p.html").as_uri() + "#item-a-001")
    other.focus("#note")
    other.keyboard.insert_text("x" * 3000)
    phone.wait_for_function("() => !document.querySelector('.save').disabled")
    phone.focus("#note")
    phone.keyboard.type("y")
    assert sorted(pl.read_csv(saved_sheet(phone, tmp_path / "sheet.csv"))["notes"][0]) == [*"x" * 3000, "y"]


def test_a_rater_answers_on_the_page_and_the_saved_sheet_is_read(finished, tmp_path, phone):
    qf(finished, "packet", "--out", tmp_path / "packet", "--size", 6)
    address, note = (tmp_path / "packet" / "packet.html").as_uri(), '=1+1, "no"; yes <b>é'
    phone.goto(address)
    assert re.search(r"6 items. They take about \d+ minutes", phone.inner_text("main"))
    phone.click("#begin")
    phone.keyboard.press("a")
    assert phone.locator(".item:visible").count() == 1 and not phone.locator("details:visible:not([open])").count()
    phone.evaluate("scrollTo(0, 1e6)")
    assert phone.evaluate("scrollY") > 0 and 0 < phone.locator("h2:visible").bounding_box()["y"] < 100
    assert phone.evaluate("document.documentElement.scrollWidth") == 360

    phone.locator("#note").press_sequentially(note + "\n")
    for key in ("n", "ArrowLeft", "y", "n", "c"):
        phone.keyboard.press(key)
    phone.reload()
    assert "Item 4 of 6" in phone.inner_text("main")
    phone.dblclick("[data-answer=yes]")
    phone.goto(address)
    phone.click("#begin")
    assert "Item 5 of 6" in phone.inner_text("main") and phone.inner_text("#count") == "4 of 6 answered"
    first = saved_sheet(phone, tmp_path / "first.csv")
    assert pl.read_csv(first)["notes"][0] == f"'{note}"
    assert pl.read_csv(first)["addressed"][2] == "unsure"
    assert "3 answers of a; 1 left blank" in qf(finished, "packet", "--read", first, "--rater", "a")

    # As on another device, whose sheet must not take the first one's answers back.
    phone.click("#count")
    phone.once("dialog", lambda dialog: dialog.accept())
    assert saved_sheet(phone, tmp_path / "again.csv", "#clear").read_text() == first.read_text()
    phone.click("#count")
    phone.click("#answers li:last-child a")
    phone.click("[data-answer=no]")
    qf(finished, "packet", "--read", saved_sheet(phone, tmp_path / "second.csv"), "--rater", "a")
    read = sql(finished, "SELECT right(status, 1), addressed, rationale FROM labels WHERE imported ORDER BY 1")
    assert read.rows() == [("1", True, note), ("2", False, None), ("4", True, None), ("6", False, None)]


def test_hostile_text_stays_text_and_a_browser_without_storage_says_so(tmp_path, phone):
    item = Item(HOSTILE + "x" * 300, [Paper(HOSTILE, HOSTILE, HOSTILE)])
    (tmp_path / "p.html").write_text(render("packet.html", name="a", items={"item-a-001": item}, duration=""))
    phone.add_init_script("Object.defineProperty(window, 'localStorage', {get() { throw new Error('refused') }})")
    phone.goto((tmp_path / "p.html").as_uri())
    phone.click("#begin")
    assert phone.inner_text(".item").count(HOSTILE) == 3 and phone.text_content("details p") == HOSTILE
    assert phone.title() != "pwned" and phone.evaluate("document.documentElement.scrollWidth") == 360
    phone.keyboard.press("y")
    assert phone.is_visible("#forgetful")
    assert pl.read_csv(saved_sheet(phone, tmp_path / "sheet.csv"))["addressed"].to_list() == ["yes"]
