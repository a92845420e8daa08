"""`brief`, read back as Markdown and as Word."""

import base64
import io
import re
import shutil
from datetime import date

import docx
import polars as pl
import pytest
from bs4 import BeautifulSoup
from markdown_it import MarkdownIt

from qforecast_assets import Study
from qforecast_assets.reporting.attention.paths import percent
from qforecast_assets.reporting.attention.selection import view_of
from qforecast_assets.reporting.brief.contents import largest_themes
from qforecast_assets.reporting.brief.document import Brief, Chart, Entry, Heading, Paragraph, Words
from qforecast_assets.reporting.brief.entries import entry_for, path_line, shares_words
from qforecast_assets.reporting.brief.markdown import as_markdown
from qforecast_assets.reporting.brief.path_chart import path_chart
from qforecast_assets.reporting.brief.word import as_word
from qforecast_tests.helpers import LAST, SECOND, TESTS, add_papers, new_study, papers, qf, refusal, sql

EMBARGOED = date(2010, 12, 31)
HOSTILE = "<b>*a*</b> `b` _c_ ![d](http://e.org) [chart-1] ] $f$ &amp; \\ ~~g~~ @h www.i.org </w:t> #"
PATH = {"cutoff": LAST, "matches_by_year": [0, 3, 9], "papers_by_year": [1, 90, 100], "share_expected": None}


def as_page(markdown):
    return BeautifulSoup(MarkdownIt().enable(["table", "strikethrough"]).render(markdown.decode()), "lxml")


def word_texts(document):
    cells = [cell for table in document.tables for cell in table.rows[0].cells]
    return [paragraph for part in (document, *cells) for paragraph in part.paragraphs if paragraph.text]


def test_text_stays_text_in_both_forms():
    text, url = f"{HOSTILE}\n# j\x00\ud7ff k", "https://example.org/a_(b)?c=1&d"
    shown, png = f"{HOSTILE} # j   k", path_chart(PATH, 3)
    entry = Entry(text, [[Words("2011: "), Words(text, url=url)]], Chart(png, text))
    brief = Brief(text, [Heading(text), Paragraph([Words(text, bold=True)]), Paragraph([Words(text)]), entry])

    page = as_page(as_markdown(brief))
    tags = [tag.name for tag in page.body.find_all()]
    assert tags == ["h1", "h2", "p", "strong", "p", "h3", "p", "img", "ul", "li", "a"]
    assert {tag.text for tag in page.select("h1, h2, h3, p, a")} == {shown, ""} and page.a["href"] == url
    assert base64.b64decode(page.img["src"].partition(",")[2]) == png

    document = docx.Document(io.BytesIO(as_word(brief)))
    *others, linked = word_texts(document)
    assert [paragraph.text for paragraph in others] == [shown] * 5
    assert [(link.text, link.url) for link in linked.hyperlinks] == [(shown, url)]
    assert [part.blob for part in document.part.package.image_parts] == [png]


def test_a_search_that_misses_most_of_a_problems_papers_shows_no_trend():
    row = {"question": "Why?", "query": "ice", "papers": 90, "groups": 80, "since": 2004, "raised": "steady"}
    row["raised_by_year"] = [60, 10, 20]
    entry = entry_for(row | {"matches_past": 40, "outlook": "fading", "authors": [], "reading": []}, 3)
    text = " ".join(words.text for line in entry.lines for words in line)
    assert entry.chart is None and "Trend not measured" in text and "80 groups" in text and "fade" not in text
    assert "30 of their 90 papers are of the last 2 years" in text


def test_a_small_problem_is_not_said_to_be_worded_in_many_ways():
    row = {"question": "Why?", "query": "ice", "papers": 3, "groups": 3, "since": 2004, "raised": "steady"}
    row |= {"matches_past": 1, "outlook": None, "withheld": "few", "share_after": None, "authors": [], "reading": []}
    entry = entry_for(row, 3)
    assert "Too few papers match" in " ".join(words.text for line in entry.lines for words in line)


@pytest.mark.parametrize(("high", "said"), [(0.06, "Leans towards fading."), (0.04, "Forecast to fade.")])
def test_a_forecast_whose_range_holds_todays_share_only_leans(high, said):
    row = {"papers": None, "matches_past": 90, "matches_now": 30, "outlook": "fading", "coverage": None}
    shares = {"share_now": 0.05, "share_expected": 0.03, "share_low": 0.02, "share_high": high, "share_after": None}
    assert path_line(PATH | row | shares)[0].text == said


@pytest.mark.parametrize(("matches", "said"), [([20, 80], True), ([60, 0], True), ([45, 55], False), ([1, 4], False)])
def test_a_boom_gives_its_last_year_alone(matches, said):
    row = {"papers": None, "matches_past": 200, "matches_now": sum(matches), "share_now": sum(matches) / 2000}
    row |= {"matches_by_year": [9, *matches], "papers_by_year": [900, 1000, 1000], "share_expected": None}
    assert shares_words(row).endswith(f", and {percent(matches[1] / 1000)}% in the last year alone.") == said


def test_fading_themes_begin_with_those_that_have_shrunk():
    shares = {"share_before": [0.02, 0.003], "share_now": [0.01, 0.004]}
    themes = pl.DataFrame({"question": ["shrunk", "grown"], "rank": [1, 2], **shares})
    themes = themes.with_columns(emerging=False, fading=True)
    assert view_of(themes, "fading")["question"].to_list() == ["shrunk", "grown"]


def test_the_largest_themes_are_named_once_each_whether_or_not_they_move():
    names = {"question": ["mud", "sea ice", "ice", "frost"], "matches_now": [30, 40, 90, 2]}
    themes = pl.DataFrame(names | {"share_before": [0.031, 0.02, 0.05, 0.0], "emerging": [False, True, True, True]})
    themes = themes.with_columns(query=pl.format('"{}"', "question"), share_now=pl.col("matches_now") / 1000)
    themes = themes.with_columns(fading=~pl.col("emerging"), falls_back=False, matches_past=99, area=None, papers=None)
    _, paragraph = largest_themes(themes)
    assert paragraph.line[0].text.endswith(": ice (9.0%, up from 5.0%); mud (3.0%, much as before).")


def test_a_year_before_the_corpus_is_not_drawn():
    assert path_chart(PATH, 3) == path_chart(PATH | {"matches_by_year": [3, 9], "papers_by_year": [90, 100]}, 3)


@pytest.fixture
def briefed(template):
    def build(root):
        new_study(root, [SECOND, EMBARGOED, LAST], attention=True, question_sets=[])
        qf(add_papers(root, papers(), LAST), "run")

    return template("briefed", build)


def read(root, *arguments):
    qf(root, "brief", *arguments, "--out", root / "brief.md")
    return as_page((root / "brief.md").read_bytes())


@pytest.mark.slow
def test_a_brief_says_what_the_lists_and_the_verdict_say_and_keeps_the_embargo(briefed):
    study, page = Study(briefed), read(briefed)
    text, titles = page.text, [heading.text.casefold() for heading in page.select("h3")]
    assert {"The main open problems", "Emerging themes", "Fading themes"} < {tag.text for tag in page.select("h2")}
    assert titles[0] == study.questions()["question"][0].casefold() and len(titles) == len(set(titles))
    themes = [row for row in study.themes(outlook="fading").to_dicts() if row["question"].casefold() in titles]
    assert themes and all(f"{percent(row['share_expected'])}% expected" in text for row in themes)
    assert all(row["authors"][0]["author"] in text for row in themes) and len(page.select("img")) >= len(themes)
    for name in ("census", "themes"):
        verdict = study.verdict("attention", question_set=name)
        parts = verdict.grade.lower(), verdict.reason, *verdict.cautions
        assert all(part.replace("`", "") in text for part in parts)
    assert "worded by a program" in text and "is simulated" in page.p.text

    faring = next(paragraph.text for paragraph in page.select("p") if paragraph.text.startswith("The last forecast"))
    assert "under embargo" in faring and "%" not in faring and " rose" not in faring
    watched = dict(study.watch(f"{EMBARGOED}/themes")["question", "new_papers"].rows())
    named = re.findall(r"“(.+?)”, (\d+) \(", faring)
    assert named and all(watched[name] == int(count) for name, count in named)
    assert sql(briefed, f"FROM attention WHERE cutoff >= '{EMBARGOED}'").is_empty()

    document = docx.Document(study.brief(out=briefed / "brief.docx"))
    in_markdown = {tag.text for tag in page.select("h1, h2, h3, p, li") if tag.text}
    assert {paragraph.text for paragraph in word_texts(document)} == in_markdown
    assert len(document.inline_shapes) == len(page.select("img"))


@pytest.mark.slow
def test_the_last_forecast_is_tallied_from_its_stored_count(briefed):
    text = read(briefed, "--cutoff", EMBARGOED).text
    study = Study(briefed)
    called = pl.concat(
        rows(cutoff=SECOND).filter(outlook="fading")[["question_id"]] for rows in (study.questions, study.themes)
    )
    counts = sql(briefed, f"FROM attention WHERE cutoff = '{SECOND}' AND rising IS NOT NULL")
    faded = counts.join(called, on="question_id")["fading"]
    assert f"Of the {len(faded)} that it called fading, {faded.sum()} faded" in text
    assert f"against {counts['fading'].mean():.0%} of all {len(counts)}" in text and "not up to date" in text


@pytest.mark.slow
def test_a_topic_a_withdrawal_and_an_edited_file(briefed):
    out, topic = briefed / "brief.md", Study(briefed).themes()["question"][0]
    page = read(briefed, topic)
    assert page.h2.text == "The topic as a whole" and page.h3.text.casefold() == topic.casefold()
    assert "No theme on 'sourdough'" in refusal(briefed, "brief", "sourdough", "--out", out)
    qf(briefed, "withdraw", "forecast", "growth")
    text = read(briefed, topic).text
    assert "It was withdrawn" in text and "% expected" not in text and "called fading" not in text
    out.write_text(edited := out.read_text() + "Mine.")
    assert "has been edited" in refusal(briefed, "brief", "--out", out) and out.read_text() == edited


def test_what_a_brief_refuses(tmp_path):
    root = new_study(tmp_path / "study")
    (tmp_path / "notes.md").write_text("Mine.")
    assert "would be overwritten" in refusal(root, "brief", "--out", tmp_path / "notes.md")
    assert ".md or .docx" in refusal(root, "brief", "--out", tmp_path / "brief.pdf")
    assert "for itself" in refusal(root, "brief", "--out", root / "derived" / "brief.md")
    assert "no papers yet" in refusal(root, "brief", "--out", tmp_path / "brief.md")


@pytest.mark.slow
def test_a_released_study_gets_a_brief_unless_its_forecast_is_superseded(tmp_path):
    for name in ("format_1", "format_1_attention"):
        shutil.unpack_archive(TESTS / f"{name}.zip", tmp_path / name)
    text = read(tmp_path / "format_1").text
    assert "not all sealed" in text and "untested" in text
    assert "superseded" in refusal(tmp_path / "format_1_attention", "brief", "--out", tmp_path / "brief.md")
