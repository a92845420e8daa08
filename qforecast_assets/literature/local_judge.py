"""The local judge's measure, shared by persistence. benchmarks/fit_local_judge.py fits its coefficients."""

import json
from pathlib import Path

import polars as pl

from qforecast_assets.common.canonical import digest_of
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
