"""The README's real run when the published training set cannot be had. Simulated papers, and the embedder lsa."""

from datetime import date

import polars as pl
import pytest

from qforecast_tests.helpers import add_papers, attempt, column, edit_settings, new_study, qf, refusal, sql
from qforecast_tests.simulation.literature import HOSTS, simulate_papers
from qforecast_tests.standins.hub import Hub

CUTOFFS = [date(2008, 12, 31), date(2011, 12, 31)]
ADVICE = 'set train_on = "own" in qforecast.toml'


def astro(root, **choices):
    papers = simulate_papers(2400, last=date(2015, 12, 31))
    in_subfield = pl.col("title", "abstract").str.replace_many(HOSTS[:2], ["fast radio bursts"] * 2)
    new_study(root, CUTOFFS, "astro-ph", train_on="gpt-4o", **choices)
    return add_papers(root, papers.with_columns(in_subfield, categories=pl.lit("astro-ph.HE")), date(2015, 12, 31))


@pytest.mark.long
def test_the_run_ends_with_attention_and_its_advice_works(tmp_path):
    with Hub() as hub:
        root = astro(tmp_path / "astro", attention=True, services={"hub_url": hub.url})
        run = attempt(root, "run")
        assert run.exit_code == 0, run.output
        assert "HTTP 401" in run.stderr and ADVICE in " ".join(run.stdout.split())
        assert "problems that most groups raise" in run.stdout and "How far to trust" in run.stdout
        assert "fast radio bursts" in qf(root, "questions", "fast radio bursts")
        hub.trouble, asked = lambda request: (503, ""), len(hub.requests)
        score = attempt(root, "score", "What powers fast radio bursts?")
        assert len(hub.requests) == asked + 2
        assert score.exit_code == 0 and "no probability of uptake" in score.stderr and ADVICE in score.stderr
        assert "No score" in qf(root, "score", "Do neutron stars have marzipan cores?")
        qf(root, "report")
        assert "Where attention is forecast to go" in (root / "report.html").read_text()
    census = "FROM predictions WHERE question_set = 'census' ORDER BY ALL"
    sealed = sql(root, census)

    edit_settings(root, train_on="own")
    assert ADVICE not in " ".join(qf(root, "run").split())
    assert column(root, "SELECT DISTINCT trained_on FROM predictions WHERE model = 'v4'") == ["retrieval/local-v1/3y"]
    assert len(sealed) and sql(root, census).equals(sealed)
    qf(root, "verify")


def test_a_run_that_can_forecast_nothing_fails(tmp_path):
    message = refusal(astro(tmp_path / "astro"), "run")
    assert "cannot be reached" in message and ADVICE in message
