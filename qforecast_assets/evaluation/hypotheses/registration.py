"""Entering hypotheses in the ledger."""

from qforecast_assets.common.errors import QforecastError
from qforecast_assets.evaluation.hypotheses.hypothesis import Hypothesis
from qforecast_assets.study.cohort import CENSUS
from qforecast_assets.study.folder import StudyFolder
from qforecast_assets.study.ledger.entries import Registration
from qforecast_assets.study.ledger.instrument import Instrument
from qforecast_assets.study.storage import tables
from qforecast_assets.targets.target import Target, all_targets, target_named


def require_model(study: StudyFolder, hypothesis: Hypothesis, target: Target, model: str) -> None:
    if model in {*target.models.names, *study.settings.plugins.models} or model.startswith("outside:"):
        return
    others = [other.instrument(study.settings).kind for other in all_targets() if model in other.models.names]
    hint = f'It needs instrument = "{others[0]}".' if others else "An imported one is outside:NAME."
    raise QforecastError(f"{hypothesis.id}: no model of {target.name} is called {model!r}. {hint}")


def pinned(study: StudyFolder, hypothesis: Hypothesis) -> Hypothesis:
    """With its instruments spelt out, so that no later change of settings can pick its verdict."""
    ours = {kind: target.instrument(study.settings, kind) for target in all_targets() for kind in target.outcomes}
    instrument = ours.get(hypothesis.instrument) or Instrument(hypothesis.instrument)
    target = target_named(instrument.target)
    for model in filter(None, [hypothesis.model, hypothesis.versus]):
        require_model(study, hypothesis, target, model)
    if not instrument.is_judged:
        return hypothesis.model_copy(update={"instrument": instrument, "trained_on": instrument})
    if hypothesis.question_set == CENSUS and study.settings.attention:
        raise QforecastError(f'{hypothesis.id}: no judge labels the census. It needs instrument = "attention".')
    trained_on = hypothesis.trained_on or target.training_instrument(study.settings)
    return hypothesis.model_copy(update={"instrument": instrument, "trained_on": trained_on})


def register(study: StudyFolder, hypotheses: list[Hypothesis]) -> list[str]:
    """Appends those that are new or changed, and returns their ids."""
    with study.ledger.lock():
        in_force = {given["id"]: given for entry in study.ledger.entries(Registration) for given in entry.hypotheses}
        offered = [pinned(study, hypothesis).model_dump() for hypothesis in hypotheses]
        if changed := [given for given in offered if in_force.get(given["id"]) != given]:
            # Sealed or not: unsealed questions can be read too.
            parts = {*study.store.parts(tables.QUESTIONS), *study.ledger.frozen_parts()}
            seen = sorted(part.partition("/")[2].replace(",", "/") for part in parts if part.startswith("questions/"))
            study.ledger.append([Registration(hypotheses=changed, cohorts_with_questions=seen)])
    return [given["id"] for given in changed]
