import csv
import html
import io
import re
from collections import Counter
from datetime import date

import pytest
from playwright.sync_api import expect

from qforecast_assets import Study
from qforecast_tests.helpers import FIRST, LAST, SECOND, column, papers, sql
from qforecast_tests.reporting.conftest import HOSTILE_ID, PROVISIONAL, SCRIPT, TAG
from qforecast_tests.reporting.pages import downloaded, in_browser, listed_ids, packed_data, visit

QUESTIONS = "#questions tbody .question a"


def listed(page):
    return page.locator(QUESTIONS).all_inner_texts()


def count(page):
    return int(page.inner_text("#count b").split()[0].replace(",", "").replace("No", "0"))


def view(page):
    controls = page.eval_on_selector_all("#filters [name]", "all => all.map(one => [one.value, one.checked])")
    return controls, listed(page), page.locator("dialog[open] h2").all_inner_texts()


def saved_rows(page, button):
    name, content = downloaded(page, button)
    return name, list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"))))


def close_item(page):
    page.keyboard.press("Escape")
    expect(page).not_to_have_url(re.compile("open="))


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
        close_item(page)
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
        assert "List" not in page.inner_text("#questions thead")
        page.fill("[name=q]", old["question_id"])
        assert count(page) == 0
        page.get_by_text("in other lists").click()
        assert old["question"] in listed(page) and "List" in page.inner_text("#questions thead")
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
        question = page.inner_text("#opened-title")
        name, years = saved_rows(page, page.locator("dialog").get_by_text("CSV"))
        assert years[0]["question"] == question and name.startswith("-".join(question.lower().split()[:3]))
        assert question in " ".join(page.locator("dialog svg text").all_text_contents())
        near = [int(year["near_papers"]) for year in years]
        assert (sum(near[:-3]), sum(near[-3:])) == (past["matches_past"], seen["matches_after"])
        assert float(years[0]["seen_per_1000"]) / 1000 == pytest.approx(seen["share_after"], 1e-3)
        page.keyboard.press("Escape")
        expect(page.locator(f"{QUESTIONS}:focus")).to_have_count(1)


def test_a_search_keeps_the_chosen_order_and_each_filter_counts_what_it_would_give(everything):
    with in_browser(everything / "report.html") as page:
        page.select_option("[name=cohort]", "all")
        page.select_option("[name=sort]", "rise")
        unsearched = count(page)
        page.fill("[name=q]", "ember star")
        assert 0 < len(listed_ids(page)) < unsearched
        chances = page.locator("td[data-heading='Chance of rising']").all_inner_texts()
        numbers = [float(text.strip("<>") or -1) for text in chances]
        assert numbers == sorted(numbers, reverse=True) and len(set(numbers)) > 5
        for name in ("outlook", "kind"):
            for option in page.locator(f"[name={name}] option").all_inner_texts()[:0:-1]:
                page.select_option(f"[name={name}]", label=option)
                assert option.endswith(f"({count(page):,})")


def test_the_list_on_screen_is_saved_whole_with_its_filters_and_its_text_stays_text(everything):
    with in_browser(everything / "report.html", width=360) as page:
        visit(page, f"{page.url}#explore?cohort=all&q=ember&outcome=not-rose&sort=fade")
        name, rows = saved_rows(page, page.locator("#save"))
        assert [row["question_id"] for row in rows] == listed_ids(page) and len(rows) > 20
        assert name == "embers-ember-all-lists-did-not-rise.csv"
        chosen = "Search: ember; List: All lists; Outcome: Did not rise; Order: Least likely to rise"
        assert {row["filters"] for row in rows} == {chosen} and "How far to trust" in rows[0]["about"]
        sealed = sql(everything, "FROM predictions WHERE model = 'growth'").filter(
            question_id=rows[0]["question_id"], cutoff=date.fromisoformat(rows[0]["cutoff"])
        )
        assert float(rows[0]["chance_of_rising"]) == pytest.approx(sealed["probability"][0], abs=1e-5)

        page.get_by_text("Clear the filters").click()
        page.select_option("[name=cohort]", f"{SECOND}/mine")
        _, (row,) = saved_rows(page, page.locator("#save"))
        assert row["question"].startswith(f"'=1+1 Do ember stars {SCRIPT}") and row["question_id"] == HOSTILE_ID


def test_an_unknown_list_or_item_is_named_and_nothing_is_shown_in_its_place(everything):
    with in_browser(everything / "report.html") as page:
        report, (known, *_) = page.url, listed_ids(page)
        visit(page, f"{report}#explore?cohort=1999-12-31/census")
        assert "“1999-12-31/census”" in page.inner_text("#count") and not listed(page)
        for asked in ("open=nothing", f"open=nothing&of={LAST}/census", f"open={known}&of=1999-12-31/census"):
            visit(page, f"{report}#explore?{asked}")
            assert page.inner_text("#opened-title") == "Not in this report"
        page.click("dialog li a")
        assert known in page.inner_text("dialog footer")


def test_back_does_not_reopen_an_item_that_was_closed(everything):
    with in_browser(everything / "report.html") as page:
        report, before = page.url, view(page)
        page.select_option("[name=cohort]", f"{SECOND}/census")
        page.locator(QUESTIONS).first.click()
        page.locator("dialog a[href*='open=']").first.click()
        link = page.url
        close_item(page)
        page.go_back()
        assert view(page) == before

        visit(page, link)
        page.locator("dialog a[href*='open=']").first.click()
        close_item(page)
        expect(page.locator("dialog")).to_be_hidden()
        page.go_back()
        assert not page.url.startswith(report)


def test_a_problems_page_has_its_fan_its_query_its_statements_by_year_and_its_people(everything):
    problem = Study(everything).questions().drop_nulls("probability").row(0, named=True)
    years = Counter(day.year for _, day in {(one["paper_id"], one["published"]) for one in problem["evidence"]})
    with in_browser(everything / "report.html") as page:
        visit(page, f"{page.url}#?open={problem['question_id']}")
        assert page.locator("dialog svg polygon").count() == 1 and page.inner_text("dialog code") == problem["query"]
        bars = [text.split()[:2] for text in page.locator(".year summary").all_inner_texts()]
        assert bars == [[str(year), str(years[year])] for year in sorted(years, reverse=True)] and len(bars) > 1
        page.click(".year summary")
        expect(page.locator(".year blockquote").first).to_be_visible()
        page.locator("dialog a[href*='q=']").first.click()
        assert page.input_value("[name=q]").startswith("Simulated") and problem["question_id"] in listed_ids(page)


def test_years_before_the_corpus_are_not_drawn_as_zero(everything):
    first = papers()["published"].min()
    with in_browser(everything / "report.html") as page:
        page.select_option("[name=cohort]", f"{FIRST}/themes")
        page.locator(QUESTIONS).first.click()
        _, years = saved_rows(page, page.locator("dialog").get_by_text("CSV"))
        assert int(years[0]["year_end"][:4]) == int(str(first)[:4]) > FIRST.year - 7
        assert page.locator("dialog svg rect:has(title)").count() == len(years)


def test_provisional_outcomes_look_it_and_an_embargoed_cohort_has_none(everything):
    for cohort in packed_data(everything / "report.html")["cohorts"]:
        later = {"outcomes", "seen_ratio", "supporting_ids"} & set().union(*cohort["questions"])
        assert cohort["embargoed"] == (cohort["cutoff"] == str(LAST)) == (not later)
    with in_browser(everything / "report.html") as page:
        tags = page.locator("#questions .tag")
        assert set(tags.all_inner_texts()) - {"not counted"} == {"embargoed"}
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
        page.select_option("[name=kind]", index=1, force=True)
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
