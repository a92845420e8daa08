"""The raters' sheets, each read back as an instrument. No answer or note is lost."""

import logging
from collections.abc import Iterable
from pathlib import Path

import polars as pl

from qforecast_assets.common.errors import QforecastError
from qforecast_assets.common.reading.layout import Layout
from qforecast_assets.common.reading.reader import read_table, refuse_rows
from qforecast_assets.common.reading.values import as_yes_no
from qforecast_assets.common.spreadsheets import as_csv
from qforecast_assets.study.cohort import Cohort
from qforecast_assets.study.folder import StudyFolder
from qforecast_assets.study.instruments import HUMAN, given_instrument
from qforecast_assets.study.rounds import read_round, record_round
from qforecast_assets.study.storage import tables

log = logging.getLogger("qforecast")

SHEET = Layout(
    {"item_id": ["item"], "addressed": [], "notes": ["note", "comments", "comment"]},
    required=["item_id", "addressed"],
    keep_others=True,
)
YES, NO, UNSURE = "yes", "no", "unsure"
CANNOT_TELL = r"(?i)^(unsure|can(['’]?t|not) tell|\?)\.?$"


def blank_sheet(items: Iterable[str]) -> str:
    return as_csv(list(SHEET.columns), [{"item_id": item, "addressed": None, "notes": None} for item in items])


def read_sheet(study: StudyFolder, path: Path, rater: str) -> tuple[int, int]:
    """Returns how many items were answered yes or no, and how many were not."""
    instrument = given_instrument(study, rater, HUMAN)
    rows = sheet_rows(path).join(study.store.read_all(tables.PACKET_ITEMS), "item_id", "left", maintain_order="left")
    refuse_rows(rows, path, pl.col("question_id").is_null(), "item_id", "No packet of this study has that item.")
    refuse_rows(rows, path, ~pl.col("item_id").is_first_distinct(), "item_id", "An earlier row has the same item.")
    filled = rows.filter(pl.any_horizontal(pl.col("answer", "note").is_not_null()))
    if filled.is_empty():
        raise QforecastError(
            f"{path} has no answers yet. Write yes or no under `addressed`. `withdraw rater` takes all of them back."
        )
    with study.store.transaction():
        number = len(study.store.parts(tables.RATER_SHEETS)) + 1
        study.store.write(tables.RATER_SHEETS, [number], filled, instrument=instrument, sheet=number, file=path.name)
        for (cutoff, name), part in rows.sort("cutoff").group_by("cutoff", "question_set", maintain_order=True):
            if study.ledger.is_withdrawn(cohort := Cohort(cutoff, name)):
                log.warning("%s is withdrawn, so its rows are only kept in `rater_sheets`.", cohort)
            else:
                record_answers(study, cohort, instrument, part)
    answered = int(rows["answer"].is_in([YES, NO]).sum())
    return answered, len(rows) - answered


def sheet_rows(path: Path) -> pl.DataFrame:
    """Each row's `answer` and `note`. What a rater wrote in a column of their own is a note too."""
    sheet, cell = read_table(path, SHEET), pl.col("addressed")
    answer = pl.coalesce(
        as_yes_no("addressed").replace_strict({True: YES, False: NO}, default=None),
        pl.when(cell.str.contains(CANNOT_TELL)).then(pl.lit(UNSURE)),
    )
    refuse_rows(sheet, path, cell.is_not_null() & answer.is_null(), "addressed", "Write yes, no or unsure.")
    others = [column.name for column in sheet.drop("_row", *SHEET.columns) if column.count()]
    if others:
        log.warning("The cells under %s are kept as notes.", ", ".join(others))
    # The page puts an apostrophe before a note that a spreadsheet would run.
    notes = pl.col("notes").str.replace(r"^'\s*([-=+@＝＋－＠])", "${1}")
    remarks = [pl.lit(f"{name}: ") + pl.nth(sheet.get_column_index(name)) for name in others]
    return sheet.select(
        "_row",
        pl.col("item_id").str.normalize("NFKC").str.to_lowercase(),
        answer=answer,
        note=pl.concat_str(notes, *remarks, separator="; ", ignore_nulls=True).replace("", None),
    )


def record_answers(study: StudyFolder, cohort: Cohort, instrument: str, rows: pl.DataFrame) -> None:
    """An answer replaces the rater's earlier answer, and a note their earlier note. An empty cell replaces nothing."""
    columns = ["question_id", "addressed", "status", "rationale", "supporting_ids"]
    earlier = study.ledger.labellings().get((cohort, instrument))
    before = (read_round(study, earlier) if earlier else tables.LABELS.empty())[columns]
    was = pl.col("addressed").replace_strict({True: YES, False: NO}, return_dtype=pl.String)
    both = rows.join(before.with_columns(was=was), "question_id", "left", maintain_order="left")
    report_changes(both)
    stands = pl.coalesce("answer", "was")
    listed = both.select(
        "question_id",
        addressed=pl.when(stands != UNSURE).then(stands == YES),
        # The item that was answered.
        status=pl.when(pl.col("answer").is_null()).then("status").otherwise("item_id"),
        rationale=pl.coalesce("note", "rationale"),
        supporting_ids=pl.lit([], pl.List(pl.String)),
    )
    # Two packets may hold one question, and a sheet may list both. The row with an answer stands.
    listed = listed.sort(both["answer"].is_not_null(), maintain_order=True)
    labels = pl.concat([before, listed]).unique("question_id", keep="last").drop_nulls("addressed").sort("question_id")
    if not labels.drop("status").equals(before.drop("status")):
        record_round(
            study, cohort, instrument, labels,
            window_end=study.window_end(cohort.cutoff), observed_through=rows["observed_through"][0],
            unlabelled=0, complete=True, imported=True,
        )  # fmt: skip


def report_changes(rows: pl.DataFrame) -> None:
    """The sheet may be an older one, or another person's."""
    changes = rows.filter(pl.col("answer") != pl.col("was")).select(
        pl.format("{} from {} to {}", "item_id", "was", "answer")
    )
    if len(changes):
        log.warning("This changes %d earlier answer(s): %s.", len(changes), ", ".join(changes.to_series()))
    if len(notes := rows.filter(pl.col("note") != pl.col("rationale"))):
        log.warning("This replaces %d earlier note(s). `rater_sheets` has every note that was read.", len(notes))
    if len(blank := rows.filter(pl.col("answer").is_null(), pl.col("was").is_not_null())):
        log.warning("%d blank row(s) leave an earlier answer as it is. Write `unsure` to take one back.", len(blank))
