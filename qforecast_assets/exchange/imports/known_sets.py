"""Matching a second file to a set that was imported before."""

from collections.abc import Sequence
from pathlib import Path

import polars as pl

from qforecast_assets.common.errors import QforecastError
from qforecast_assets.common.reading.paper_ids import paper_ids
from qforecast_assets.common.reading.reader import refuse_rows
from qforecast_assets.common.reading.values import slug
from qforecast_assets.common.text.sameness import question_key
from qforecast_assets.study.cohort import Cohort


def of_known_set(table: pl.DataFrame, known: Sequence[pl.DataFrame], path: Path) -> pl.DataFrame:
    """Rows of labels or probabilities for questions that were imported before."""
    if not known:
        raise QforecastError(f"{path} has no column `question`. To add it to an imported set, give that set's --name.")
    stored = pl.concat(known)["cutoff", "question_id"]
    keys = ["question_id", "cutoff"] if table["cutoff"].count() else ["question_id"]
    matched = table.join(stored.with_columns(_cutoff="cutoff").select(*keys, "_cutoff"), on=keys, how="left")
    refuse_rows(matched, path, pl.col("_cutoff").is_null(), "question_id", "The set has no such question.")
    refuse_rows(matched, path, pl.col("_row").is_duplicated(), "question_id", "Several cutoffs have it. Give --cutoff.")
    matched = matched.with_columns(cutoff="_cutoff", source=slug(pl.col("source"))).drop("_cutoff")
    if not matched["question"].count():
        matched = matched.with_columns(subfield=pl.lit(None, pl.String))
    absent = stored.join(matched, on="cutoff", how="semi").join(matched, on=["cutoff", "question_id"], how="anti")
    if len(absent):
        raise QforecastError(f"{path} has no row for {absent['question_id'][0]}. It must cover its whole cohort.")
    return matched


def require_same_questions(
    cohort: Cohort, rows: pl.DataFrame, evidence: pl.DataFrame, stored: pl.DataFrame, sources: pl.DataFrame
) -> None:
    """Whatever a file says about a known set's questions must be what the study has."""
    both = rows.join(stored, on="question_id", how="full", suffix="_stored", coalesce=True)
    differs = {
        "questions": pl.col("_row").is_null()
        | pl.col("question_stored").is_null()
        | (question_key(pl.col("question")) != question_key(pl.col("question_stored"))),
        "subfields": pl.col("subfield") != pl.col("subfield_stored"),
        "queries": pl.col("query").is_not_null() & pl.col("query").ne_missing(pl.col("query_stored")),
        "sources": pl.col("source") != pl.col("source_stored"),
    }
    known = sources.with_columns(paper_ids(sources["paper_id"]))
    found = {name: both.filter(condition) for name, condition in differs.items()}
    found["source papers"] = evidence.join(known, on=["question_id", "paper_id"], how="anti")
    for name, different in found.items():
        if len(different):
            raise QforecastError(
                f"The study already has other {name} as {cohort} (see {different['question_id'].min()!s}). "
                "Give these another --name."
            )
