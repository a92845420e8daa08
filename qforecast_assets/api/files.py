"""The calls on a file of scores or ratings, which need no study."""

from collections.abc import Sequence
from pathlib import Path

import polars as pl

from qforecast_assets.api.arguments import Day, Location, Split, as_files, as_list


def evaluate_scores(
    scores: Location | pl.DataFrame,
    cohorts: Day | Sequence[Day] = (),
    *,
    by: Split | None = None,
    versus: str | None = None,
    hypotheses: Location | None = None,
) -> pl.DataFrame:
    """Metrics, or verdicts on `hypotheses`, from `cohort, source, addressed` and a column for each model."""
    from qforecast_assets.evaluation.hypotheses.hypothesis import read_hypotheses
    from qforecast_assets.evaluation.hypotheses.verdicts import file_verdicts
    from qforecast_assets.evaluation.metrics.evaluation import evaluate_table
    from qforecast_assets.evaluation.metrics.score_file import read_scores

    with as_files([scores]) as (path,):
        table = read_scores(Path(path))
    if hypotheses:
        return file_verdicts(read_hypotheses(str(hypotheses)), table)
    return evaluate_table(table, as_list(cohorts), by, versus)


def report_scores(
    scores: Location | pl.DataFrame, out: Location | None = None, *, figures: Location | None = None
) -> Path:
    """The tables and the skill-by-cutoff figure of what `evaluate_scores` reads, as one page. Returns its path."""
    from qforecast_assets.reporting.scores.page import write_scores_report

    with as_files([scores]) as (path,):
        return write_scores_report(Path(path), Path(out or "scores.html"), Path(figures) if figures else None)


def rater_agreement(ratings: Location | pl.DataFrame) -> pl.DataFrame:
    """Cohen's kappa for each pair of raters, from `item_id` and a column of yes and no for each."""
    from qforecast_assets.evaluation.metrics.agreement import file_agreement

    with as_files([ratings]) as (path,):
        return file_agreement(Path(path))
