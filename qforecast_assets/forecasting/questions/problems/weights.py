"""The four logistic regressions behind the census. `benchmarks/fit_census.py` fits them to model-made labels."""

import json
from functools import cache
from pathlib import Path

import numpy as np
import polars as pl

from qforecast_assets.forecasting.questions.problems.pool import Pool

FILE = Path(__file__).with_name("weights.json")
CLARITY, RAISING, REPEATING, MATCHING = "clarity", "raising", "repeating", "matching"
PRETRAINED, OFFLINE = "minilm", "lsa"
CONSTANT = "constant"
# Those of lsa have fewer.
MINILM_DIMENSIONS = 384


@cache
def all_weights() -> dict[str, dict[str, dict[str, float]]]:
    return dict(json.loads(FILE.read_text(encoding="utf-8")))


def is_pretrained(pool: Pool) -> bool:
    return bool(pool.vectors.shape[1] == MINILM_DIMENSIONS)


def weights_of(regression: str, pool: Pool) -> dict[str, float]:
    """A cosine says more with MiniLM's vectors than with lsa's, so each has its own."""
    return all_weights()[PRETRAINED if is_pretrained(pool) else OFFLINE][regression]


def log_odds(weights: dict[str, float], measures: pl.DataFrame) -> np.ndarray:
    values = measures.cast(pl.Float64).to_numpy()
    return np.asarray(weights[CONSTANT] + values @ np.array([weights[name] for name in measures.columns]))
