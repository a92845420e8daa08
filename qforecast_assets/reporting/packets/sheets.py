"""The raters' sheets, each read back as an instrument."""

from collections.abc import Iterable
from pathlib import Path

import polars as pl

from qforecast_assets.common.errors import QforecastError
from qforecast_assets.common.reading.layout import Layout
from qforecast_assets.common.reading.reader import read_table, refuse_rows
from qforecast_assets.common.reading.values import yes_no
from qforecast_assets.common.spreadsheets import as_csv
from qforecast_assets.study.cohort import Cohort
from qforecast_assets.study.folder import StudyFolder
from qforecast_assets.study.instruments import HUMAN, given_instrument
from qforecast_assets.study.rounds import read_round, record_round
from qforecast_assets.study.storage import tables

SHEET = Layout({"item_id": ["item"], "addressed": [], "notes": []}, required=["item_id", "addressed"])


def blank_sheet(items: Iterable[str]) -> str:
    return as_csv(list(SHEET.columns), [{"item_id": item, "addressed": None, "notes": None} for item in items])


def read_sheet(study: StudyFolder, path: Path, rater: str) -> tuple[int, int]:
    """Returns how many items were answered, and how many left blank.

    A later sheet replaces the rater's earlier answers to the items that it lists, with a blank too.
    """
    instrument = given_instrument(study, rater, HUMAN)
    sheet = yes_no(read_table(path, SHEET), "addressed", path).with_columns(
        pl.col("item_id").str.normalize("NFKC").str.to_lowercase()
    )
    key = study.store.read_all(tables.PACKET_ITEMS)
    rows = sheet.join(key, on="item_id", how="left", maintain_order="left")
    refuse_rows(rows, path, pl.col("question_id").is_null(), "item_id", "No packet of this study has that item.")
    refuse_rows(rows, path, ~pl.col("item_id").is_first_distinct(), "item_id", "An earlier row has the same item.")
    if not rows["addressed"].count():
        raise QforecastError(
            f"{path} has no answers yet. Write yes or no under `addressed`. `withdraw rater` takes all of them back."
        )
    # The page puts an apostrophe before a note that a spreadsheet would run.
    notes = pl.col("notes").str.replace(r"^'\s*([-=+@＝＋－＠])", "${1}")
    rows = rows.with_columns(rationale=notes, status="item_id", supporting_ids=pl.lit([], pl.List(pl.String)))
    with study.store.transaction():
        for (cutoff, name), part in rows.sort("cutoff").group_by("cutoff", "question_set", maintain_order=True):
            if not study.ledger.is_withdrawn(cohort := Cohort(cutoff, name)):
                record_answers(study, cohort, instrument, part)
    return rows["addressed"].count(), rows["addressed"].null_count()


def record_answers(study: StudyFolder, cohort: Cohort, instrument: str, rows: pl.DataFrame) -> None:
    columns = ["question_id", "addressed", "status", "rationale", "supporting_ids"]
    earlier = study.ledger.labellings().get((cohort, instrument))
    before = (read_round(study, earlier) if earlier else tables.LABELS.empty())[columns]
    # `status` is the item that was answered. A blank in another packet does not take that answer back.
    listed = pl.col("question_id").is_in(rows["question_id"].implode())
    kept = before.filter(~(listed & pl.col("status").is_in(rows["item_id"].implode()).fill_null(True)))
    labels = pl.concat([kept, rows.drop_nulls("addressed")[columns]])
    labels = labels.unique("question_id", keep="last").sort("question_id")
    if not labels.drop("status").equals(before.drop("status")):
        record_round(
            study, cohort, instrument, labels,
            window_end=study.window_end(cohort.cutoff), observed_through=rows["observed_through"][0],
            unlabelled=0, complete=True, imported=True,
        )  # fmt: skip
