"""The attention forecast for questions that are scored and not sealed."""

from dataclasses import replace
from datetime import date

import polars as pl

from qforecast_assets.common.scratch import compute_now
from qforecast_assets.literature.corpus.audit import state_of
from qforecast_assets.study.folder import StudyFolder
from qforecast_assets.study.settings import GROWTH
from qforecast_assets.study.storage import tables
from qforecast_assets.targets.attention.pipeline import View
from qforecast_assets.targets.attention.stage import open_pipeline


def attention_scores(study: StudyFolder, questions: pl.DataFrame, sources: pl.DataFrame, day: date) -> pl.DataFrame:
    """A row for each question: its query and counts, and its forecast or why it is `withheld`."""
    pipeline = open_pipeline(study, day)
    if (day.month, day.day) not in {(cutoff.month, cutoff.day) for cutoff in study.cutoffs}:
        # No cutoff shares this day's training cutoffs, and each day's would stay on the disk.
        pipeline = replace(pipeline, keeper=lambda inputs: compute_now)
    keep = study.keeper([state_of(study), study.basis, day], "scoring-attention-")
    forecast = View(pipeline, day, keep).forecast(questions, sources)
    growth = forecast.predictions.get(GROWTH, tables.PREDICTIONS.empty()).select(
        "question_id",
        "ratio",
        "ratio_low",
        "ratio_high",
        rising_probability="probability",
        rising_reasons="reasons",
    )
    counts = forecast.rows.select(
        "question_id", *tables.PAST_COUNTS, "matches_by_year", "papers_by_year", "withheld", "coverage"
    )
    return counts.join(growth, on="question_id", how="left", maintain_order="left")
