import csv
import html

import pytest
from playwright.sync_api import expect

from qforecast_tests.helpers import LAST, SECOND, column, sql
from qforecast_tests.reporting.conftest import HOSTILE_ID, PROVISIONAL, SCRIPT, TAG
from qforecast_tests.reporting.pages import in_browser, packed_data, visit

QUESTIONS = "#questions tbody .question a"


def listed(page):
    return page.locator(QUESTIONS).all_inner_texts()


def count(page):
    return int(page.inner_text("#count b").split()[0].replace(",", "").replace("No", "0"))


def view(page):
    controls = page.eval_on_selector_all("#filters [name]", "all => all.map(one => [one.value, one.checked])")
    return controls, listed(page), page.locator("dialog[open] h2").all_inner_texts()


def test_back_forward_reload_and_a_shared_link_give_the_same_view(everything):
    with in_browser(everything / "report.html") as page:
        steps = [
            lambda: page.select_option("[name=cohort]", str(SECOND)),
            lambda: page.check("[name=controls]"),
            lambda: page.select_option("[name=outcome]", "taken-up"),
            lambda: page.locator("[name=q]").press_sequentially("ember star"),
            lambda: page.locator(QUESTIONS).first.click(),
        ]
        views = [view(page)]
        for step in steps:
            step()
            assert view(page) not in views and listed(page)
            views.append(view(page))
        link = page.url
        for earlier in reversed(views[:-1]):
            page.go_back()
            assert view(page) == earlier
        page.go_forward()
        page.reload()
        page.wait_for_selector(QUESTIONS)
        assert view(page) == views[1]

        visit(page, link)
        assert view(page) == views[-1]
        page.keyboard.press("Escape")
        page.click("nav a[href='#terms']")
        assert view(page) == views[-2] and "open=" not in page.url
        page.get_by_text("Clear the filters").click()
        assert view(page) == views[1]


def test_filters_and_search_find_what_the_study_holds(everything):
    joined = "questions q LEFT JOIN attention a USING (cutoff, question_set, question_id)"

    def held(where):
        return column(everything, f"SELECT count(*) FROM {joined} WHERE {where}")[0]

    risen = sql(everything, f"SELECT subfield, source FROM {joined} WHERE rising AND closed ORDER BY ALL")
    subfield, source = risen.drop_nulls().row(-1)
    raiser = "FROM evidence JOIN questions USING (cutoff, question_set, question_id) WHERE question_set = 'census'"
    old = sql(everything, f"{raiser} AND question_id NOT IN (SELECT question_id {raiser} AND cutoff = '{LAST}')")
    old = old.row(0, named=True)
    title = html.unescape(packed_data(everything / "report.html")["papers"][old["paper_id"]][0])
    with in_browser(everything / "report.html") as page:
        assert count(page) == held(f"cutoff = '{LAST}' AND question_set = 'census'")
        assert "Cohort" not in page.inner_text("#questions thead")
        page.fill("[name=q]", old["question_id"])
        assert count(page) == 0
        page.get_by_text("in other cohorts").click()
        assert old["question"] in listed(page) and "Cohort" in page.inner_text("#questions thead")
        for query in (title, old["paper_id"], f'"{old["question"].upper()}"'):
            page.fill("[name=q]", query)
            assert old["question"] in listed(page)
        page.fill("[name=q]", '"' + " ".join(reversed(old["question"].split())) + '"')
        assert count(page) == 0

        page.fill("[name=q]", "")
        assert count(page) == held("source IS DISTINCT FROM 'control'")
        page.check("[name=controls]")
        assert count(page) == held("true")
        page.select_option("[name=subfield]", subfield.replace("_", " "))
        page.select_option("[name=kind]", source.replace("_", " "))
        page.select_option("[name=outcome]", "rose")
        assert count(page) == held(f"subfield = '{subfield}' AND source = '{source}' AND rising AND closed") > 0

        page.get_by_text("Clear the filters").click()
        page.select_option("[name=sort]", "fade")
        page.click("#more")
        chances = page.locator("td[data-heading='Chance of rising']").all_inner_texts()
        numbers = [float(text.strip("<>")) for text in chances]
        assert len(numbers) == 120 and numbers == sorted(numbers) and not {"0.00", "1.00"} & set(chances)


def test_a_question_is_opened_by_keyboard_on_a_phone_and_its_trend_is_the_sealed_count(everything):
    counts = f"FROM attention WHERE cutoff = '{SECOND}' AND question_set = 'census' AND ratio > 0"
    seen = sql(everything, f"{counts} ORDER BY matches_after DESC, question_id").row(0, named=True)
    past = sql(everything, f"FROM queries WHERE cutoff = '{SECOND}' AND question_id = '{seen['question_id']}'")
    past = past.row(0, named=True)
    with in_browser(everything / "report.html", width=360) as page:
        page.goto(f"{page.url}#explore?cohort={SECOND}/census")
        page.focus("[name=q]")
        page.keyboard.type(seen["question_id"])
        while not page.locator(f"{QUESTIONS}:focus").count():
            page.keyboard.press("Tab")
        page.keyboard.press("Enter")
        opened = page.inner_text("dialog")
        assert all(words in opened for words in ("Why", "Raised by", "Simulated group", "Papers since", "(80%: "))
        assert all(words in page.text_content("dialog svg") for words in ("2008", "Forecast", "standing fresh"))
        assert page.evaluate("[document.documentElement, opened].map(box => box.scrollWidth <= 360)") == [True, True]
        with page.expect_download() as download:
            page.locator("dialog").get_by_text("CSV").click()
        years = list(csv.DictReader(download.value.path().read_text().splitlines()))
        near = [int(year["near_papers"]) for year in years]
        assert (sum(near[:-3]), sum(near[-3:])) == (past["matches_past"], seen["matches_after"])
        assert float(years[0]["seen_per_1000"]) / 1000 == pytest.approx(seen["share_after"], 1e-3)
        page.keyboard.press("Escape")
        expect(page.locator(f"{QUESTIONS}:focus")).to_have_count(1)


def test_provisional_outcomes_look_it_and_an_embargoed_cohort_has_none(everything):
    for cohort in packed_data(everything / "report.html")["cohorts"]:
        later = {"outcomes", "seen_ratio", "supporting_ids"} & set().union(*cohort["questions"])
        assert cohort["embargoed"] == (cohort["cutoff"] == str(LAST)) == (not later)
    with in_browser(everything / "report.html") as page:
        tags = page.locator("#questions .tag")
        assert set(tags.all_inner_texts()) == {"embargoed"}
        page.select_option("[name=cohort]", str(PROVISIONAL))
        assert all(text.endswith("so far") for text in tags.all_inner_texts())
        expect(tags.first).to_have_css("border-style", "dashed")
        assert "Taken up" not in page.text_content("[name=outcome]")
        page.locator(QUESTIONS).first.click()
        assert f"provisional: it rests on papers up to {LAST}" in page.inner_text("dialog")


def test_hostile_questions_titles_and_addresses_stay_text(everything):
    with in_browser(everything / "report.html") as page:
        report, injected = page.url, page.locator("img, video, u, [onerror], [onclick], a[href^=javascript]")
        page.select_option("[name=cohort]", f"{SECOND}/mine")
        page.select_option("[name=kind]", index=1)
        page.click(QUESTIONS)
        visit(page, page.url)
        opened = page.inner_text("dialog")
        assert f"{SCRIPT} need Λ<b>?" in opened and HOSTILE_ID in opened and f"By shared words. {SCRIPT}" in opened
        assert TAG in opened and page.locator("dialog a[href^=https]").count() and page.locator("dialog cite").count()
        assert not injected.count()

        names = ("q", "cohort", "topic", "subfield", "kind", "outlook", "outcome", "sort", "show", "open", "of")
        for value in (SCRIPT, "__proto__", "%E0%A4%A", "-1"):
            visit(page, f"{report}#{value}?" + "&".join(f"{name}={value}" for name in names))
            assert count(page) == 0 and "(none here)" in page.text_content("[name=kind]")
            assert not injected.count() and page.title() != "pwned"
