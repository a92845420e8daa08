"""The census of shared problems, on invented papers and offline vectors."""

import json
from datetime import date

import numpy as np
import polars as pl
import pytest
from filelock import FileLock
from polars.testing import assert_frame_equal

from qforecast_assets.common.llm.chat import Chat
from qforecast_assets.common.service_settings import LanguageModels, ModelAccess, Network
from qforecast_assets.forecasting.questions.abbreviations import Synonyms
from qforecast_assets.forecasting.questions.problems import repeats
from qforecast_assets.forecasting.questions.problems.census import find_problems
from qforecast_assets.forecasting.questions.problems.grouping import Problem, best_worded
from qforecast_assets.forecasting.questions.problems.identity import with_earlier_ids
from qforecast_assets.forecasting.questions.problems.phrasing import reworded
from qforecast_assets.forecasting.questions.problems.pool import Pool
from qforecast_assets.forecasting.questions.problems.queries import QueryWriter
from qforecast_assets.forecasting.questions.problems.spelling import as_usually_written
from qforecast_assets.forecasting.questions.problems.statements import find_statements
from qforecast_assets.literature.embeddings.lsa import among_themselves
from qforecast_assets.literature.queries.query import Query
from qforecast_assets.literature.queries.search import Searchable
from qforecast_assets.study.field import Field, load_field
from qforecast_tests.simulation.literature import FIELD_FILE, simulate_papers
from qforecast_tests.standins.language_model import LanguageModel, completion

BARE = Field(name="bare", find_subfields=True)
SURGES, DRIFT = "What is the origin of glacier surges?", "How can we overcome sensor drift?"
SHELVES = "What is the cause of ice shelf collapse?"
LONE = "How do subglacial lakes grow beneath polar ice?"
# Year, authors, title and abstract.
PAPERS = [
    (2001, "Ann Ash", "Glacier surges in Alaska", "The origin of glacier surges remains unclear."),
    (2003, "Bo Birch", "Glacier surges seen from orbit", "Glacier surges are sudden. Their origin is unknown."),
    (2004, "Bo Birch, Cy Cedar", "Timing glacier surges", "However, the cause of glacier surges is still debated."),
    (2006, "Di Dale", "Glacier surges and tides", "The origin of glacier surges is poorly understood."),
    (2007, "Ed Elm", "Ice shelf collapse on film", "The cause of ice shelf collapse is unknown. We film one."),
    (2008, "Fay Fir", "Ice shelf collapse and swell", "The cause of ice shelf collapse is still debated."),
    (2005, "Gil Gum", "How subglacial lakes grow", "It is unclear how subglacial lakes grow beneath polar ice."),
    (2005, "Hal Holly", "Glacier surges again", "We investigate the origin of glacier surges."),
    *[(2002 + n % 6, f"Ivy {n}", "Ice", "Glacier surges (GSs) move ice. We map them.") for n in range(12)],
    *[(2002 + n % 6, f"Jo {n}", "Mud", "We weigh mud.") for n in range(12)],
]
DRIFTING = [(2007, f"Moe {n}", "Gauges", "Gauges suffer from sensor drift.") for n in range(12)]
LATER = [(2010, f"Kit {n}", "Glacier surges", "The origin of glacier surges remains unknown.") for n in range(3)]


def papers_of(rows):
    papers = pl.DataFrame(
        rows, {"year": int, "authors": str, "title": str, "abstract": str}, orient="row"
    ).with_row_index("number")
    name, day = pl.format("p{}", "number"), pl.date("year", 6, 1)
    return papers.with_columns(paper_id=name, version_id=name, published=day, published_from=day)


def census_of(papers, year=2008, field=BARE, embed=among_themselves):
    past = Searchable.of(papers).between(date(year - 8, 12, 31), date(year, 12, 31))
    return find_problems(find_statements(papers, field), past, embed)


@pytest.fixture(scope="module")
def census():
    return census_of(papers_of(PAPERS))


@pytest.mark.parametrize(
    ("sentence", "question"),
    [
        ("After a century of study the origin of glacier surges is a mystery.", SURGES),
        ("Glacier surges are sudden floods of ice, whose origin is unknown.", SURGES),
        ("The mechanisms by which glaciers shape bedrock are unclear.", "How do glaciers shape bedrock?"),
        ("Gauges suffer from severe sensor drift in winter.", DRIFT),
        ("Ice models struggle to predict calving rates.", "How can models predict calving rates?"),
        ("Tides may solve the calving front problem.", "How can the calving front problem be solved?"),
        ("Models struggle with spatial generalization.", "How can we meet the challenge of spatial generalization?"),
        ("The process of basal melting is unclear.", "What governs basal melting?"),
        ("It is unclear whether glacier surges are periodic.", "Are glacier surges periodic?"),
        ("How the shape of valleys steers the ice is unknown.", "How does the shape of valleys steer the ice?"),
        ("The equation of state of firn is unknown.", "What is the equation of state of firn?"),
        ("Predicting glacier surges is challenging.", "How can we predict glacier surges?"),
    ],
)
def test_a_gap_is_put_as_a_question(sentence, question):
    papers = papers_of([(2001, "", "Glacier surges", sentence)])
    assert find_statements(papers, BARE)["question"].to_list() == [question]


@pytest.mark.parametrize(
    "abstract",
    [
        "We investigate the origin of glacier surges.",
        "We show that tides solve the calving front problem.",
        "We map two glaciers. The older map fails to show the moraine.",
        "A numerical code solves the heat flow problem.",
    ],
)
def test_an_aim_or_a_result_is_no_statement(abstract):
    assert find_statements(papers_of([(2001, "", "Glacier surges", abstract)]), BARE).is_empty()


def test_problems_are_ranked_by_independent_groups_with_a_lone_question_last(census):
    problems, evidence = census
    assert problems["question", "groups", "rank"].rows() == [(SURGES, 3, 1), (SHELVES, 2, 2), (LONE, 1, 3)]
    assert problems["raised"].to_list() == ["steady", "new", "steady"]
    surges = evidence.filter(question_id=problems["question_id"][0])
    assert sorted(surges["paper_id"]) == ["p0", "p1", "p2", "p3"]
    assert surges["position"].to_list() == [0, 1, 2, 3]


def test_a_query_finds_the_papers_on_its_subject(census):
    past = Searchable.of(papers_of(PAPERS))
    matches = past.matching([Query.parse(text) for text in census[0]["query"]])
    assert matches.sum(axis=1).tolist() == [17, 2, 1]


def by_subject(texts):
    """A stand-in for meaning, to which everything about glacier surges is much alike."""
    vectors = np.array([["surge" in text, "noise" in text, "surge" not in text] for text in texts]) * [1, 0.5, 1]
    return (vectors / np.linalg.norm(vectors, axis=1, keepdims=True)).astype(np.float32)


def census_by_subject(rows):
    return census_of(papers_of(rows), embed=by_subject)


def test_a_statement_about_another_matter_of_the_subject_does_not_raise_the_problem():
    said = [(2002, f"Lee {n}", "Glacier surges", "The origin of glacier surges is unknown.") for n in range(6)]
    other = "The origin of the seismic noise of glacier surges is unknown."
    problems, evidence = census_by_subject([*said, (2003, "Max Moss", "Seismic noise of glacier surges", other)])
    assert problems["question", "groups"].row(0) == (SURGES, 6)
    assert other not in evidence.filter(question_id=problems["question_id"][0])["sentence"]


def test_a_shortage_is_raised_by_whoever_names_it_in_whatever_words():
    said = ["Floods suffer from the lack of river gauge data."] * 10 + ["River gauge data is difficult to obtain."]
    rows = [(2007, f"Lu {n}", f"Flood {n}", sentence) for n, sentence in enumerate(said)]
    problems, _ = census_of(papers_of([*PAPERS, *rows]))
    assert problems.filter(pl.col("question").str.contains("(?i)gauge data"))["groups"].to_list() == [11]


def test_a_common_word_is_a_problem_if_many_call_it_one():
    naming = [(2007, f"Lu {n}", "Gauges", "Gauges suffer from biofouling.") for n in range(20)]
    using = [(2007, f"Mo {n}", "Biofouling", "We photograph biofouling.") for n in range(30)]
    problems, _ = census_of(papers_of([*PAPERS, *naming, *using]))
    assert "biofouling" in problems["question"][0] and problems["groups"][0] == 20


@pytest.mark.parametrize(("trouble", "namers"), [("obstacles", 45), ("bottlenecks", 45), ("storms", 5)])
def test_an_empty_or_common_word_is_no_trouble(trouble, namers):
    said = [(2002, f"Lee {n}", "Buoys", f"Buoys suffer from {trouble}.") for n in range(namers)]
    said += [(2002, f"Ned {n}", "Buoys", f"Buoys cannot yet handle {trouble}.") for n in range(45 - namers)]
    assert census_of(papers_of(said + DRIFTING))[0]["question"].to_list() == [DRIFT]


@pytest.mark.parametrize(("namers", "is_listed"), [(3, False), (12, True)])
def test_an_everyday_phrase_that_a_few_complain_of_in_passing_is_no_problem(namers, is_listed):
    questions = census_of(papers_of(PAPERS + DRIFTING[:namers]))[0]["question"]
    assert (DRIFT in questions) == is_listed


def test_one_trouble_under_two_forms_of_its_name_is_listed_once():
    def naming(trouble):
        return [(2007, f"{trouble} {n}", "Buoys", f"Buoys suffer from {trouble}.") for n in range(10)]

    problems, _ = census_of(papers_of(PAPERS + naming("signal sparsity") + naming("signal sparseness")))
    assert problems.filter(pl.col("question").str.contains("signal"))["groups"].to_list() == [20]


@pytest.mark.parametrize(("other", "sizes"), [("chemical drift", [14, 11]), ("slow thermal drift", [25])])
def test_two_much_raised_kinds_of_a_trouble_keep_their_own_statements(other, sizes, monkeypatch):
    # The regression takes them for one, as it does gender bias and social bias.
    monkeypatch.setattr(repeats, "log_odds", lambda weights, measures: np.full(len(measures), 1.5))
    troubles = ["thermal drift"] * 14 + [other] * 11
    said = [(2007, f"Lu {n}", "Buoys", f"Buoys suffer from {one}.") for n, one in enumerate(troubles)]
    papers = papers_of(PAPERS + said)
    past = Searchable.of(papers).between(date(2000, 1, 1), date(2008, 12, 31))
    pool = Pool.of(find_statements(papers, BARE), past, by_subject, Synonyms.of(past))
    groups = [[row for row, text in enumerate(pool.texts) if text == one] for one in ("thermal drift", other)]
    problems = [Problem(rows[0], 0.9, np.array(rows), np.ones(len(rows)), rows) for rows in groups]
    assert [len(problem.statements) for problem in repeats.without_repeats(pool, problems)] == sizes


@pytest.mark.parametrize(("usage", "is_asked"), [("We weigh the cooling brine.", False), ("We weigh brine.", True)])
def test_a_name_that_begins_like_a_deed_is_not_asked_as_one(usage, is_asked):
    said = [(2007, f"Lu {n}", "Cooling brine", "Cooling brine remains a long-standing challenge.") for n in range(6)]
    using = [(2007, f"Mo {n}", "Weights", usage) for n in range(6)]
    questions = census_by_subject(PAPERS + said + using)[0]["question"]
    assert ("How can we cool brine?" in questions) == is_asked


def test_two_subjects_that_begin_alike_are_two_problems():
    def asking(subject):
        said = f"The origin of {subject} remains a long-standing mystery."
        return [(2007, f"{subject} {n}", subject.capitalize(), said) for n in range(3)]

    problems, _ = census_by_subject(PAPERS + asking("surface superconductivity") + asking("surface superfluidity"))
    assert problems.filter(pl.col("question").str.contains("super"))["groups"].to_list() == [3, 3]


def test_the_same_question_about_two_things_is_two_problems():
    def asking(gene):
        said = f"The role of {gene} in liver fibrosis during natural aging remains unclear."
        return [(2007, f"{gene} {n}", f"{gene} in liver fibrosis during natural aging", said) for n in range(3)]

    problems, _ = census_by_subject(PAPERS + asking("GDF11") + asking("SIRT2"))
    assert problems.filter(pl.col("question").str.contains("liver"))["groups"].to_list() == [3, 3]


def test_a_special_case_is_not_credited_with_those_who_raise_the_general_one():
    def asking(name, subject, papers):
        said = f"Predicting {subject} remains a long-standing challenge."
        return [(2007, f"{name} {n}", f"Predicting {subject}", said) for n in range(papers)]

    papers = papers_of(asking("Mo", "glacier surges in Svalbard", 2) + asking("Lu", "glacier surges", 9))
    past = Searchable.of(papers).between(date(2000, 1, 1), date(2008, 12, 31))
    pool = Pool.of(find_statements(papers, BARE), past, by_subject, Synonyms.of(past))
    special = [row for row, text in enumerate(pool.texts) if "Svalbard" in text]
    joined = Problem(special[0], 0.9, np.array(special), np.ones(2), list(range(len(pool))))
    assert best_worded(pool, joined, {joined.lead: joined}).statements == special


@pytest.mark.parametrize(
    ("written", "shown"),
    [
        ("How can we speed up bayesian dating of the median?", "How can we speed up Bayesian dating of the median?"),
        ("How can the theoretical determination of ice ages be achieved?", "How can we determine ice ages?"),
        ("What is the exact nature of the progenitors of surges?", "What are the progenitors of surges?"),
        ("What is the origin of Saturn\\' s rings ?", "What is the origin of Saturn's rings?"),
        ("How did trade shape towns in antiquity.(1)?", "How did trade shape towns in antiquity?"),
        ("Does the Wald's conjecture hold?", "Does Wald's conjecture hold?"),
        ("How can we normalize constant?", "How can we meet the challenge of the normalizing constant?"),
        ("What causes the serious side effects?", "What causes the serious side effects?"),
        ("How can we normalize text?", "How can we normalize text?"),
    ],
)
def test_a_question_is_shown_as_the_field_would_write_it(written, shown):
    names = Synonyms.of(Searchable.of(papers_of(PAPERS)))
    sentences = "Most Bayesian models of the median age are slow, as the normalizing constant is unknown."
    assert as_usually_written(written, names, sentences) == shown


def query_among(text, titles):
    """The first paper raises the problem."""
    past = Searchable.of(papers_of([(2001, "", title, "") for title in [text, *titles]]))
    query = QueryWriter(Synonyms.of(past)).for_matter(text, [text], np.array([0]))
    return str(query), past.matching([query]).sum()


def test_a_query_on_a_broad_subject_keeps_what_is_asked_beside_it():
    titles = ["Glacier surges in maps"] * 300 + ["Origin of lakes near glacier surges"] * 30
    on_it = ["On the origin of glacier surges"] * 8 + ["Glacier surge origins"] * 4
    query = '"origin of glacier surges" OR "glacier surges origin"'
    assert query_among("the origin of glacier surges", titles + on_it) == (query, 13)


def test_a_query_is_not_the_one_telling_word_of_a_question_if_that_finds_other_papers():
    titles = [f"We systematically map valley {number}" for number in range(60)] + ["Glaciers retreat systematically"]
    titles += ["Models generalize systematically"] * 3
    assert query_among("to generalize systematically", titles)[1] < 10


def test_a_query_does_not_drop_its_subject_to_find_enough_papers():
    titles = ["Glacier surges in maps"] * 300 + ["Volcanic ash and glacier surges"] * 2
    query, found = query_among("the effect of volcanic ash on glacier surges", titles)
    assert "volcanic ash" in query
    assert found <= 3


def test_later_papers_and_the_order_of_rows_change_nothing(census):
    again = census_of(papers_of(PAPERS + LATER).sample(fraction=1, shuffle=True, seed=1))
    for one, other in zip(census, again, strict=True):
        assert_frame_equal(one, other)


def test_a_problem_keeps_its_id_after_its_first_paper_leaves_the_window(census):
    problems, evidence = census_of(papers_of(PAPERS + LATER), 2010)
    assert problems["question_id"][0] != census[0]["question_id"][0]
    problems, evidence = with_earlier_ids(problems, evidence, census[1])
    assert problems["question_id"].to_list() == census[0]["question_id"].to_list()
    assert set(evidence["question_id"]) == set(problems["question_id"])


def test_a_sentence_that_names_a_later_year_is_left_out():
    revised = [(2001, "", "Glacier surges", "In 2012 the origin of glacier surges remains unclear.")]
    assert len(find_statements(papers_of(revised), BARE)) == 1
    assert "p32" not in census_of(papers_of(PAPERS + revised))[1]["paper_id"]


@pytest.mark.parametrize("abstracts", [[None], ["", "Ice flows.", "?"], ["It is hard."], ["There is a lack of ."]])
def test_papers_that_state_nothing_give_an_empty_census(abstracts, census):
    empty = census_of(papers_of([(2001, None, "", abstract) for abstract in abstracts]))
    assert [(len(frame), frame.schema) for frame in empty] == [(0, frame.schema) for frame in census]


def test_simulated_topics_stay_apart():
    papers = simulate_papers(1500, date(2000, 1, 1), date(2008, 12, 31), seed=1).rename({"id": "paper_id"})
    papers = papers.with_columns(version_id="paper_id", published_from="published")
    problems, evidence = census_of(papers, field=load_field(FIELD_FILE))
    titles = evidence.join(papers, on="paper_id").with_columns(topic=pl.col("title").str.extract(r" of (\w+) "))
    assert (problems["groups"] >= 3).sum() >= 10
    assert titles.group_by("question_id").agg(pl.col("topic").n_unique())["topic"].mean() < 1.1


def test_a_language_model_words_shared_problems_but_may_not_change_their_subject(census, tmp_path, monkeypatch):
    def answer(body):
        is_on_surges = json.loads(body["messages"][1]["content"])["draft"] == SURGES
        return completion(
            json.dumps({"question": "Why do glaciers surge?" if is_on_surges else "Why is the sky blue?"})
        )

    with LanguageModel() as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        server.override = answer
        access = ModelAccess(LanguageModels(), Network(pace=0), tmp_path / "spend", FileLock(tmp_path / "lock"), False)
        worded = reworded(*census, Chat(access, "writer", "generator"), date(2008, 12, 31))
        assert len(server.bodies("OneQuestion")) == 2
    assert worded["question"].to_list() == ["Why do glaciers surge?", SHELVES, LONE]
    assert_frame_equal(worded.drop("question"), census[0].drop("question"))
