"""Whether the field turned towards a question. It is counted from the abstracts, with no judge."""

from datetime import date

import polars as pl

from qforecast_assets.literature.corpus.whole_field import whole_field
from qforecast_assets.outcomes.labelling import Labelled
from qforecast_assets.outcomes.outcome import Outcome
from qforecast_assets.outcomes.verdicts import NoLabel
from qforecast_assets.study.cohort import Cohort
from qforecast_assets.study.folder import StudyFolder
from qforecast_assets.study.sealed import read_sealed
from qforecast_assets.study.storage import tables
from qforecast_assets.targets.attention.counting import MEASURE
from qforecast_assets.targets.attention.coverage.changes import Coverage
from qforecast_assets.targets.attention.coverage.stage import records_without_abstracts
from qforecast_assets.targets.attention.near40 import NEAR40, count_near
from qforecast_assets.targets.attention.stage import query_seals
from qforecast_assets.targets.attention.window import PastWindow

NO_RADIUS = "Fewer than 40 past papers share a term with it, so it has no radius."
NO_PAPERS = "The outcome window holds no paper."


def label(study: StudyFolder, cohort: Cohort, through: date) -> Labelled:
    rows, changes = (read_sealed(study, table, cohort) for table in (tables.QUERIES, tables.COVERAGE))
    # A bundle's past window may differ from this study's.
    years = query_seals(study, cohort)[0].settings["past_years"]
    window = PastWindow(whole_field(study), cohort.cutoff, years, Coverage(changes))
    rows, coverage = window.outcome(rows, through, records_without_abstracts(study))
    return as_labels(rows, {tables.COUNTED_COVERAGE: coverage.rows})


def label_near40(study: StudyFolder, cohort: Cohort, through: date) -> Labelled:
    radii, weights = (read_sealed(study, table, cohort) for table in (tables.RADII, tables.STEM_WEIGHTS))
    rows = count_near(radii, weights, whole_field(study).between(cohort.cutoff, through).with_abstracts())
    return as_labels(rows.with_columns(withheld=pl.when(pl.col("radius").is_null()).then(pl.lit(NO_RADIUS))), {})


def as_labels(rows: pl.DataFrame, details: dict[tables.Table, pl.DataFrame]) -> Labelled:
    labels = rows.drop_nulls("rising").select(
        "question_id", addressed="rising", status=None, rationale=None, supporting_ids=None
    )
    causes = rows.filter(pl.col("rising").is_null())["question_id", "withheld"]
    missing = {name: NoLabel("undefined", cause or NO_PAPERS) for name, cause in causes.rows()}
    return Labelled(labels, missing, {tables.ATTENTION_COUNTS: rows, **details})


OUTCOME = Outcome(
    asset="attention",
    job="count_attention",
    description="The share of later papers that match each sealed query, against its share before the cutoff.",
    label=label,
    measure=MEASURE,
    superseded={NEAR40: label_near40},
    off_because=lambda settings: None if settings.attention else "The settings do not say attention = true.",
    table=tables.ATTENTION_COUNTS,
)
