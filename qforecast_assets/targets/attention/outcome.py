"""Whether the field turned towards a question. It is counted from the abstracts, with no judge."""

from datetime import date

import polars as pl

from qforecast_assets.literature.corpus.whole_field import whole_field
from qforecast_assets.literature.nearness import NEIGHBOURS, measure_attention
from qforecast_assets.outcomes.labelling import Labelled
from qforecast_assets.outcomes.outcome import Outcome
from qforecast_assets.outcomes.verdicts import NoLabel
from qforecast_assets.study.cohort import Cohort
from qforecast_assets.study.folder import StudyFolder
from qforecast_assets.study.sealed import read_sealed
from qforecast_assets.study.storage import tables

NO_RADIUS = NoLabel("undefined", f"Fewer than {NEIGHBOURS} past papers share a term with it, so it has no radius.")


def label(study: StudyFolder, cohort: Cohort, through: date) -> Labelled:
    radii, weights = (read_sealed(study, table, cohort) for table in (tables.RADII, tables.STEM_WEIGHTS))
    counts = measure_attention(radii, weights, whole_field(study).between(cohort.cutoff, through))
    rows = counts.hstack(radii["radius", "near_before"])
    labels = rows.drop_nulls("rising").select(
        "question_id", addressed="rising", status=None, rationale=None, supporting_ids=None
    )
    missing = dict.fromkeys(rows.filter(pl.col("rising").is_null())["question_id"], NO_RADIUS)
    return Labelled(labels, missing, {tables.ATTENTION_COUNTS: rows})


OUTCOME = Outcome(
    asset="attention",
    job="count_attention",
    description="The later papers within each question's sealed radius, against what an unchanged share would give.",
    label=label,
    measure="near40-v1",
    off_because=lambda settings: None if settings.attention else "The settings do not say attention = true.",
    table=tables.ATTENTION_COUNTS,
)
