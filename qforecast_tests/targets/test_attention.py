"""Attention through whole studies on the simulated literature."""

import json
import re
import subprocess
import sys
from datetime import date
from pathlib import Path

import polars as pl
import pytest

from qforecast_assets import QforecastError, Study, create_study
from qforecast_assets.common.canonical import digest_of
from qforecast_assets.forecasting.questions.problems.weights import all_weights
from qforecast_assets.literature.corpus.whole_field import whole_field
from qforecast_assets.study.folder import StudyFolder
from qforecast_assets.study.storage import tables
from qforecast_assets.targets.attention.counting import matching_papers
from qforecast_assets.targets.attention.pipeline import Pipeline, View
from qforecast_tests.helpers import (
    FIRST,
    LAST,
    SECOND,
    add_papers,
    column,
    edit_settings,
    new_study,
    papers,
    prediction_digests,
    qf,
    qf_rows,
    refusal,
    spawn,
    sql,
    tamper,
)
from qforecast_tests.simulation.literature import FIELD_FILE, simulate_papers

ATTENTION, END = "attention/query-v1/3y", date(2015, 12, 31)
RECOUNT = Path(__file__).parents[2] / "examples" / "recount_attention.py"
CLAIM = """
[[hypothesis]]
id = "A{year}"
metric = "auc"
model = "growth"
instrument = "attention"
question_set = "themes"
cohorts = ["{year}"]
above = 0.5
"""


def alone(root, cutoffs, last=LAST, **choices):
    """A study that judges nothing."""
    return add_papers(new_study(root, cutoffs, attention=True, question_sets=[], **choices), papers(last), last)


def own_questions():
    names = papers(SECOND).unique("topic", keep="last", maintain_order=True).tail(30)["title"].str.to_lowercase()
    return pl.DataFrame({"question": [*(f"What explains {name}?" for name in names), "Xyzzy plugh frobnicate?"]})


@pytest.fixture
def counted(template):
    """SECOND is counted, and LAST is embargoed."""

    def build(root):
        add_papers(new_study(root, [SECOND, LAST], attention=True), papers(), LAST)
        (root / "claims.toml").write_text(CLAIM.format(year=2008) + CLAIM.format(year=2011))
        study = Study(root)
        study.register(root / "claims.toml")
        study.import_questions(own_questions(), name="mine", cutoff=SECOND)
        (root / "printed.txt").write_text(qf(root, "run"))

    return template("counted", build)


def test_every_set_is_forecast_and_counted_and_the_census_is_never_judged(counted):
    rows = sql(counted, "FROM attention")
    assert set(rows["question_set"]) == {"census", "themes", "generated", "mine"}
    assert rows["cutoff"].unique().to_list() == [SECOND] and rows["closed"].all()
    measured, bar = rows.drop_nulls("ratio"), pl.max_horizontal("share_now", "share_past")
    assert measured.filter(pl.col("rising") != (pl.col("share_after") > bar)).is_empty()
    assert measured.filter((pl.col("ratio") - pl.col("share_after") / bar).abs() > 1e-4).is_empty()
    assert measured["rising"].any() and measured["fading"].any() and not measured["superseded"].any()
    assert None in rows.filter(pl.col("query").is_null(), question_set="mine")["rising"].to_list()
    assert "No query" in column(counted, "SELECT reason FROM unlabelled WHERE question_set = 'mine'")[0]
    assert set(column(counted, "SELECT question_set FROM labels")) == {"generated", "mine"}
    forecasts = sql(counted, f"FROM predictions WHERE trained_on = '{ATTENTION}'")
    assert set(forecasts["model"]) == {"date_blind", "persistence", "growth"}
    growth = forecasts.filter(model="growth")
    assert ((growth["ratio_low"] <= growth["ratio"]) & (growth["ratio"] <= growth["ratio_high"])).all()
    assert growth["reasons"].list.join(" ").str.contains(r'" \(20\d\d\)').all()
    assert column(counted, "SELECT max(window_end - cutoff) FROM training_sets") == [0]
    assert "Verified" in qf(counted, "verify")


def test_the_past_count_leaves_out_the_papers_that_it_names(counted):
    study = StudyFolder(counted)
    rows = study.store.read(tables.QUERIES, (SECOND, "census")).filter(pl.col("matches_past") > 0)
    found = matching_papers(rows, whole_field(study).between(date(2000, 12, 31), SECOND))
    left_out = rows.select("question_id", paper_id="left_out").explode("paper_id")
    others = found.join(left_out, on=["question_id", "paper_id"], how="anti")
    assert len(others) < len(found)
    assert dict(others.group_by("question_id").len().rows()) == dict(rows["question_id", "matches_past"].rows())
    assert rows["matches_by_year"].list.sum().to_list() == rows["matches_past"].to_list()
    for row in Study(counted).questions(cutoff=SECOND).drop_nulls("reasons").to_dicts():
        assert any(paper["title"] in row["reasons"][-1] for paper in row["evidence"])


def test_run_ends_in_one_screen_and_leads_with_attention(counted):
    printed = (counted / "printed.txt").read_text()
    parts = ["simulated", "open problems", "Fading themes|No theme is fading", "will rise", "will be taken up", "Next:"]
    assert re.search(".*".join(f"({part})" for part in parts), " ".join(printed.split()))
    assert len(printed.splitlines()) <= 35 and "AUC" not in printed


@pytest.mark.slow
def test_the_rising_topics_of_a_simulated_field_are_found(tmp_path):
    literature, cutoff = simulate_papers(topic_size=60), date(2014, 12, 31)
    root = create_study(tmp_path, field=FIELD_FILE, cutoffs=cutoff, horizon_years=3, embedder="lsa").path
    study = Study(add_papers(root, literature.filter(pl.col("published") <= cutoff), cutoff))
    # The simulation's own record of each paper's topic, which the product never sees.
    year = pl.col("published").dt.year()
    before, after = year.is_between(2007, 2014), year.is_between(2015, 2017)
    truth = literature.select(
        "id", rose=after.sum().over("topic") / after.sum() > before.sum().over("topic") / before.sum()
    )
    listed = study.questions().sort("probability", descending=True)
    listed = listed.with_columns(id=pl.col("evidence").list.first().struct.field("paper_id"))
    rose = listed.drop_nulls("probability").join(truth, on="id", maintain_order="left")["rose"]
    assert rose.head(20).mean() > 2 * rose.mean() and not rose.tail(20).any()


def test_the_embargo_holds_while_watch_shows_papers_and_claims_wait(counted):
    add_papers(counted, papers(date(2013, 12, 31)), date(2013, 12, 31))
    qf(counted, "run")
    head, stored = StudyFolder(counted).ledger.head, sorted((counted / "data").rglob("*"))
    watched = Study(counted).watch()
    seen = watched.filter(pl.col("new_papers") > 0).explode("papers").unnest("papers")
    assert len(seen) and seen["published"].min() > LAST and set(watched["question_set"]) == {"census"}
    assert seen["title"][0] in " ".join(qf(counted, "watch").split())
    assert qf(counted, "watch", "--format", "csv").count("\n") == len(seen) + 1
    assert (head, stored) == (StudyFolder(counted).ledger.head, sorted((counted / "data").rglob("*")))
    assert column(counted, "SELECT DISTINCT cutoff FROM attention") == [SECOND]
    measured = "SELECT value IS NOT NULL FROM verdicts WHERE kind = 'confirmatory' ORDER BY hypothesis"
    assert column(counted, measured) == [True, False]

    add_papers(counted, papers(END), END)
    qf(counted, "run")
    assert column(counted, measured) == [True, True]
    final = sql(counted, f"FROM attention WHERE cutoff = '{LAST}' AND question_set = 'census'")
    both = final.join(Study(counted).watch(), on="question_id").drop_nulls("ratio")
    assert both["matches_after"].to_list() == both["new_papers"].to_list()


def test_later_papers_change_nothing_and_one_cutoff_is_enough(counted, tmp_path):
    early = alone(tmp_path / "early", [SECOND], last=SECOND)
    qf(early, "run")
    theirs, ours = (StudyFolder(root).ledger.frozen_parts() for root in (early, counted))
    assert {part.split("/")[0] for part in theirs} >= {"questions", "evidence", "queries", "predictions"}
    assert theirs == {part: ours[part] for part in theirs}
    assert StudyFolder(early).settings.cutoffs == [SECOND]


def test_a_plain_script_recounts_a_bundle(counted, tmp_path):
    qf(counted, "export", tmp_path / "bundle", "--cohort", f"{SECOND}/census")
    script = RECOUNT.read_text()
    assert len(script.splitlines()) < 40 and "qforecast_assets" not in script
    lines = subprocess.check_output(
        [sys.executable, RECOUNT, tmp_path / "bundle", counted / "input.parquet"], text=True
    )
    stored = "SELECT question_id || ' ' || matches_after FROM attention WHERE question_set = 'census' AND query > ''"
    assert sorted(lines.splitlines()) == sorted(column(counted, stored)) != []


@pytest.mark.parametrize("name", ["themes", "generated"])
def test_a_bundle_is_counted_elsewhere_by_its_sealed_queries(counted, tmp_path, name):
    qf(counted, "export", tmp_path / "theirs", "--cohort", f"{SECOND}/{name}")
    assert "rising_growth" in (tmp_path / "theirs" / "forecast.csv").read_text().partition("\n")[0]
    later = alone(tmp_path / "later", [SECOND])
    qf(later, "import", tmp_path / "theirs")
    qf(later, "run")
    counts = "SELECT question_id, matches_after, ratio FROM attention WHERE question_set = '{}' ORDER BY ALL"
    assert sql(later, counts.format("theirs")).equals(sql(counted, counts.format(name)))
    assert bool(len(sql(later, "FROM labels"))) == (name == "generated")
    assert column(later, "SELECT value > 0.5 FROM verdicts") == [True] * (name == "themes")
    assert "Verified" in qf(later, "verify")
    (tmp_path / "theirs" / "matching.json").write_text("{}")
    assert "matching.json" in refusal(later, "verify", tmp_path / "theirs")


@pytest.mark.slow
def test_nothing_is_counted_with_a_changed_query(tmp_path):
    root = alone(tmp_path, [SECOND])
    qf(root, "run", "--until", "seal")
    tamper(root, "queries/2008*", query=pl.lit("winds"))
    assert "Table queries does not match" in refusal(root, "run")
    assert "Table queries does not match" in refusal(root, "verify")
    assert sql(root, "FROM attention").is_empty()


@pytest.mark.long
def test_an_existing_study_gains_attention_by_a_setting(finished):
    before = StudyFolder(finished).ledger.frozen_parts()
    labels = sql(finished, "FROM labels ORDER BY ALL")
    assert "rising_probability" not in Study(finished).score("What sets the period of winds?").columns
    edit_settings(finished, attention=True)
    qf(finished, "run")
    assert before.items() < StudyFolder(finished).ledger.frozen_parts().items()
    assert sql(finished, "FROM labels ORDER BY ALL").equals(labels)
    assert set(column(finished, "SELECT cutoff FROM attention")) == {FIRST, SECOND}
    assert set(column(finished, f"SELECT standing FROM seals WHERE trained_on = '{ATTENTION}'")) == {"fresh"}


@pytest.mark.slow
def test_attention_costs_nothing_and_leaves_the_embedder_open(tmp_path):
    paid = {"judge": "openai:gpt-4o", "generator": "openai:gpt-4o", "embedder": "openai"}
    root = alone(tmp_path, [SECOND], **paid)
    assert Study(root).cost()["requests"].sum() == 0
    # With any other, the statements are embedded by MiniLM, which would have to be downloaded.
    edit_settings(root, embedder="lsa")
    qf(root, "run")
    assert len(sql(root, "FROM attention")) and sql(root, "FROM spend").is_empty()
    edit_settings(root, embedder="minilm")
    qf(root, "status")
    edit_settings(root, past_years=5)
    assert "past_years" in refusal(root, "run")


def test_a_query_of_the_users_own_is_checked_sealed_and_counted(counted):
    study, asked = Study(counted), {"question": ["Xyzzy plugh?"], "query": ["ember (star OR sun)"]}
    with pytest.raises(QforecastError, match=r"row 1: .* is not a query"):
        study.import_questions(pl.DataFrame(asked | {"query": ["ember AND"]}), name="asked", cutoff=SECOND)
    study.import_questions(pl.DataFrame(asked), name="asked", cutoff=SECOND)
    with pytest.raises(QforecastError, match="other queries"):
        study.import_questions(pl.DataFrame(asked | {"query": ["tide"]}), name="asked", cutoff=SECOND)
    study.run()
    row = sql(counted, "FROM attention WHERE question_set = 'asked'").row(0, named=True)
    assert row["query"] == "ember AND (star OR sun)" and row["matches_after"] > 0
    (scored,) = qf_rows(counted, "score", "Xyzzy plugh?", "--query", row["query"], "--as-of", SECOND)
    sealed = "SELECT probability FROM predictions WHERE question_set = 'asked' AND model = 'growth'"
    assert [scored["rising_probability"]] == column(counted, sealed) and scored["share_now"] == row["share_now"]


def test_problems_and_themes_are_sealed_with_their_areas_and_keep_their_ids(counted):
    problems, themes = (sql(counted, f"FROM {view} WHERE cutoff = '{LAST}'") for view in ("problems", "themes"))
    areas = set(column(counted, f"SELECT area FROM areas WHERE cutoff = '{LAST}'"))
    assert len(areas) > 1 and {*problems["area"], *themes["area"]} <= areas
    assert set() < set(themes["problems"].explode().drop_nulls()) <= set(problems["question_id"])
    raised = sql(counted, f"SELECT question_id, count(*) FROM evidence WHERE cutoff = '{LAST}' GROUP BY ALL").rows()
    assert set(problems.select("question_id", pl.col("raised_by_year").list.sum()).rows()) < set(raised)
    earlier = column(counted, f"SELECT question_id FROM problems WHERE cutoff = '{SECOND}'")
    assert problems["question_id"].is_in(earlier).mean() > 0.5


@pytest.mark.long
def test_an_import_that_was_called_themes_stays_the_users(tmp_path):
    root = add_papers(new_study(tmp_path, [SECOND], question_sets=[]), papers(), LAST)
    Study(root).import_questions(own_questions(), name="themes", cutoff=SECOND)
    edit_settings(root, attention=True)
    qf(root, "run")
    assert len(sql(root, "FROM attention WHERE question_set = 'themes'")) == len(own_questions())
    assert sql(root, "FROM themes").is_empty()


def test_questions_are_found_by_topic_subfield_and_outlook(counted, tmp_path):
    study = Study(counted)
    everything = study.questions()
    assert everything["cutoff"][0] == LAST and everything["sealed"].all()
    assert everything["groups"].is_sorted(descending=True)
    winds = study.questions("WIND")
    assert set(winds["question_id"]) == set(everything.filter(pl.col("question").str.contains("winds"))["question_id"])
    subfield = everything["subfield"].drop_nulls()[0]
    assert study.questions(subfield=subfield.replace("_", " ").title()).equals(everything.filter(subfield=subfield))
    assert (study.questions(outlook="fading")["ratio"] <= 1).all()
    neglected = study.questions(outlook="neglected")
    assert len(neglected) and neglected["groups"].min() >= 2
    assert re.search(r"Raised by \d+ groups in \d+ papers since 20\d\d", qf(counted, "questions", "winds"))
    assert len(qf_rows(counted, "questions", "--limit", 3)) == 3
    assert qf(counted, "questions", "--format", "csv").count("\n") == len(everything) + 1
    assert "No open problem" in qf(counted, "questions", "[(*zzz")
    assert "no word" in refusal(counted, "questions", "the")
    assert "no subfield" in refusal(counted, "questions", "--subfield", "cooking")
    assert "complete only through" in refusal(counted, "questions", "--cutoff", "2030-12-31")

    unsealed = Study(alone(tmp_path / "new", [LAST]))
    assert set(unsealed.questions()["question", "probability"].rows()) == set(
        everything["question", "probability"].rows()
    )
    assert unsealed.query("FROM seals").is_empty()


def test_score_gives_the_sealed_attention_forecast_even_with_no_judged_labels(counted):
    study, questions = Study(counted), own_questions()
    scores = study.score(questions, as_of=SECOND)
    sealed = study.questions(cutoff=SECOND, question_set="mine")
    # One that is a census problem takes that problem's query.
    own = scores.filter(pl.col("problem_match").ne_missing("same"))
    assert len(own) > 10 and set(own["question", "rising_probability"].rows()) <= set(
        sealed["question", "probability"].rows()
    )
    assert scores["probability"].count() == 0 and 25 <= scores["rising_probability"].count() < len(scores)
    card = qf(counted, "score", questions["question"][0])
    assert "likely to rise" in card and "Probability of uptake" in card
    assert "rising_reasons" in qf(counted, "score", questions["question"][0], "--format", "csv")
    assert study.score("Xyzzy plugh?", as_of=SECOND)["doubt"].item()


def test_score_places_a_question_in_the_census_and_gives_that_problems_forecast(counted):
    problem = Study(counted).questions().drop_nulls("probability").sort("rank").row(0, named=True)
    reworded = problem["question"].lower().replace(" the ", " the exact ", 1)
    same, other = Study(counted).score([reworded, "Why do ember stars flicker?"]).to_dicts()
    assert (same["problem_id"], same["problem_match"]) == (problem["question_id"], "same")
    assert (same["query"], same["rising_probability"]) == (problem["query"], problem["probability"])
    assert other["problem_match"] != "same"
    card = qf(counted, "score", reworded)
    order = [
        problem["question_id"],
        "on it",
        "Attention:",
        "hardly tells short questions",
        "Probability of uptake",
    ]
    assert sorted(order, key=card.index) == order


def test_score_between_cutoffs_counts_that_days_papers_and_learns_nothing_again(counted, monkeypatch):
    study, trained, train = Study(counted), [], Pipeline.training
    monkeypatch.setattr(Pipeline, "training", lambda self, day: trained.append(day) or train(self, day))
    question = study.questions(cutoff=SECOND).drop_nulls("probability").sort("rank")["question"][0]
    sealed, later = (study.score(question, as_of=day).row(0, named=True) for day in (SECOND, "2009-06-30"))
    assert later["rising_probability"] and later["papers_now"] != sealed["papers_now"] and not trained
    assert study.score(question, as_of="2011-06-30")["rising_probability"].item()
    assert trained == [date(2011, 6, 30)]


def test_score_gives_no_number_for_familiar_words_that_no_paper_joins(counted):
    hosts = papers().filter(pl.col("published").dt.year() > 2007).group_by("topic").agg(pl.len(), pl.last("title"))
    hosts = hosts.sort("len", "topic", descending=True)
    one, other = (hosts.filter(pl.col("title").str.contains(host))["topic"][0] for host in ("ember", "tide"))
    junk, sound = Study(counted).score([f"Is {one} a tide world?", f"Is {other} a tide world?"]).to_dicts()
    assert (junk["probability"], junk["rising_probability"], junk["on_it"]) == (None, None, 0)
    assert sound["probability"] and sound["rising_probability"]
    assert all(other in paper["title"] for paper in sound["papers_on_it"]) and sound["on_it"] >= 10
    assert [paper["lacks"] for paper in sound["related_papers"]] == [[other]] * 3
    card = qf(counted, "score", junk["question"])
    assert "no past paper is on its subject" in card and "%" not in card and "uptake" not in card
    (row,) = json.loads(qf(counted, "score", junk["question"], "--format", "json"))
    assert row["doubt"] and {value for name, value in row.items() if "probability" in name or "ratio" in name} == {None}


def test_the_report_shows_attention_and_its_placebo(counted):
    page = Study(counted).report().read_text()
    assert "The evidence on attention" in page and "The problems that most groups raise" in page
    shuffled = sql(counted, "FROM validity WHERE model = 'growth' AND question_set = 'themes'")
    real = Study(counted).verdict("attention", question_set="themes").figures.auc
    assert shuffled["placebo"].n_unique() == 2 and shuffled["value"].max() < real.value


def test_a_census_is_withdrawn_like_any_set_and_its_name_is_kept(counted):
    assert "census" in refusal(counted, "import", counted / "input.parquet", "--name", "census", "--cutoff", SECOND)
    assert "baseline" in refusal(counted, "withdraw", "forecast", "date_blind")
    qf(counted, "withdraw", "forecast", "growth", "--set", "mine")
    qf(counted, "withdraw", "set", "census")
    qf(counted, "run")
    assert "census" not in column(counted, "SELECT question_set FROM attention UNION SELECT question_set FROM metrics")
    assert set(column(counted, "SELECT question_set FROM metrics WHERE model = 'growth'")) == {"generated", "themes"}


@pytest.mark.long
def test_two_runs_at_once_seal_and_count_each_cohort_once(counted, tmp_path):
    root = alone(tmp_path / "twice", [SECOND, LAST])
    runs = [spawn(root, "run") for _ in range(2)]
    printed = [run.communicate()[0] for run in runs]
    assert [run.returncode for run in runs] == [0, 0], printed
    assert len(sql(root, "FROM seals")) == 12 and column(root, "SELECT round FROM label_rounds") == [1, 1]
    assert prediction_digests(root).items() < prediction_digests(counted).items()


@pytest.mark.long
def test_attention_is_counted_again_when_papers_of_no_subfield_arrive(tmp_path):
    root = alone(tmp_path, [SECOND])
    qf(root, "run")
    before = column(root, "SELECT sum(baseline) FROM attention")[0]
    window = papers().filter(pl.col("published") > SECOND)
    others = window.with_columns(id="other/" + pl.col("id"), title=pl.lit("On tea"), abstract=pl.lit("We brew tea."))
    qf(add_papers(root, others, LAST), "run")
    assert column(root, "SELECT count(*) FROM paper_subfields WHERE paper_id LIKE 'other/%'") == [0]
    assert column(root, "SELECT sum(baseline) FROM attention")[0] == pytest.approx(2 * before)


def test_what_seals_name_has_not_changed(counted):
    """If this fails, give the changed census, instrument or model a new name."""
    ours = f"question_set = 'census' AND cutoff = '{SECOND}'"
    joined = "attention JOIN questions USING (cutoff, question_set, question_id)"
    counts = sql(counted, f"SELECT question_id, question, attention.query, matches_after FROM {joined} WHERE {ours}")
    assert digest_of(counts.sort("question_id").rows())[:16] == "9ca201f8a2342284"
    assert digest_of(all_weights())[:16] == "9916e9dda2c9b609"
    means = column(counted, f"SELECT avg(probability) FROM predictions WHERE {ours} GROUP BY model ORDER BY model")
    assert means == pytest.approx([0.1447, 0.1334, 0.1528], abs=1e-3)


@pytest.mark.slow
def test_papers_that_arrive_during_a_forecast_are_in_both_it_and_its_seal(tmp_path, monkeypatch):
    root = add_papers(new_study(tmp_path, [SECOND], attention=True, question_sets=[]), papers().gather_every(2), LAST)
    forecast, arrivals = View.measure, [papers()]

    def interrupted(*arguments, **options):
        made = forecast(*arguments, **options)
        if arrivals:
            add_papers(root, arrivals.pop(), LAST)
        return made

    monkeypatch.setattr(View, "measure", interrupted)
    qf(root, "run", "--until", "seal")
    in_window = len(papers(SECOND).filter(pl.col("published").dt.year() > SECOND.year - 8))
    assert {seal.past_papers for seal in StudyFolder(root).ledger.all_seals()} == {in_window}
    assert column(root, "SELECT max(papers_past) FROM queries")[0] > 0.99 * in_window
