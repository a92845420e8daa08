"""What `evaluate` reports, for a chosen part of a study or a file."""

import logging
from collections.abc import Collection, Sequence

import polars as pl

from qforecast_assets.common.errors import QforecastError
from qforecast_assets.evaluation.metrics.results import Results
from qforecast_assets.evaluation.metrics.skill import names_cohort, skill, skill_by
from qforecast_assets.evaluation.metrics.stage import study_results
from qforecast_assets.exchange.withdrawing import describe_withdrawals
from qforecast_assets.study.folder import StudyFolder
from qforecast_assets.study.instruments import find_instrument
from qforecast_assets.study.ledger.instrument import Instrument
from qforecast_assets.targets.target import all_outcomes, target_named

log = logging.getLogger("qforecast")


def require_cohorts(wanted: Sequence[str], matched: set[str], known: Sequence[str]) -> None:
    if unknown := [name for name in wanted if name not in matched]:
        raise QforecastError(f"No scored cohort is called {unknown[0]!r}. There are: {', '.join(known)}.")


def evaluate_table(table: pl.DataFrame, cohorts: Sequence[str], by: str | None, versus: str | None) -> pl.DataFrame:
    known = table["cohort"].unique().sort().to_list()
    pairs = [(wanted, name) for wanted in cohorts for name in known if names_cohort(wanted, name)]
    require_cohorts(cohorts, {wanted for wanted, _ in pairs}, known)
    if cohorts:
        table = table.filter(pl.col("cohort").is_in([name for _, name in pairs]))
    if by and by not in ("source", "cohort"):
        raise QforecastError(f"A file of scores cannot be split by {by}. Use source or cohort.")
    return skill_by(table, by, versus) if by else skill(table, versus)


def meant_instrument(wanted: str, known: Collection[str]) -> str:
    """A superseded one is meant only if no other fits the name."""
    superseded = {measure for outcome in all_outcomes().values() for measure in outcome.superseded}
    current = [name for name in known if Instrument(name).maker not in superseded]
    fits_current = any(wanted.lower() in name.lower() for name in current)
    return find_instrument(wanted, sorted(current if fits_current else known))


def select_results(
    study: StudyFolder,
    cohorts: Sequence[str],
    outcome: str | None,
    instrument: str | None,
    trained_on: str | None = None,
    with_unforecast: bool = False,
) -> list[Results]:
    if trained_on:
        trained_on = meant_instrument(trained_on, {seal.trained_on for seal in study.ledger.all_seals()})
    for line in describe_withdrawals(study):
        log.warning(line)
    found = study_results(study, trained_on, with_unforecast)
    if outcome:
        target = target_named(outcome)
        found = [results for results in found if results.target is target]
    if not found:
        forecast = f"forecast of {outcome}" if outcome else "forecast"
        raise QforecastError(f"No {forecast} has labels yet. `qforecast status` says what each cutoff waits for.")
    if instrument:
        instrument = meant_instrument(instrument, {results.instrument for results in found})
        found = [results for results in found if results.instrument == instrument]
    return at_cohorts(found, cohorts) if cohorts else found


def at_cohorts(found: Sequence[Results], cohorts: Sequence[str]) -> list[Results]:
    chosen, matched = [], set()
    for results in found:
        pairs = [
            (wanted, str(entry.cutoff))
            for wanted in cohorts
            for entry in results.labellings
            if wanted in (entry.question_set, "/".join(entry.cohort.key)) or names_cohort(wanted, str(entry.cutoff))
        ]
        matched |= {wanted for wanted, _ in pairs}
        chosen += [results.only([cutoff for _, cutoff in pairs])] if pairs else []
    require_cohorts(cohorts, matched, sorted({str(entry.cohort) for r in found for entry in r.labellings}))
    return chosen


def comparable(found: Sequence[Results], versus: str | None) -> list[Results]:
    """Those that the model `versus` forecast, at the cutoffs where it did."""
    if versus is None:
        return list(found)
    forecast = [r.only([str(seal.cutoff) for seal in r.seals if seal.model == versus]) for r in found]
    if chosen := [results for results in forecast if results.labellings]:
        return chosen
    models = dict.fromkeys(model for results in found for model in results.models)
    raise QforecastError(f"There is no model {versus!r} to compare with. Choose from {', '.join(models)}.")
