"""Knowing before the first seal whether a forecast can come of it, and why `score` cannot train."""

from datetime import date

import polars as pl
import pytest

from qforecast_assets.planning.prospects import require_prospects
from qforecast_assets.study.folder import StudyFolder
from qforecast_assets.targets.uptake.training.shortfall import why_too_few
from qforecast_tests.helpers import (
    FIRST,
    LAST,
    SECOND,
    add_papers,
    edit_settings,
    failure_of,
    materialize,
    new_study,
    papers,
    refusal,
)
from qforecast_tests.simulation.literature import FIELD_FILE

UNMARKED = pl.col("abstract").str.extract(r"^[^.]+\.", 0)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("choices", "change", "cause"),
    [
        ({"horizon_years": 11}, lambda rows: rows, "shorten horizon_years"),
        ({"cutoffs": [FIRST], "attention": True, "question_sets": []}, lambda rows: rows.head(8), "attention needs 10"),
        ({"attention": True}, lambda rows: rows.with_columns(title=pl.lit("Bread"), abstract="topic"), "Widen the"),
        ({"attention": True}, lambda rows: rows.with_columns(UNMARKED), "open_problem_markers"),
        ({"cutoffs": [FIRST]}, lambda rows: rows.head(22), "uptake is learnt from 10 or more"),
        ({"field": "auto"}, lambda rows: rows.head(4), "No subfields were found in the 4 papers"),
    ],
)
def test_a_run_that_could_give_no_forecast_seals_nothing_and_says_what_to_change(tmp_path, choices, change, cause):
    root = add_papers(new_study(tmp_path, **choices), change(papers()), LAST)
    assert cause in refusal(root, "run")
    assert not StudyFolder(root).ledger.all_seals()


def test_a_cohort_can_still_be_sealed_for_later_training_or_imported_labels(ingested):
    edit_settings(ingested, cutoffs=[LAST])
    assert "list the later cutoff" in failure_of(materialize(ingested, ["corpus"], LAST))
    for changes in ({"cutoffs": [LAST, date(2014, 12, 31)]}, {"cutoffs": [LAST], "train_on": "panel"}):
        edit_settings(ingested, **changes)
        assert require_prospects(StudyFolder(ingested)) == []
    edit_settings(ingested, train_on="own", attention=True)
    (warning,) = require_prospects(StudyFolder(ingested))
    assert "closed window" in warning


def test_score_says_why_it_cannot_train(finished, tmp_path):
    def outcomes(addressed, others):
        return pl.DataFrame({"addressed": pl.Series([True] * addressed + [False] * others, dtype=pl.Boolean)})

    study = StudyFolder(finished)
    assert "but only 2 say addressed" in why_too_few(study, outcomes(2, 80), LAST)
    assert "but only 0 say not addressed" in why_too_few(study, outcomes(80, 0), LAST)
    assert f"--as-of {SECOND}`" in why_too_few(study, outcomes(0, 0), FIRST)
    root = add_papers(new_study(tmp_path / "other", [LAST], FIELD_FILE, embedder="minilm"), papers(), LAST)
    assert f"`run --cutoff {SECOND}`" in why_too_few(StudyFolder(root), outcomes(0, 0), LAST)
    assert "The papers begin on 2000" in why_too_few(StudyFolder(root), outcomes(0, 0), date(2002, 1, 1))
    edit_settings(root, question_sets=[])
    assert "Uptake is off" in why_too_few(StudyFolder(root), outcomes(0, 0), LAST)
