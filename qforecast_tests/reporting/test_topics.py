"""One search, with one result: for the commands, Python and the report's page."""

import polars as pl
import pytest

from qforecast_assets import Study
from qforecast_assets.common.errors import QforecastError
from qforecast_assets.reporting.attention.topic_words import rules_for_page, stems
from qforecast_assets.reporting.attention.topics import Finder
from qforecast_tests.helpers import LAST, qf_rows
from qforecast_tests.reporting.pages import blank_page, in_browser, listed_ids

FINDER = Finder({"FRB": "fast radio bursts", "CAN": "controller area network", "BH": "black hole"})


def item(name, question, *sources, query=None):
    evidence = [{"paper_id": f"2105.{n:05}", "title": title, "sentence": "It is open."} for n, title in sources]
    authors = [{"author": "Anna Müller"}] if name == "mars" else []
    return {"question_id": name, "question": question, "query": query, "evidence": evidence, "authors": authors}


ROWS = pl.DataFrame(
    [
        item("long", "What powers fast radio bursts?"),
        item("short", "Do FRBs repeat?"),
        item("apart", "Are radio bursts from the Sun fast?"),
        item("mars", "Was Mars wet?", (1, "Rivers on an early planet")),
        item("margin", "Is the marginal likelihood of marine models biased?"),
        item("made_up", "How can the hallucination problem be solved?"),
        item("site", "What is the site of the $r$-process?"),
        item("signal", "How can signal processing in R be faster?"),
        item("hubble", r"Why do $\Lambda$CDM values of H$_{\rm 0}$ differ?"),
        item("bus", "Is the CAN bus safe?"),
        item("holes", "Can black holes be modelled by pre-trained networks?"),
        item("theme", "ageing", query='ageing OR "growing old"'),
        item("most", "What is the engine?", (2, "Magnetar winds"), (3, "Young magnetar winds"), (4, "Quark novae")),
    ]
)
FOUND = {
    "FRB": ["long", "short"],
    "frbs": ["long", "short"],
    "Fast radio burst": ["long", "short"],
    "repeating fast radio bursts": ["short"],
    "bursts fast": ["long", "short", "apart"],
    '"bursts fast"': [],
    "Mars": ["mars"],
    "arg": [],
    "hallucinate": ["made_up"],
    "r-process": ["site"],
    "“r process”": ["site"],
    "ΛCDM H0": ["hubble"],
    "controller area network": ["bus"],
    "BHs": ["holes"],
    "modeling of pretraining": ["holes"],
    "aging": ["theme"],
    '"growing old"': ["theme"],
    "Mars OR hallucinations": ["mars", "made_up"],
    '("fast radio bursts" OR Mars) AND wet': ["mars"],
    # Most of its papers must say it, unless a paper is named.
    "magnetar-wind": ["most"],
    "young": [],
    "quark novae": ["most"],
    "https://arxiv.org/abs/2105.00004v2": ["most"],
    "2105": [],
    "anna muller": ["mars"],
    "Anna": [],
    "made_up": ["made_up"],
    "[(*zzz": [],
}


@pytest.mark.parametrize(("topic", "found"), FOUND.items())
def test_a_topic_is_found_in_any_form_and_never_inside_a_word(topic, found):
    assert FINDER.find(ROWS, topic)["question_id"].to_list() == found


@pytest.mark.parametrize("topic", ["the", "what is", "?!", '""'])
def test_a_topic_needs_a_word(topic):
    with pytest.raises(QforecastError, match="no word"):
        FINDER.find(ROWS, topic)


def test_words_that_only_look_alike_stay_apart():
    words = ["transit", "transition", "plane", "planning", "planet", "general", "generation", "mission", "missing"]
    assert len(set(map(stems, words))) == len(words)


@pytest.mark.slow
def test_the_pages_script_reads_a_search_as_python_does():
    data = {"search": rules_for_page(), "phrases": {"day": FINDER.phrases}}
    rows = [
        dict(zip(("texts", "names"), FINDER.index(row), strict=True), id=row["question_id"], cohort={"cutoff": "day"})
        for row in ROWS.to_dicts()
    ]
    texts = [*ROWS["question"], "Colours, nuclei and analyses of Einstein’s lensed discs", "量子 ß İ ½ ﬁelds"]
    with blank_page("search") as page:
        find = "([rows, topics, data]) => topics.map(topic => search(rows, topic, data).map(({row}) => row.id))"
        assert page.evaluate(find, [rows, list(FOUND), data]) == list(FOUND.values())
        stemmed = page.evaluate("([texts, rules]) => texts.map(text => stems(text, rules))", [texts, data["search"]])
        assert stemmed == list(map(stems, texts))


def test_the_page_the_commands_and_python_find_the_same(everything):
    study = Study(everything)
    with in_browser(everything / "report.html") as page:
        for name, command, find in (("census", "questions", study.questions), ("themes", "themes", study.themes)):
            page.select_option("[name=cohort]", f"{LAST}/{name}")
            rows = find()
            words = sorted({word for text in rows["question"] for word in text.rstrip("?").split() if len(word) > 4})
            topics = [*words[:: len(words) // 6], *rows["question"][:2], rows["question_id"][0], "ember-stars", "mber"]
            topics += [rows["authors"].explode().drop_nulls()[0]["author"], f"{words[0]} OR {words[-1]}"]
            counts = set()
            for topic in topics:
                page.fill("[name=q]", topic)
                found = find(topic)["question_id"]
                assert sorted(listed_ids(page)) == sorted(found), topic
                counts.add(len(found))
            assert len(counts) > 2
            assert [row["question_id"] for row in qf_rows(everything, command, topic, "--limit", 999)] == list(found)
    watched = study.watch(topic="ember-stars")["question_id"]
    assert sorted(watched) == sorted(study.questions("ember-stars")["question_id"]) != []
