"""The baseline of rule 8: would the local judge have called the question addressed in the years just past?"""

from functools import partial

import polars as pl

from qforecast_assets.common.dates import add_years
from qforecast_assets.common.text.rarity import Rarity
from qforecast_assets.forecasting.features.feature import Asked, Feature
from qforecast_assets.literature.corpus.window import Window
from qforecast_assets.literature.relevance.local_judge import MOST_READ, LocalJudge
from qforecast_assets.literature.retrieval import retrieve
from qforecast_assets.study.settings import LOCAL_V1
from qforecast_assets.study.storage import feature_columns
from qforecast_assets.targets.uptake.judged_past import best_log_odds, likely_sources


def persistence_feature(
    questions: pl.DataFrame, evidence: pl.DataFrame, window: Window, rarity: Rarity, years: int, judge: LocalJudge
) -> pl.DataFrame:
    """The best candidate's log-odds, leaving out the question's own source papers."""
    just_before = window.where(pl.col("published_from") > add_years(window.end, -years))
    known = evidence.select("question_id", "paper_id").join(window.papers, on="paper_id", how="semi")
    unsourced = questions.join(known, on="question_id", how="anti", maintain_order="left")
    if len(unsourced):
        known = pl.concat([known, likely_sources(retrieve(unsourced, just_before, rarity), rarity)])
    return best_log_odds(questions, judge.score(retrieve(questions, just_before, rarity, leave_out=known), MOST_READ))


def persistence_by(judge: str, asked: Asked) -> pl.DataFrame:
    def measure(questions: pl.DataFrame, window: Window) -> pl.DataFrame:
        past = asked.past
        return persistence_feature(
            questions, asked.evidence, window, past.rarity, past.horizon_years, LocalJudge(judge)
        )

    return asked.by_subfield(measure)


FEATURE = Feature(feature_columns.PERSISTENCE, partial(persistence_by, LOCAL_V1))
