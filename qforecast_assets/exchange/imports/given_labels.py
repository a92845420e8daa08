"""Labels that come with a file. They are final, and carry their own window end (rule 2)."""

from pathlib import Path

import polars as pl

from qforecast_assets.common.dates import today
from qforecast_assets.common.errors import QforecastError
from qforecast_assets.common.reading.reader import refuse_rows
from qforecast_assets.common.reading.values import yes_no
from qforecast_assets.exchange.imports.question_file import listed_ids, with_days
from qforecast_assets.study.cohort import Cohort
from qforecast_assets.study.folder import StudyFolder
from qforecast_assets.study.instruments import given_instrument
from qforecast_assets.study.rounds import read_round, record_round
from qforecast_assets.study.rules import MAX_UNLABELLABLE, embargo


def with_labels(table: pl.DataFrame, path: Path, horizon_years: int) -> pl.DataFrame:
    table = with_days(yes_no(table, "addressed", path), "window_end", path)
    assumed = pl.col("cutoff").dt.offset_by(f"{horizon_years}y")
    table = table.with_columns(pl.col("window_end").fill_null(assumed).max().over("cutoff"))
    blank, labelled = pl.col("addressed").is_null(), pl.col("addressed").is_not_null().any().over("cutoff")
    too_many = labelled & blank & (blank.mean().over("cutoff") > MAX_UNLABELLABLE)
    refuse_rows(
        table, path, too_many, "addressed", "Over 5% of its cohort is. Import unlabelled questions as their own set."
    )
    early = labelled & (pl.col("window_end") <= pl.col("cutoff"))
    refuse_rows(table, path, early, "window_end", "It must come after the cutoff.")
    remedy = "Imported labels must be final. If their window is shorter, give window_end or --horizon-years."
    refuse_rows(table, path, labelled & (pl.col("window_end") > today()), "window_end", remedy)
    return table


def instrument_of(study: StudyFolder, table: pl.DataFrame, path: Path, given: str | None) -> str | None:
    if table["addressed"].count() == 0:
        if given:
            raise QforecastError(f"{path} has no labels for --instrument {given}. Put them in a column `addressed`.")
        return None
    judges = table["judge_model"].drop_nulls().unique().to_list()
    if not given and len(judges) != 1:
        raise QforecastError(f"{path} has labels. Say who made them with --instrument NAME.")
    return given_instrument(study, given or judges[0])


def labels_are_new(study: StudyFolder, cohort: Cohort, rows: pl.DataFrame, instrument: str) -> bool:
    """False if the study has these very labels. Refuses others under the same name, and any during an embargo."""
    earlier = study.ledger.labellings().get((cohort, instrument))
    if earlier is None:
        seals = study.ledger.seals(cohort)
        if seals and seals[0].window_end > today() and (reason := embargo(study, cohort)):
            raise QforecastError(f"{cohort} is {reason}, so it cannot take labels.")
        return True
    columns = ["question_id", "addressed", "window_end"]
    if not read_round(study, earlier)[columns].equals(rows.drop_nulls("addressed")[columns]):
        raise QforecastError(f"{cohort} already has other {instrument} labels. Give these another --instrument.")
    return False


def record_given_labels(study: StudyFolder, cohort: Cohort, rows: pl.DataFrame, instrument: str) -> None:
    labels = rows.drop_nulls("addressed").with_columns(listed_ids(pl.col("supporting_ids")), status="answer_status")
    record_round(
        study,
        cohort,
        instrument,
        labels,
        window_end=rows["window_end"][0],
        observed_through=rows["window_end"][0],
        unlabelled=len(rows) - len(labels),
        complete=True,
        imported=True,
    )
