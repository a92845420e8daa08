"""The census of open questions, and the sealed forecast of which questions will rise."""

from functools import partial

import polars as pl

from qforecast_assets.orchestration.admission import admit_cutoffs
from qforecast_assets.orchestration.agenda import FORECAST_ATTENTION
from qforecast_assets.orchestration.assets.by_cutoff import Request, cutoff_asset
from qforecast_assets.orchestration.assets.headlines import forecast_in_words
from qforecast_assets.orchestration.assets.metadata import Metadata, describe
from qforecast_assets.orchestration.assets.state import not_done
from qforecast_assets.study.cohort import CENSUS, Cohort
from qforecast_assets.study.sealed import read_sealed
from qforecast_assets.study.settings import GROWTH
from qforecast_assets.study.storage import tables
from qforecast_assets.targets.attention.stage import open_pipeline, record_census, seal_attention

attention_asset = partial(cutoff_asset, job=FORECAST_ATTENTION, group="attention")


@attention_asset(tables.QUESTIONS, ["papers"])
def census(request: Request) -> Metadata:
    """Every distinct open question that the past window's abstracts state, with the sentences that state it."""
    study, cohort = request.study, Cohort(request.cutoff, CENSUS)
    admit_cutoffs(study, [cohort.cutoff])
    if cohort not in study.attention_cohorts(cohort.cutoff):
        return not_done("the settings ask for no census at this cutoff") | describe()
    record_census(study, open_pipeline(study, cohort.cutoff), cohort)
    return describe(study.store.read(tables.QUESTIONS, cohort.key))


@attention_asset(tables.PREDICTIONS, ["census", "seal", "imports"])
def attention_forecast(request: Request) -> Metadata:
    """Each question's radius and probability of rising, sealed with the term weights and the training rows."""
    study, cutoff = request.study, request.cutoff
    admit_cutoffs(study, [cutoff])
    seal_attention(study, cutoff)
    seals = [seal for seal in study.ledger.attention_seals() if (seal.cutoff, seal.model) == (cutoff, GROWTH)]
    frames = [read_sealed(study, tables.PREDICTIONS, seal.cohort, seal.trained_on, GROWTH) for seal in seals]
    if not frames:
        is_sealed = any(seal.cutoff == cutoff for seal in study.ledger.attention_seals())
        why = "there were too few earlier years or similar papers" if is_sealed else "no question set asks for one yet"
        return not_done(f"no forecast, as {why}") | describe()
    rows = pl.concat(frames)
    return forecast_in_words(study, rows, "rise") | {"dagster/row_count": len(rows)}
