import csv
import io
import re
from xml.etree import ElementTree
from zipfile import ZipFile

import pytest
from bs4 import BeautifulSoup

from qforecast_assets import Study
from qforecast_assets.reporting.attention.change_words import change_paragraphs
from qforecast_assets.reporting.attention.changes import changes_since
from qforecast_assets.reporting.attention.paths import path_words
from qforecast_assets.reporting.attention.variety import leading_themes
from qforecast_assets.reporting.intervals import as_chance, with_interval
from qforecast_assets.reporting.report.rendering import TERMS
from qforecast_assets.study.folder import StudyFolder
from qforecast_assets.targets.uptake.models import MODELS
from qforecast_tests.helpers import LAST, LOCAL, SECOND, column, qf, refusal, sql
from qforecast_tests.reporting.conftest import PROVISIONAL
from qforecast_tests.reporting.pages import downloaded, in_browser


def read(root):
    return BeautifulSoup((root / "report.html").read_text(), "lxml")


def words(node):
    return " ".join(node.get_text(" ").split())


def rows_of(section):
    return [[words(cell) for cell in row.select("td")] for row in section.select("tr:has(td)")]


def test_the_opening_gives_the_map_then_the_forecasts_then_the_verdicts(everything):
    page = read(everything)
    (most_raised,) = column(everything, f"SELECT question_id FROM problems WHERE cutoff = '{LAST}' AND rank = 1")
    assert page.h1.text == "Open problems and themes in embers, and where they are heading"
    assert re.search(r"abstracts of 2004 to 2011 state \d+ open problems", words(page.header))
    assert most_raised in page.select_one("#forecast .paths a")["href"]
    sections = [section["id"] for section in page.select("section")]
    assert sections[:7] == ["map", "forecast", "themes", "taken-up", "changes", "trust", "explore"]
    assert [link["href"] for link in page.select("nav a")] == [f"#{name}" for name in sections]
    assert all(page.find(id=link["href"][1:]) for link in page.select("a.term"))
    # Too few of this small census rose for an interval.
    assert "Too early to tell" in words(page.select_one(".verdict"))
    where = "question_set = 'census' AND model = 'growth' AND metric = 'auc_same_cutoff' AND versus = 'persistence'"
    (gain,) = column(everything, f"SELECT value FROM metrics WHERE {where}")
    assert f"The figure to go by: gain over the rule {gain:+.2f}" in words(page.select_one("#trust .figures div"))


def test_the_sealed_forecast_of_uptake_stands_beside_the_map_with_its_verdict(everything):
    page, verdict = read(everything), Study(everything).verdict("uptake")
    joined = "questions JOIN predictions USING (cutoff, question_set, question_id)"
    chosen = f"cutoff = '{LAST}' AND question_set = 'generated' AND model = 'v4' AND source <> 'control'"
    best = sql(everything, f"FROM {joined} WHERE {chosen} ORDER BY probability DESC, question_id").row(0, named=True)
    assert words(page.select_one("#taken-up li")) == f"{as_chance(best['probability'])} {best['question']}"
    assert verdict.grade.lower() in words(page.find(id="taken-up"))
    assert verdict.grade in words(page.header.select_one("div:has(> a[href='#taken-up'])"))


def test_the_brief_is_saved_from_the_page_which_also_says_what_changed(everything, tmp_path):
    qf(everything, "brief", "--out", tmp_path / "brief.md")
    with in_browser(everything / "report.html") as page:
        markdown, word = (downloaded(page, page.get_by_role("link", name=name)) for name in ("Markdown", "Word"))
        changed = " ".join(page.inner_text("#changes").split())
    assert markdown == (f"brief-{LAST}.md", (tmp_path / "brief.md").read_bytes())
    assert b"The main open problems" in ZipFile(io.BytesIO(word[1])).read("word/document.xml")
    paragraphs = change_paragraphs(changes_since(StudyFolder(everything), LAST))
    assert str(PROVISIONAL) in changed and all(f"{heading} {text}" in changed for heading, text in paragraphs)


def test_a_language_model_judge_is_named_with_its_own_baseline_and_its_exposure(everything):
    verdict = words(read(everything).select(".verdict")[-1])
    expected = ("retrieval/judge@r1/3y", "source_prior", "exposed to judge", "has read papers", "are provisional")
    assert all(part in verdict for part in expected) and "gpt-4o" not in verdict


@pytest.mark.parametrize("check", ["citation_check", "twin_check"])
def test_citation_labels_and_twins_are_shown_as_they_were_measured(everything, check):
    measured = sql(everything, f"FROM validity WHERE \"check\" = '{check}' AND coalesce(model, 'v4') = 'v4'")
    shown = rows_of(read(everything).find(id="checks"))
    assert len(measured) >= 2
    for row in measured.to_dicts():
        assert any(cells[0].startswith(row["measure"]) and cells[1].endswith(with_interval(row)) for cells in shown)
    assert measured["measure"][0] in (everything / "figures" / "validity.svg").read_text()


def test_a_timestamp_is_shown_only_for_the_seals_that_it_covers(everything):
    stamps = {cells[0]: cells[-1] for cells in rows_of(read(everything).find(id="seals"))}
    assert stamps[f"{LAST}/census"] == stamps[str(SECOND)] == "yes"
    assert stamps[f"{SECOND}/mine"].startswith("none for")


def test_every_chart_is_saved_from_the_page_and_by_the_command(everything):
    names = [figure["data-name"] for figure in read(everything).select("figure")]
    saved = {path.name for path in (everything / "figures").glob("[!.]*")}
    assert "attention_themes_by_cutoff" in names
    assert len(names) == 10 and saved == {f"{name}.{end}" for name in names for end in ("pdf", "svg", "png", "csv")}
    for name in set(names) - {"seals"}:
        about = next(csv.DictReader((everything / "figures" / f"{name}.csv").read_text().splitlines()))["about"]
        assert all(
            "Instrument" in t and "standing" in t for t in (about, (everything / f"figures/{name}.svg").read_text())
        )
    with in_browser(everything / "report.html") as page:

        def download(file):
            name, content = downloaded(page, page.get_by_label(f"Save {file}"))
            assert name == file
            return content

        assert download("field.csv") == (everything / "figures" / "field.csv").read_bytes()
        assert ElementTree.fromstring(download("validity.svg")).tag == "{http://www.w3.org/2000/svg}svg"
        assert download("field.png").startswith(b"\x89PNG")
        page.locator("[data-name=field] .topic").first.click()
        assert page.input_value("[name=topic]")
    assert "keeps" in refusal(everything, "report", "--figures", everything / "derived")
    assert "would be a folder" in refusal(everything, "report", "--figures", everything / "field.pdf")


@pytest.mark.slow
def test_a_simulated_study_without_attention_leads_with_uptake_and_fits_a_phone(finished):
    qf(finished, "report")
    with in_browser(finished / "report.html", width=390) as page:
        text = page.inner_text("main")
        assert all(
            part in text for part in ("Simulated", "Likeliest to be taken up", LOCAL, "Not run", "Human judgment")
        )
        assert all("Simulated data" in chart for chart in page.locator("figure svg").all_text_contents())
        assert page.evaluate("document.documentElement.scrollWidth") == 390
        page.goto(f"{page.url}#explore?cohort={SECOND}&outcome=taken-up&kind=evidence+tension")
        page.locator("#questions tbody a").first.click()
        assert all(part in page.inner_text("dialog") for part in ("Why", "Raised by", "topic's trend", "Taken up by"))


def test_every_built_in_model_is_explained():
    assert set(TERMS["uptake_models"]) == set(MODELS.names)


def test_the_report_gives_the_themes_and_the_map_as_the_commands_do(everything):
    page, study = read(everything), Study(everything)
    first = leading_themes(study.themes(outlook="emerging"), 10).row(0, named=True)
    shown = page.select_one("#themes .paths li")
    assert first["question"] in words(shown) and path_words(first) in words(shown)
    heights = [float(bar["height"]) for bar in shown.select("rect.past")]
    shares = [found / total for found, total in zip(first["matches_by_year"], first["papers_by_year"], strict=True)]
    assert [h / max(heights) for h in heights] == pytest.approx([s / max(shares) for s in shares], abs=0.02)
    fading = leading_themes(study.themes(outlook="fading"), 10)["question"]
    assert fading[0] in words(page.select("#themes .paths")[1]) and fading[0] in map(
        words, page.select("#map .fading a")
    )
    assert [words(name) for name in page.select("#map h3")] == study.map()["area"].to_list()
    with in_browser(everything / "report.html") as browser:
        browser.click("#themes .paths a")
        opened = browser.inner_text("dialog")
        parts = path_words(first), first["query"], "Who works on it", "How far to trust"
        assert all(part in opened for part in parts) and "Share now" in browser.text_content("dialog svg")
