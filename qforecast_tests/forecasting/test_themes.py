"""Themes, areas and people, on an invented field in which it is known what rises."""

import json
import random
from datetime import date

import numpy as np
import polars as pl
import pytest
from filelock import FileLock
from polars.testing import assert_frame_equal
from scipy import sparse

from qforecast_assets.common.llm.chat import Chat
from qforecast_assets.common.service_settings import LanguageModels, ModelAccess, Network
from qforecast_assets.forecasting.questions.areas import WHOLE_FIELD, find_areas
from qforecast_assets.forecasting.questions.themes.finding import find_themes
from qforecast_assets.forecasting.questions.themes.links import problems_of
from qforecast_assets.forecasting.questions.themes.people import active_authors, latest_papers
from qforecast_assets.forecasting.questions.themes.phrases import title_phrases
from qforecast_assets.forecasting.questions.themes.trend import trends_of
from qforecast_assets.forecasting.questions.themes.variants import Theme, in_any_grammar
from qforecast_assets.literature.queries.search import Searchable
from qforecast_tests.helpers import real_data
from qforecast_tests.simulation.literature import simulate_papers
from qforecast_tests.standins.language_model import LanguageModel, completion

START, CUTOFF = date(2012, 12, 31), date(2020, 12, 31)
STEADY, BOOM, BUST = [5] * 10, [0, 0, 0, 0, 0, 1, 6, 30, 60, 90], [25, 15, 8, 4, 2, 1, 0, 0, 0, 0]
# By area: the ways in which titles write each subject, and its papers in each year from 2013.
SUBJECTS = {
    "glaciers": [
        (["in-flow melting"], BOOM),
        (["basal slip zones", "BSZs"], STEADY),
        (["ice colour", "ice color"], STEADY),
        (["crevasse fields"], STEADY),
        (["Larsen Shelf"], STEADY),
    ],
    "volcanoes": [(["lava domes"], BUST), *(([name], STEADY) for name in ("ash plumes", "tephra", "magma mush"))],
    "rivers": [([name], STEADY) for name in ("braided channels", "oxbow lakes", "delta lobes", "bed load")],
}
TITLES = [
    "On {} in {}",
    "{}: a novel approach to {}",
    "A study of {} in {}",
    "Measuring {} in {}",
    "Measuring the {} of {}",
]


def invented_word(chance):
    return "".join(chance.choices("bdfgklmnprtvz", k=7))


def invented_field():
    chance, rows = random.Random(0), []
    common = [invented_word(chance) for _ in range(300)]
    for area, subjects in SUBJECTS.items():
        of_area = [invented_word(chance) for _ in range(20)]
        for forms, counts in subjects:
            own = [invented_word(chance) for _ in range(12)]
            for year in np.repeat(range(2013, 2023), counts).tolist():
                form = chance.choice(forms)
                defined = "basal slip zones (BSZs)" if form == "BSZs" and chance.random() < 0.7 else form
                words = " ".join([*chance.sample(own, 6), *chance.sample(of_area, 8), *chance.sample(common, 8)])
                title = chance.choice(TITLES).format(form, area).title().replace("Bszs", "BSZs")
                rows.append((title, f"We show that {defined} can be seen. Then {words}.", year))
    entries = [invented_word(chance) for _ in range(12)]
    for number in range(30):
        abstract = f"Our submission to the shared task is {' '.join(chance.sample(entries, 8))}."
        rows.append((f"Team {number} at GeoCup20", abstract, 2020))
    tasks = [invented_word(chance) for _ in range(12)]
    rows += [(f"Task {number}: a STRATA Challenge", " ".join(chance.sample(tasks, 8)), 2020) for number in range(20)]
    return pl.DataFrame(rows, ["title", "abstract", "year"], orient="row").with_columns(
        paper_id=pl.format("p{}", pl.int_range(pl.len())),
        published=pl.date("year", pl.int_range(pl.len()) % 12 + 1, 15),
        published_from=pl.lit(None, pl.Date),
    )


def past_of(papers, start=START, cutoff=CUTOFF):
    return Searchable.of(papers).between(start, cutoff)


def items(*queries, question="What of it?"):
    ids = [f"q{number}" for number in range(len(queries))]
    return pl.DataFrame({"question_id": ids, "question": question, "query": pl.Series(queries, dtype=pl.String)})


@pytest.fixture(scope="module")
def field():
    return invented_field()


@pytest.fixture(scope="module")
def themes(field):
    return find_themes(past_of(field))


def test_a_young_boom_leads_under_its_whole_name_and_a_bust_is_last(themes):
    assert themes.select("question", "papers", "direction").row(0) == ("in-flow melting", 37, "emerging")
    assert themes.select("question", "papers", "direction").row(-1) == ("lava domes", 55, "fading")
    assert themes.filter(question="oxbow lakes")["direction"].item() == "steady"


def test_the_themes_are_the_subjects_as_prose_writes_them_and_nothing_else(themes):
    subjects = {forms[0] for some in SUBJECTS.values() for forms, _ in some}
    # No fragment, stock phrase, verb or event.
    assert {name.replace("color", "colour") for name in themes["question"]} - set(map(str.title, SUBJECTS)) == subjects


def test_spellings_and_abbreviations_are_alternatives_of_one_query(themes):
    assert themes.filter(question="basal slip zones")["query", "papers"].row(0) == ('"basal slip zones" OR BSZ', 40)
    (colour,) = themes.filter(pl.col("question").str.starts_with("ice colo")).iter_rows(named=True)
    assert (set(colour["query"].split(" OR ")), colour["papers"]) == ({'"ice colour"', '"ice color"'}, 40)


@pytest.mark.parametrize(
    ("one", "other", "left"),
    [
        ("community detection", "detecting communities", 1),
        ("epidemic spreading", "epidemic spread", 1),
        ("galaxy clusters", "galaxy clustering", 2),
        ("direct detection", "directional detection", 2),
    ],
)
def test_one_action_in_another_grammar_is_one_theme(one, other, left):
    assert len(in_any_grammar([Theme(name, name, (name,), 1) for name in (one, other)])) == left


def test_a_theme_keeps_its_id_at_a_later_cutoff(field, themes):
    later = find_themes(past_of(field, date(2014, 12, 31), date(2022, 12, 31)))
    both = themes.join(later, on="question")
    assert len(both) >= 10
    assert both["question_id"].equals(both["question_id_right"])


def test_later_papers_and_the_order_of_rows_change_no_theme_or_area(field, themes):
    alone = past_of(field.filter(pl.col("published") <= CUTOFF).sample(fraction=1, shuffle=True, seed=1))
    assert_frame_equal(find_themes(alone), themes, check_exact=True)
    one, other = find_areas(themes, past_of(field)), find_areas(themes.reverse(), alone)
    assert_frame_equal(one.table, other.table)
    assert one.of(themes).equals(other.of(themes))


@pytest.mark.parametrize(
    ("title", "whole", "fragment"),
    [
        ("Solitons in N=4 SYM", "n 4 sym", "4 sym"),
        ("Ageing of C. elegans", "c elegan", "elegan"),
        ("On $f(R)$ gravity", "f r gravity", "gravity"),
        ("Jets of Centaurus A", "centaurus a", "centaurus"),
        ("On in situ preservation", "in situ preservation", "situ preservation"),
        ("Strings in anti-de Sitter space", "anti de sitter space", "anti de"),
    ],
)
def test_a_name_is_not_cut_at_a_symbol_or_a_small_word(title, whole, fragment):
    found = title_phrases(pl.Series([title] * 3))["words"]
    assert whole in found
    assert fragment not in found


def test_the_trend_is_the_yearly_rate_of_the_share_whatever_the_fields_own_growth():
    ages = np.repeat(np.arange(8.0), (20_000 * 0.8 ** np.arange(8)).astype(int))
    rates = np.array([0.4, 0, -0.2])
    held = np.random.default_rng(0).random((3, len(ages))) < 0.1 * np.exp(-np.outer(rates, ages))
    trends = trends_of(sparse.csr_array(held, dtype=float), ages)
    assert trends["trend"].to_list() == pytest.approx(rates, abs=0.03)
    assert trends["sure_trend"].sign().to_list() == [1, 0, -1]


def test_with_shuffled_dates_the_same_subjects_are_chosen_and_none_booms(field, themes):
    past = field.filter(pl.col("published") <= CUTOFF)
    shuffled = find_themes(past_of(past.with_columns(pl.col("published").shuffle(0))))
    assert set(shuffled["question_id"]) == set(themes["question_id"])
    assert shuffled["trend"].abs().max() < 0.2 < themes["trend"].max()


@pytest.mark.parametrize("count", [0, 5, 12])
def test_a_handful_of_papers_has_no_theme_and_one_area(field, themes, count):
    few = field.filter(pl.col("published") <= CUTOFF).gather_every(30).head(count)
    past = past_of(pl.concat([few, field.filter(pl.col("published") > CUTOFF)]))
    found = find_themes(past)
    assert found.is_empty()
    assert found.schema == themes.schema
    assert find_areas(found, past).of(items("tephra", None)).to_list() == [WHOLE_FIELD] * 2


def test_the_demos_themes_are_its_topics():
    papers = simulate_papers(2000).with_columns(paper_id="id", published_from=pl.lit(None, pl.Date))
    names = find_themes(past_of(papers))["question"]
    assert names.str.contains(rf"^({'|'.join(papers['topic'].unique())}) \w+$").sum() > max(20, 0.7 * len(names))


def test_areas_follow_the_papers_and_take_any_item(field, themes):
    areas = find_areas(themes, past_of(field))
    home = dict(zip(themes["question"], areas.of(themes), strict=True))
    for area, subjects in SUBJECTS.items():
        (name,) = {home[forms[0]] for forms, _ in subjects if forms[0] in home}
        assert name.lower().startswith(area) or any(forms[0] in name.lower() for forms, _ in subjects)
    assert areas.table["papers"].sum() == len(past_of(field))
    # With no paper, a question goes by its own words.
    unmatched = items(None, "zeppelin", question="Why do oxbow lakes dry out?")
    assert areas.of(unmatched).to_list() == [home["oxbow lakes"]] * 2
    assert areas.of(items()).is_empty()


def test_a_language_model_names_areas_from_past_titles_and_never_two_alike(field, themes, tmp_path, monkeypatch):
    def answer(body):
        titles = json.loads(body["messages"][1]["content"])["titles"]
        return completion(json.dumps({"name": " River\nscience " if "Rivers" in titles[0] else "Earth science"}))

    later = field.with_columns(title=pl.when(pl.col("published") > CUTOFF).then(pl.lit("Later")).otherwise("title"))
    areas = find_areas(themes, past_of(later))
    with LanguageModel() as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        server.override = answer
        access = ModelAccess(LanguageModels(), Network(pace=0), tmp_path / "spend", FileLock(tmp_path / "lock"), False)
        named = areas.named_by(Chat(access, "writer", "generator"), CUTOFF)
        assert "Later" not in json.dumps(server.bodies("AreaName"))
    asked = items("tephra", '"oxbow lakes"')
    assert named.of(asked).to_list() == [areas.of(asked)[0], "River science"]


def test_a_theme_lists_the_problems_that_lie_mostly_within_it(field):
    problems = items('"lava dome" AND measuring', "volcanoes", None, "tephra AND study")
    links = problems_of(items("tephra", '"lava domes"'), problems, past_of(field))
    assert links["theme_id", "problem_id"].rows() == [("q0", "q3"), ("q1", "q0")]
    measuring = field.filter(pl.col("title").str.contains("Measuring.* Lava"), pl.col("published") <= CUTOFF)
    assert links["shared_papers"][1] == len(measuring)


def people(*authors):
    papers = pl.DataFrame({"authors": pl.Series(authors, dtype=pl.String), "published": CUTOFF})
    return active_authors(sparse.csr_array(np.ones((1, len(papers)))), papers)["author", "papers"].rows()


def test_one_person_under_several_spellings_counts_once():
    spellings = ["Müller, Anna", "A. Muller and Bo Li", r"Anna M\"uller (Bonn, Germany)", "Muller AB; Li B", None, ""]
    assert [(name.split()[0], count) for name, count in people(*spellings)] == [("Anna", 4), ("Bo", 2)]


def test_an_initial_joins_neither_of_two_namesakes():
    assert people("Wei Wang", "Wei Wang", "Wen Wang", "W. Wang") == [("Wei Wang", 2), ("W. Wang", 1), ("Wen Wang", 1)]


def test_a_collaboration_counts_as_its_first_name():
    members = ", ".join(f"Ann Member{letter}{other}" for letter in "abcdefgh" for other in "abcdefgh")
    assert people(f"Deep Survey, {members}", "Bo Li et al.") == [("Bo Li", 1), ("Deep Survey", 1)]
    assert people(None) == []


def test_the_latest_papers_of_each_item(field):
    matches = sparse.csr_array(np.array([field["title"].str.contains(word) for word in ("Zeppelin", "Tephra")]))
    latest = latest_papers(matches, field, most=3)
    assert latest["item"].to_list() == [1, 1, 1]
    expected = field.filter(pl.col("title").str.contains("Tephra"))["published"].top_k(3).sort(descending=True)
    assert latest["published"].equals(expected)


def themes_of_acl(year):
    papers = pl.read_parquet(real_data("corpora/acl.parquet")).with_columns(
        paper_id="id", published=(pl.col("published") + "-07").str.head(7).str.to_date("%Y-%m"), published_from=None
    )
    return find_themes(past_of(papers, date(year - 8, 12, 31), date(year, 12, 31)))


@pytest.mark.slow
def test_wide_subjects_that_move_and_methods_that_die_out_are_themes():
    directions = dict(themes_of_acl(2024)["question", "direction"].rows())
    expected = {"reasoning": "emerging", "LSTM": "fading", "recurrent neural networks": "fading"}
    assert {name: directions.get(name) for name in expected} == expected
    assert not {"generation", "evaluation", "learning"} & set(directions)


@pytest.mark.slow
def test_the_booms_of_acl_were_among_its_first_themes_at_2022():
    first = themes_of_acl(2022)["question"].head(30)
    assert {"large language models", "in-context learning", "retrieval-augmented", "hallucinations"} <= set(first)
    assert not first.str.contains(r"(?i)wmt|semeval|task|workshop|20\d\d").any()
