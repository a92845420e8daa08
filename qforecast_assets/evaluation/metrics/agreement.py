"""Cohen's kappa between raters or instruments, with both rates."""

from functools import partial
from itertools import combinations
from pathlib import Path

import numpy as np
import polars as pl

from qforecast_assets.common.errors import QforecastError
from qforecast_assets.common.estimates import interval, kappa
from qforecast_assets.common.reading.layout import Layout
from qforecast_assets.common.reading.reader import read_table, refuse_rows
from qforecast_assets.common.reading.values import as_yes_no, warn_of_unused, yes_no
from qforecast_assets.study.storage import tables

LAYOUT = Layout(
    {"item_id": ["question_id", "item", "id"], "cohort": ["cutoff", "cutoff_date", "cutoff_year"]},
    required=["item_id"],
    keep_others=True,
)
MAX_RATERS = 30


def agreement_between(ratings: pl.DataFrame) -> pl.DataFrame:
    """For each pair of boolean columns, over the rows that both rated."""
    rows = []
    for names in combinations(ratings.columns, 2):
        shared = ratings.select(ratings[name] for name in names).drop_nulls()
        if len(shared):
            first, second = (column.to_numpy() for column in shared)
            found = interval(partial(kappa, first, second), np.zeros(len(shared), int))
            rates = first.mean(), second.mean()
            rows.append((*names, found.value, found.low, found.high, *rates, len(shared), found.note))
    return pl.DataFrame(rows, schema=tables.AGREEMENT.schema, orient="row")


def file_agreement(path: Path) -> pl.DataFrame:
    table = read_table(path, LAYOUT)
    repeated = pl.col("item_id").is_not_null() & ~pl.struct("item_id", "cohort").is_first_distinct()
    refuse_rows(table, path, repeated, "item_id", "An earlier row has the same item.")
    table = table.drop(LAYOUT.columns)
    # A column is a rater's if most of it reads as yes or no. The rest of it then has to.
    raters = [
        name
        for name in table.drop("_row").columns
        if table.select(as_yes_no(name).count() > pl.col(name).count() / 2).item()
    ]
    unused = [name for name in table.drop("_row").columns if name not in raters]
    warn_of_unused(table, unused, path, "A rater's column holds yes and no, or true and false.")
    if not 2 <= len(raters) <= MAX_RATERS:
        raise QforecastError(f"{path} has {len(raters)} column(s) of true and false. Give 2 to {MAX_RATERS} raters.")
    for rater in raters:
        table = yes_no(table, rater, path)
    return agreement_between(table.select(raters))


def instrument_agreement(labels: pl.DataFrame) -> pl.DataFrame:
    keys = ["cutoff", "question_set", "question_id"]
    wide = labels.sort("instrument", descending=True).pivot("instrument", index=keys, values="addressed")
    return agreement_between(wide.sort(keys).drop(keys))
