"""Reading back what the ledger has frozen."""

from collections.abc import Sequence

import polars as pl

from qforecast_assets.common.errors import QforecastError
from qforecast_assets.study.cohort import CENSUS, GENERATED, THEMES, Cohort
from qforecast_assets.study.folder import StudyFolder
from qforecast_assets.study.instruments import training_instrument
from qforecast_assets.study.ledger.entries import Seal
from qforecast_assets.study.ledger.instrument import ATTENTION, Instrument
from qforecast_assets.study.storage import tables
from qforecast_assets.study.storage.store import Key, Parts, digest_frame, part_name, table_of


def digests_of(study: StudyFolder, parts: Parts) -> dict[str, str]:
    """A part that the ledger already names must still be what it was."""

    def digest(table: tables.Table, key: Key) -> str:
        if not study.store.is_frozen(table, key):
            return digest_frame(study.store.read(table, key))
        study.store.read_frozen(part_name(table, key))
        return study.ledger.frozen_parts()[part_name(table, key)]

    return {part_name(table, key): digest(table, key) for table, key in parts}


def current_seals(
    study: StudyFolder, cohort: Cohort, trained_on: str | None = None, current: Instrument | None = None
) -> list[Seal]:
    """Outside forecasts, and ours under one training instrument: the `current` one, or else the latest used.

    A prospective forecast is never displaced by one refitted later, as happens when its judge retires.
    """
    current = current or training_instrument(study.settings)
    forecasts = [seal for seal in study.ledger.seals(target=current.target) if seal.model]
    ours = [seal for seal in forecasts if not seal.trained_on.is_outside]
    prospective = [seal for seal in ours if seal.cohort == cohort and seal.standing == "prospective"]
    used = [seal.trained_on for seal in prospective or ours]
    chosen = trained_on or (current if current in used or not used else used[-1])
    seals = [s for s in forecasts if s.cohort == cohort and (s.trained_on == chosen or s.trained_on.is_outside)]
    return [seal for seal in seals if not study.ledger.is_withdrawn(cohort, seal.model)]


def training_questions(study: StudyFolder, seals: Sequence[Seal]) -> pl.Series:
    """The texts that these forecasts were trained on. A seal adopted from a bundle names none."""
    parts = {part for seal in seals for part in seal.digests if table_of(part) in tables.TRAINING}
    texts = (
        study.store.query(table_of(part), [part], "SELECT question FROM stored WHERE question IS NOT NULL")
        for part in sorted(parts)
    )
    return pl.concat([tables.QUESTIONS.empty()[["question"]], *texts])["question"]


def has_census(study: StudyFolder) -> bool:
    cohorts = {seal.cohort for seal in study.ledger.seals(target=ATTENTION) if seal.question_set == CENSUS}
    return not all(map(study.ledger.is_withdrawn, cohorts))


def read_sealed(study: StudyFolder, table: tables.Table, cohort: Cohort, *key: object) -> pl.DataFrame:
    return study.store.read_frozen(part_name(table, (*cohort.key, *key)))


def sealed_forecast(study: StudyFolder, cohort: Cohort, seals: Sequence[Seal]) -> pl.DataFrame:
    """The cohort's questions with one column per model, all checked against their digests."""
    table = read_sealed(study, tables.QUESTIONS, cohort)
    table = table.select("question_id", "subfield", "source", "question", cohort=pl.lit(str(cohort.cutoff)))
    for seal in seals:
        forecast = read_sealed(study, tables.PREDICTIONS, cohort, seal.trained_on, seal.model)
        named = forecast.select("question_id", pl.col("probability").alias(str(seal.model)))
        table = table.join(named, on="question_id", how="left", maintain_order="left")
    return table


def read_cohort(study: StudyFolder, cohort: Cohort) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Its questions, and the evidence from their source papers. Titles shown to a model are not sources."""
    questions, evidence = (study.store.read(table, cohort.key) for table in (tables.QUESTIONS, tables.EVIDENCE))
    direct = questions.filter(source="direct_llm")["question_id"].implode()
    return questions, evidence.filter(~pl.col("question_id").is_in(direct))


def timestamp_state(study: StudyFolder, cohort: Cohort) -> str:
    stamped = study.ledger.stamped_entries()
    covered = [any(seal is entry for entry in stamped) for seal in study.ledger.all_seals(cohort)]
    if not covered:
        return ""
    return "yes" if all(covered) else f"none for {covered.count(False)} of {len(covered)} seals"


def find_cohort(study: StudyFolder, name: str | None, seals: Sequence[Seal], preferred: str = GENERATED) -> Cohort:
    """Among the cohorts of these seals. A bare cutoff or year means its preferred set, and no name the latest."""
    in_force = {seal.cohort for seal in seals if not study.ledger.is_withdrawn(seal.cohort)}
    sealed = sorted(in_force, key=lambda c: (c.cutoff, c.question_set == preferred, c.question_set != THEMES, c))
    matches = [c for c in sealed if name in (None, str(c.cutoff.year), str(c.cutoff), "/".join(c.key))]
    if not matches:
        raise QforecastError(f"No such cohort is sealed. The sealed ones are: {', '.join(map(str, sealed)) or 'none'}.")
    return matches[-1]
