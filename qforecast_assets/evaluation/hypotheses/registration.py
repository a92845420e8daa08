"""Entering hypotheses in the ledger."""

from qforecast_assets.common.errors import QforecastError
from qforecast_assets.evaluation.hypotheses.hypothesis import Hypothesis
from qforecast_assets.study.cohort import CENSUS
from qforecast_assets.study.folder import StudyFolder
from qforecast_assets.study.instruments import OUTSIDE, own_instrument, training_instrument
from qforecast_assets.study.ledger.entries import Registration, is_attention
from qforecast_assets.study.settings import ATTENTION_MODELS
from qforecast_assets.study.storage import tables
from qforecast_assets.targets.target import all_outcomes
from qforecast_assets.targets.uptake.models import MODELS


def pinned(study: StudyFolder, hypothesis: Hypothesis) -> Hypothesis:
    """With its instruments spelt out, so that no later change of settings can pick its verdict."""
    ours = {kind: own_instrument(study.settings, kind) for kind in all_outcomes()}
    instrument = ours.get(hypothesis.instrument, hypothesis.instrument)
    for model in filter(None, [hypothesis.model, hypothesis.versus]):
        if is_attention(instrument):
            if model not in ATTENTION_MODELS:
                raise QforecastError(f"{hypothesis.id}: attention is forecast by {', '.join(ATTENTION_MODELS)}.")
        elif model not in {*MODELS.names, *study.settings.all_models} and not model.startswith(f"{OUTSIDE}:"):
            hint = (
                'It needs instrument = "attention".'
                if model in ATTENTION_MODELS
                else f"An imported one is {OUTSIDE}:NAME."
            )
            raise QforecastError(f"{hypothesis.id}: no model is called {model!r}. {hint}")
    if hypothesis.question_set == CENSUS and study.settings.attention and not is_attention(instrument):
        raise QforecastError(f'{hypothesis.id}: no judge labels the census. It needs instrument = "attention".')
    trained_on = (
        instrument if is_attention(instrument) else hypothesis.trained_on or training_instrument(study.settings)
    )
    return hypothesis.model_copy(update={"instrument": instrument, "trained_on": trained_on})


def register(study: StudyFolder, hypotheses: list[Hypothesis]) -> list[str]:
    """Appends those that are new or changed, and returns their ids."""
    with study.ledger.lock():
        standing = {given["id"]: given for entry in study.ledger.entries(Registration) for given in entry.hypotheses}
        offered = [pinned(study, hypothesis).model_dump() for hypothesis in hypotheses]
        if changed := [given for given in offered if standing.get(given["id"]) != given]:
            # Sealed or not: unsealed questions can be read too.
            parts = {*study.store.parts(tables.QUESTIONS), *study.ledger.frozen_parts()}
            seen = sorted(part.partition("/")[2].replace(",", "/") for part in parts if part.startswith("questions/"))
            study.ledger.append([Registration(hypotheses=changed, cohorts_with_questions=seen)])
    return [given["id"] for given in changed]
