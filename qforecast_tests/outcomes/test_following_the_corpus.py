"""Labels follow the corpus (rule 10)."""

from pathlib import Path

import polars as pl
import pytest

from qforecast_tests.helpers import (
    FIRST,
    LAST,
    SECOND,
    add_papers,
    attempt,
    column,
    edit_settings,
    materialize,
    new_study,
    papers,
    prediction_digests,
    qf,
    qf_rows,
    simulated_citations,
    sql,
    wait_of,
)
from qforecast_tests.standins.language_model import LanguageModel

LABELS = "SELECT cutoff, question_id, addressed FROM labels WHERE cutoff = '{}' ORDER BY ALL"
ROUNDS = "SELECT round FROM label_rounds WHERE cutoff = '{}' AND instrument LIKE '{}%' ORDER BY 1"
YEAR = pl.col("published").dt.year()


def thin_after(day):
    return papers().filter((pl.col("published") <= day) | (pl.int_range(pl.len()) % 4 == 0))


@pytest.mark.slow
def test_labels_are_made_again_when_their_window_fills_and_results_say_so(tmp_path, finished):
    root = add_papers(new_study(tmp_path / "thin", [FIRST, SECOND]), thin_after(FIRST), LAST)
    qf(root, "run")
    thin, seals = sql(root, LABELS.format(FIRST)), prediction_digests(root)
    add_papers(root, papers(), LAST)
    assert "outdated" in qf_rows(root, "status")[0]["labels"]
    printed = " ".join(qf(root, "run").split())
    assert sql(root, LABELS.format(FIRST)).equals(sql(finished, LABELS.format(FIRST)))
    assert thin["addressed"].sum() < sql(root, LABELS.format(FIRST))["addressed"].sum()
    assert column(root, ROUNDS.format(FIRST, "")) == [1, 2] and prediction_digests(root) == seals
    assert "Verified" in qf(root, "verify")
    for results in (printed, qf(root, "evaluate"), Path(qf(root, "report").strip()).read_text()):
        assert f"{SECOND} trained on superseded labels of {FIRST}" in results
        assert f"{SECOND} sealed on a past that has since grown" in results


@pytest.mark.slow
def test_one_more_paper_changes_nothing_and_rewritten_ones_do(finished):
    window = papers().filter(YEAR == 2010)
    qf(add_papers(finished, window.head(1).with_columns(id=pl.lit("late")), LAST), "run")
    assert column(finished, ROUNDS.format(SECOND, "")) == [1]
    qf(add_papers(finished, window.with_columns(abstract=pl.col("abstract").shuffle(0)), LAST), "run")
    assert [column(finished, ROUNDS.format(day, "")) for day in (FIRST, SECOND)] == [[1], [1, 2]]


@pytest.mark.slow
def test_citation_labels_follow_their_file(finished):
    edit_settings(finished, citations="pairs.csv")
    for pairs in (simulated_citations().gather_every(5), simulated_citations()):
        pairs.write_csv(finished / "pairs.csv")
        qf(finished, "run")
    assert column(finished, ROUNDS.format(FIRST, "citation")) == [1, 2]


@pytest.mark.slow
def test_a_paid_judge_shows_the_cost_and_waits_for_consent(tmp_path, monkeypatch):
    llm = {"prices": {"judge": {"input": 2.5, "output": 10}}, "requests_per_minute": 100_000}
    root = add_papers(new_study(tmp_path, [FIRST], judge="openai:judge", llm=llm), thin_after(FIRST), LAST)
    with LanguageModel() as endpoint:
        monkeypatch.setenv("OPENAI_BASE_URL", endpoint.url)
        qf(root, "run")
        endpoint.requests.clear()
        said = attempt(add_papers(root, papers(), LAST), "run", "--cutoff", SECOND).stderr
        assert "`run --relabel` would send" in said and "for about $0." in said and "$0.00" not in said
        assert "costs money" in wait_of(materialize(root, ["labels"], FIRST))
        assert endpoint.requests == [] and sql(root, "FROM predictions").is_empty()
        qf(root, "run", "--relabel", "--until", "seal")
    assert column(root, ROUNDS.format(FIRST, "")) == [1, 2] and len(sql(root, "FROM predictions"))


@pytest.mark.slow
@pytest.mark.parametrize("missing", [YEAR.is_between(2006, 2008), YEAR == 2007, YEAR > 2005], ids=str)
def test_no_declared_day_lets_a_holed_window_yield_labels(tmp_path, missing):
    root = new_study(tmp_path, [FIRST])
    papers().filter(~missing).write_parquet(root / "holed.parquet")
    if "hole from" in (first := qf(root, "ingest", root / "holed.parquet")):
        assert "--complete-through" not in first
    assert "hole from 200" in qf(root, "ingest", "--complete-through", LAST)
    assert "lacks the papers from 200" in attempt(root, "run").stderr
    assert "lacks the papers" in wait_of(materialize(root, ["labels"], FIRST))
    assert sql(root, "FROM labels").is_empty()
    qf(add_papers(root, papers(), LAST), "run")
    assert column(root, "SELECT DISTINCT closed FROM labels") == [True]
