"""Fits the coefficients that attention's models start from: once on every field, and once without each.

Seals name them, so a release that changes them needs a new instrument. The Web of Science's corpora are not used.

Usage: fit_attention.py SCRATCH_FOLDER
"""

import json
import sys
from dataclasses import asdict
from pathlib import Path

import polars as pl
from attention_rows import cleaned_papers, field_rows

from qforecast_assets.targets.attention.coefficients import EVERY_FIELD, FILE
from qforecast_assets.targets.attention.models import MODELS
from qforecast_assets.targets.attention.other_fields import LANDMARKS, LANDMARKS_FILE, OTHER_FIELDS, title_checksums
from qforecast_assets.targets.attention.regression import Regression

# A large field says more than a small one, but not in proportion to its items.
WEIGHT = 1 / pl.len().over("field", "train_set").sqrt()
STIFFNESS = 0.005


def fit_models(rows: pl.DataFrame, starts: dict[str, Regression]) -> dict[str, Regression]:
    weights = rows.select(WEIGHT / WEIGHT.sum()).to_series().to_numpy()
    return {name: start.adjusted(rows, weights, STIFFNESS) for name, start in starts.items()}


def fit_without(rows: pl.DataFrame, field: str) -> dict[str, dict]:
    rows = rows.remove(field=field)
    flat = {name: Regression.flat(rows, m.features, len(m.spread_features)) for name, m in MODELS.all().items()}
    return {name: asdict(regression) for name, regression in fit_models(rows, flat).items()}


def write_sets(rows: pl.DataFrame) -> None:
    lines = [f'"{field}": {json.dumps(fit_without(rows, field))}' for field in (EVERY_FIELD, *OTHER_FIELDS)]
    FILE.write_text("{\n" + ",\n".join(lines) + "\n}\n")


def write_landmarks(folder: Path) -> None:
    smallest = {name: sorted(title_checksums(cleaned_papers(name, folder)["title"])) for name in OTHER_FIELDS}
    lines = [f'"{name}": {json.dumps(checksums[:LANDMARKS])}' for name, checksums in smallest.items()]
    LANDMARKS_FILE.write_text("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    write_landmarks(Path(sys.argv[1]))
    write_sets(pl.concat(field_rows(name, Path(sys.argv[1])) for name in OTHER_FIELDS))
