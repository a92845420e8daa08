"""Reading a file of scores: `cohort, source, addressed` and one column per model."""

import logging
from pathlib import Path

import polars as pl

from qforecast_assets.common.errors import QforecastError
from qforecast_assets.common.reading.layout import Layout
from qforecast_assets.common.reading.reader import read_table, refuse_rows
from qforecast_assets.common.reading.values import probabilities, probability_columns, slug, warn_of_unused, yes_no

log = logging.getLogger("qforecast")
LAYOUT = Layout(
    {
        "cohort": ["cutoff", "cutoff_date", "cutoff_year"],
        "source": [],
        "addressed": ["label", "outcome"],
        "question_id": ["id", "qid", "item_id"],
        "question": ["question_text"],
        "subfield": [],
    },
    required=["cohort", "source", "addressed"],
    keep_others=True,
)


def read_scores(path: Path) -> pl.DataFrame:
    table = yes_no(read_table(path, LAYOUT), "addressed", path)
    for column in ("cohort", "source"):
        refuse_rows(table, path, pl.col(column).is_null(), column, "Every row needs one.")
    year = pl.col("cohort").str.replace(r"^([12])[ ,.]?(\d{3})([.,]0)?$", "${1}${2}")
    table = table.with_columns(year, slug(pl.col("source")))
    repeated = pl.col("question_id").is_not_null() & ~pl.struct("cohort", "question_id").is_first_distinct()
    refuse_rows(table, path, repeated, "question_id", "An earlier row of its cohort has the same id.")

    others = [name for name in table.columns if name not in [*LAYOUT.columns, "_row"]]
    models = probability_columns(table, others)
    advice = "A probability lies between 0 and 1, or is written as 73%."
    warn_of_unused(table, [name for name in others if name not in models], path, advice)
    if not models:
        raise QforecastError(f"{path} has no column of probabilities. Give one column per model.")
    for model in models:
        table = probabilities(table, model, path)
    if blank := table["addressed"].null_count():
        log.warning("%s: %s row(s) have no outcome, and are left out.", path, blank)
    return table.select("cohort", "source", "addressed", "question", *models)
