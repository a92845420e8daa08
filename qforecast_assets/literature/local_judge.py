"""A small, fixed lexical judge. benchmarks/fit_local_judge.py fits its coefficients."""

import json
from pathlib import Path

import polars as pl

from qforecast_assets.common.canonical import digest_of
from qforecast_assets.outcomes.verdicts import NOT_ADDRESSED, NoLabel, Verdict
from qforecast_assets.study.instruments import LOCAL_JUDGE

COEFFICIENTS_FILE = Path(__file__).parent / f"{LOCAL_JUDGE}.json"
MEASURES = ["by_abstract", "by_opening", "by_title", "similarity", "log_terms"]


class LocalJudge:
    def __init__(self, coefficients: dict[str, float] | None = None) -> None:
        self.coefficients = coefficients or json.loads(COEFFICIENTS_FILE.read_bytes())

    @property
    def description(self) -> str:
        return f"{LOCAL_JUDGE} {digest_of(self.coefficients)[:16]}"

    @property
    def log_odds(self) -> pl.Expr:
        """That a candidate engages its question directly."""
        terms = (self.coefficients[name] * pl.col(name) for name in MEASURES)
        return sum(terms, pl.lit(self.coefficients["intercept"])).alias("log_odds")

    def judge(self, candidates: pl.DataFrame) -> dict[str, Verdict | NoLabel]:
        direct = self.log_odds >= self.coefficients["threshold"]
        relation = pl.when(direct).then(pl.lit("direct")).otherwise(pl.lit("not_direct"))
        best = pl.col("by_abstract").get(self.log_odds.arg_max())
        cases = candidates.group_by("question_id").agg("paper_id", relation=relation, found=direct.any(), best=best)
        return {
            question: Verdict(
                dict(zip(papers, relations, strict=True)),
                "taken_up" if found else NOT_ADDRESSED,
                f"The best candidate holds {coverage:.0%} of the question's terms, by weight.",
            )
            for question, papers, relations, found, coverage in cases.rows()
        }
