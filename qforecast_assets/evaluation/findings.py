"""What a study has found so far, as `run` last stored it."""

from dataclasses import dataclass

import polars as pl

from qforecast_assets.common.errors import QforecastError
from qforecast_assets.evaluation.caveats import describe_texts
from qforecast_assets.evaluation.verdict.stage import Verdict, study_verdicts
from qforecast_assets.exchange.withdrawing import describe_withdrawals
from qforecast_assets.study.folder import StudyFolder
from qforecast_assets.study.rules import MIN_OF_EACH_OUTCOME
from qforecast_assets.study.sealed import find_cohort, has_census, sealed_forecast
from qforecast_assets.study.storage import tables
from qforecast_assets.targets.attention.counting import FEWEST_MATCHES
from qforecast_assets.targets.attention.stage import query_seals
from qforecast_assets.targets.target import target_named
from qforecast_assets.targets.uptake.training.eligibility import TRAIN_ON_OWN_LABELS, needs_published_labels


@dataclass(frozen=True)
class Findings:
    metrics: pl.DataFrame
    uptake: pl.DataFrame
    agreement: pl.DataFrame
    # On the registered hypotheses.
    verdicts: pl.DataFrame
    # The verdict on each outcome's forecast, and on each model that the user brought.
    trust: list[Verdict]
    # What a reader of these figures should know: withdrawals, undated texts, and cohorts without a forecast.
    notes: list[str]
    has_census: bool


def study_findings(study: StudyFolder) -> Findings:
    notes = [*describe_texts(study), *describe_withdrawals(study)]
    untrained = {seal.cohort for seal in study.ledger.seals() if seal.model is None and not seal.origin}
    if cohorts := [str(cohort) for cohort in sorted(untrained) if not study.ledger.is_withdrawn(cohort)]:
        notes.append(
            f"Sealed without a forecast, as fewer than {MIN_OF_EACH_OUTCOME} questions of one outcome had closed "
            f"by then: {', '.join(cohorts)}."
        )
    unmatched = [s.cohort for s in query_seals(study) if s.model is None and not s.origin]
    if listed := ", ".join(map(str, unmatched)):
        notes.append(
            f"Sealed without an attention forecast, which needs a query that {FEWEST_MATCHES} papers match: {listed}."
        )
    if needs_published_labels(study) and study.settings.own_sets:
        notes.append(f"Uptake has no forecast without the published training set. {TRAIN_ON_OWN_LABELS}")
    stored = (study.store.read_all(t) for t in (tables.METRICS, tables.UPTAKE, tables.AGREEMENT, tables.VERDICTS))
    metrics, uptake, agreement, verdicts = stored
    return Findings(metrics, uptake, agreement, verdicts, study_verdicts(study), notes, has_census(study))


def forecast_table(study: StudyFolder, name: str | None, outcome: str) -> pl.DataFrame:
    """A sealed cohort's questions with a column for each model, likeliest first."""
    target = target_named(outcome)
    cohort = find_cohort(study, name, study.ledger.seals(target=outcome), target.main_set)
    seals = target.forecasts(study, cohort)
    if not seals:
        raise QforecastError(f"{cohort} was sealed without a forecast. `qforecast status` lists the others.")
    headline = target.headline({str(seal.model) for seal in seals})
    return sealed_forecast(study, cohort, seals).sort(headline, descending=True, maintain_order=True)
