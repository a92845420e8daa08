"""Loading a study's sealed attention forecasts and counts, to be scored."""

from functools import partial

import polars as pl

from qforecast_assets.evaluation.caveats import describe_standing
from qforecast_assets.evaluation.metrics.results import Results, with_repeats_marked
from qforecast_assets.evaluation.metrics.skill import IN_INTERVAL, RELATED, SEEN_RATIO, is_control
from qforecast_assets.literature.corpus.survey import made_in_a_hole
from qforecast_assets.study.cohort import CENSUS
from qforecast_assets.study.folder import StudyFolder
from qforecast_assets.study.ledger.entries import Labelling, is_attention
from qforecast_assets.study.rounds import read_round
from qforecast_assets.study.sealed import attention_forecasts, read_sealed, sealed_forecast
from qforecast_assets.study.settings import GROWTH
from qforecast_assets.study.storage import tables
from qforecast_assets.study.storage.store import part_name
from qforecast_assets.targets.attention.groups import related_groups


def with_groups(table: pl.DataFrame, weights: pl.DataFrame) -> pl.DataFrame:
    """Takes rows with `terms`, and gives each the group of questions that it is resampled with."""
    groups = related_groups(table, weights).rename({"group": RELATED})
    return table.join(groups, on="question_id", maintain_order="left").drop("terms")


def counted_forecast(study: StudyFolder, entry: Labelling) -> pl.DataFrame:
    """The questions that have a ratio, less any controls. `addressed` stands for rising."""
    cohort, store = entry.cohort, study.store
    training = [part_name(tables.ATTENTION_TRAINING, cohort.key)] * store.has(tables.ATTENTION_TRAINING, cohort.key)
    table = with_repeats_marked(
        sealed_forecast(study, cohort, attention_forecasts(study, cohort)).filter(~is_control()),
        store.query(tables.ATTENTION_TRAINING, training, "SELECT question FROM stored")["question"],
    )
    seen = read_round(study, entry, tables.ATTENTION_COUNTS).drop_nulls("rising")
    parts = [
        store.read(tables.RADII, cohort.key)["question_id", "terms"],
        seen.select("question_id", addressed="rising"),
    ]
    if GROWTH in table.columns:
        bounds = read_sealed(study, tables.PREDICTIONS, cohort, entry.instrument, GROWTH).drop("ratio")
        inside = pl.col("ratio").is_between("ratio_low", "ratio_high").alias(IN_INTERVAL)
        parts.append(
            seen.join(bounds, on="question_id").select("question_id", pl.col("ratio").alias(SEEN_RATIO), inside)
        )
    for part in parts:
        table = table.join(part, on="question_id", maintain_order="left")
    return table


def attention_results(study: StudyFolder) -> list[Results]:
    """The census comes first."""
    grouped: dict[tuple[str, str], list[Labelling]] = {}
    for (cohort, instrument), entry in sorted(study.ledger.labellings().items()):
        usable = is_attention(instrument) and entry.labelled and not made_in_a_hole(study, entry)
        if usable and attention_forecasts(study, cohort):
            grouped.setdefault((instrument, cohort.question_set), []).append(entry)
    found = []
    for (instrument, question_set), entries in grouped.items():
        table = pl.concat((counted_forecast(study, entry) for entry in entries), how="diagonal")
        weights = study.store.read_parts(
            tables.STEM_WEIGHTS, [part_name(tables.STEM_WEIGHTS, e.cohort.key) for e in entries]
        )
        seals = [seal for entry in entries for seal in attention_forecasts(study, entry.cohort)]
        describe = partial(describe_standing, study)
        found.append(Results(describe, instrument, question_set, with_groups(table, weights), entries, seals))
    return sorted(found, key=lambda results: (results.question_set != CENSUS, results.question_set))
