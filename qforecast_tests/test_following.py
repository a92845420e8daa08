"""Labels follow the corpus, and mistakes can be taken back (rule 10)."""

from datetime import date, timedelta
from pathlib import Path

import numpy as np
import polars as pl
import pytest

from qforecast_assets.literature.papers.holes import find_holes
from qforecast_assets.study.folder import StudyFolder
from qforecast_tests.helpers import (
    FIRST,
    LAST,
    SECOND,
    add_papers,
    attempt,
    column,
    edit_settings,
    failure_of,
    labelled_questions,
    materialize,
    new_study,
    papers,
    prediction_digests,
    qf,
    qf_rows,
    refusal,
    simulated_citations,
    sql,
)
from qforecast_tests.standins.language_model import LanguageModel

LABELS = "SELECT cutoff, question_id, addressed FROM labels WHERE cutoff = '{}' ORDER BY ALL"
ROUNDS = "SELECT round FROM label_rounds WHERE cutoff = '{}' AND instrument LIKE '{}%' ORDER BY 1"
YEAR = pl.col("published").dt.year()


def thin_after(day):
    return papers().filter((pl.col("published") <= day) | (pl.int_range(pl.len()) % 4 == 0))


def test_labels_are_made_again_when_their_window_fills_and_results_say_so(tmp_path, finished):
    root = add_papers(new_study(tmp_path / "thin", [FIRST, SECOND]), thin_after(FIRST), LAST)
    qf(root, "run")
    thin, seals = sql(root, LABELS.format(FIRST)), prediction_digests(root)
    add_papers(root, papers(), LAST)
    assert "outdated" in qf_rows(root, "status")[0]["labels"]
    printed = qf(root, "run")
    assert sql(root, LABELS.format(FIRST)).equals(sql(finished, LABELS.format(FIRST)))
    assert thin["addressed"].sum() < sql(root, LABELS.format(FIRST))["addressed"].sum()
    assert column(root, ROUNDS.format(FIRST, "")) == [1, 2] and prediction_digests(root) == seals
    assert "Verified" in qf(root, "verify")
    for results in (printed, qf(root, "evaluate"), Path(qf(root, "report").strip()).read_text()):
        assert f"{SECOND} trained on superseded labels of {FIRST}" in results
        assert f"{SECOND} sealed on a past that has since grown" in results


def test_one_more_paper_changes_nothing_and_rewritten_ones_do(finished):
    window = papers().filter(YEAR == 2010)
    qf(add_papers(finished, window.head(1).with_columns(id=pl.lit("late")), LAST), "run")
    assert column(finished, ROUNDS.format(SECOND, "")) == [1]
    qf(add_papers(finished, window.with_columns(abstract=pl.col("abstract").shuffle(0)), LAST), "run")
    assert [column(finished, ROUNDS.format(day, "")) for day in (FIRST, SECOND)] == [[1], [1, 2]]


def test_citation_labels_follow_their_file(finished):
    edit_settings(finished, citations="pairs.csv")
    for pairs in (simulated_citations().gather_every(5), simulated_citations()):
        pairs.write_csv(finished / "pairs.csv")
        qf(finished, "run")
    assert column(finished, ROUNDS.format(FIRST, "citation")) == [1, 2]


def test_a_paid_judge_shows_the_cost_and_waits_for_consent(tmp_path, monkeypatch):
    llm = {"prices": {"judge": {"input": 2.5, "output": 10}}, "requests_per_minute": 100_000}
    root = add_papers(new_study(tmp_path, [FIRST], judge="openai:judge", llm=llm), thin_after(FIRST), LAST)
    with LanguageModel() as endpoint:
        monkeypatch.setenv("OPENAI_BASE_URL", endpoint.url)
        qf(root, "run")
        endpoint.requests.clear()
        said = attempt(add_papers(root, papers(), LAST), "run", "--cutoff", SECOND).stderr
        assert "`run --relabel` would send" in said and "for about $0." in said and "$0.00" not in said
        assert "costs money" in failure_of(materialize(root, ["labels"], FIRST))
        assert endpoint.requests == [] and sql(root, "FROM predictions").is_empty()
        qf(root, "run", "--relabel", "--until", "seal")
    assert column(root, ROUNDS.format(FIRST, "")) == [1, 2] and len(sql(root, "FROM predictions"))


@pytest.mark.parametrize("missing", [YEAR.is_between(2006, 2008), YEAR == 2007, YEAR > 2005], ids=str)
def test_no_declared_day_lets_a_holed_window_yield_labels(tmp_path, missing):
    root = new_study(tmp_path, [FIRST])
    papers().filter(~missing).write_parquet(root / "holed.parquet")
    if "hole from" in (first := qf(root, "ingest", root / "holed.parquet")):
        assert "--complete-through" not in first
    assert "hole from 200" in qf(root, "ingest", "--complete-through", LAST)
    assert "lacks the papers from 200" in attempt(root, "run").stderr
    assert "lacks the papers" in failure_of(materialize(root, ["labels"], FIRST))
    assert sql(root, "FROM labels").is_empty()
    qf(add_papers(root, papers(), LAST), "run")
    assert column(root, "SELECT DISTINCT closed FROM labels") == [True]


def holes_among(days):
    return [(h.first, h.last) for h in find_holes(*np.unique(np.array(days, "datetime64[D]"), return_counts=True))]


def test_strays_do_not_fill_a_hole_and_conferences_do_not_make_one():
    daily = [date(2000, 1, 1) + timedelta(days=n // 3) for n in range(12_000)]
    strays = [date(2004, 1, 1) + timedelta(days=30 * n) for n in range(1, 24)]
    holed = [day for day in daily if day.year not in (2004, 2005)]
    assert holes_among(holed + strays) == [(date(2004, 1, 1), date(2005, 12, 31))]
    meetings = [date(year, month, 1) for year in range(2000, 2012) for month in (6, 7, 11)] * 300
    assert holes_among(meetings) == []
    assert holes_among([day for day in meetings if day.year not in (2004, 2005)]) == [
        (date(2003, 11, 2), date(2006, 5, 31))
    ]


def test_a_withdrawn_cutoff_leaves_the_results_and_later_training_but_not_the_ledger(finished):
    ledger, seals = (finished / "ledger.jsonl").read_bytes(), len(sql(finished, "FROM seals"))
    qf(finished, "withdraw", "cutoff", FIRST, "--reason", "a typo")
    printed = qf(finished, "run", "--cutoff", "2010-12-31")
    assert f"with its labels known: the cutoff {FIRST} (a typo)" in printed and "superseded labels" in printed
    assert sql(finished, "FROM training_sets WHERE cutoff = '2010-12-31'").is_empty()
    assert sql(finished, LABELS.format(FIRST)).is_empty()
    assert column(finished, "SELECT DISTINCT cutoff FROM label_history WHERE withdrawn") == [FIRST]
    assert qf_rows(finished, "status")[0]["stage"] == "withdrawn"
    assert "was withdrawn" in refusal(finished, "run", "--cutoff", FIRST)
    assert "a typo" in Path(qf(finished, "report").strip()).read_text()
    assert (finished / "ledger.jsonl").read_bytes().startswith(ledger)
    assert f"Verified {seals + 1} seals" in qf(finished, "verify")
    qf(finished, "withdraw", "cutoff", FIRST, "--undo")
    assert len(sql(finished, LABELS.format(FIRST))) and sql(finished, "FROM withdrawals").is_empty()


def test_a_set_a_forecast_and_a_rater_can_be_withdrawn(finished):
    def scored(name):
        return {row[name] for row in qf_rows(finished, "evaluate")}

    theirs = labelled_questions([SECOND]).with_columns(p_one=0.5, p_two=0.4)
    theirs.drop("addressed").write_csv(finished / "theirs.csv")
    qf(finished, "import", finished / "theirs.csv")
    qf(finished, "run")
    theirs["question_id", "addressed"].write_csv(finished / "panel.csv")
    qf(finished, "import", finished / "panel.csv", "--name", "theirs", "--instrument", "Panel")
    assert "Panel" in scored("instrument") and {"outside:p_one", "v2"} <= scored("model")

    for kind, name in [("forecast", "p_one"), ("forecast", "v2"), ("rater", "panel")]:
        qf(finished, "withdraw", kind, name)
    qf(finished, "run")
    assert "Panel" not in scored("instrument") and not {"outside:p_one", "v2"} & scored("model")
    assert column(finished, "SELECT DISTINCT model FROM predictions WHERE withdrawn ORDER BY 1") == [
        "outside:p_one",
        "v2",
    ]
    qf(finished, "withdraw", "set", "theirs")
    assert scored("question_set") == {"generated"} and "the set theirs" in attempt(finished, "evaluate").stderr
    assert "was withdrawn" in refusal(finished, "import", finished / "theirs.csv")
    assert "is a baseline" in refusal(finished, "withdraw", "forecast", "persistence")
    assert "It has: generated, theirs" in refusal(finished, "withdraw", "set", "thiers")


def test_a_withdrawn_cutoff_leaves_imported_labels_of_the_same_day(ingested):
    labelled_questions([FIRST]).write_csv(ingested / "panel.csv")
    qf(ingested, "import", ingested / "panel.csv", "--instrument", "panel")
    qf(ingested, "withdraw", "cutoff", FIRST)
    assert len(StudyFolder(ingested).ledger.labellings()) == 1 and len(sql(ingested, "FROM labels"))
