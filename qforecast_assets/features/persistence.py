"""The baseline of rule 8: would the local judge have called the question addressed in the years just past?"""

import polars as pl

from qforecast_assets.corpus.literature import Window
from qforecast_assets.labels.candidates import retrieve
from qforecast_assets.labels.local_judge import LocalJudge
from qforecast_assets.study.dates import add_years
from qforecast_assets.text.rarity import Rarity

NO_CANDIDATE = -5.0


def persistence_feature(
    questions: pl.DataFrame, evidence: pl.DataFrame, window: Window, rarity: Rarity, years: int, judge: LocalJudge
) -> pl.DataFrame:
    """The best candidate's log-odds, leaving out the question's own source papers."""
    just_before = window.where(pl.col("published") > add_years(window.end, -years))
    candidates = retrieve(questions, just_before, rarity, leave_out=evidence.select("question_id", "paper_id"))
    best = candidates.group_by("question_id").agg(persistence=judge.log_odds.max())
    joined = questions.join(best, on="question_id", how="left", maintain_order="left")
    return joined.select(pl.col("persistence").fill_null(NO_CANDIDATE).clip(lower_bound=NO_CANDIDATE))
