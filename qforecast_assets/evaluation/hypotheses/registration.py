"""A file of hypotheses, and entering it in the ledger."""

from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from qforecast_assets.common.errors import QforecastError
from qforecast_assets.common.toml_files import Section, read_toml, validate
from qforecast_assets.study.cohort import GENERATED
from qforecast_assets.study.folder import StudyFolder
from qforecast_assets.study.instruments import OUTSIDE, citation_instrument, retrieval_instrument, training_instrument
from qforecast_assets.study.ledger.entries import Registration
from qforecast_assets.study.settings import MODEL_NAMES
from qforecast_assets.study.storage import tables

EXAMPLE = Path(__file__).parent / "published.toml"
YearOrDay = Annotated[str, BeforeValidator(str), Field(pattern=r"^\d{4}(-\d\d-\d\d)?$")]


class Hypothesis(Section):
    id: str = Field(min_length=1, max_length=40)
    claim: str = ""
    metric: str = Field(pattern=r"^(auc|auc_within|brier|quintile_gap)(_no_controls|_new)?$")
    model: str
    versus: str | None = None
    source: str | None = None
    cohorts: list[YearOrDay] = Field(min_length=1)
    question_set: str = GENERATED
    instrument: str = "retrieval"
    trained_on: str | None = None
    above: float | None = None
    below: float | None = None
    decide_by: Literal["interval", "value"] = "interval"

    @model_validator(mode="after")
    def has_one_bar(self) -> Self:
        if (self.above is None) == (self.below is None) or self.model == self.versus:
            raise ValueError(
                f"{self.id} needs exactly one of `above` and `below`, and cannot compare a model with itself"
            )
        return self


class HypothesisFile(Section):
    hypothesis: list[Hypothesis] = Field(min_length=1, max_length=200)


def read_hypotheses(name: str) -> list[Hypothesis]:
    path = EXAMPLE if name == "published" else Path(name)
    hypotheses = validate(HypothesisFile, read_toml(path), path).hypothesis
    if len({hypothesis.id for hypothesis in hypotheses}) < len(hypotheses):
        raise QforecastError(f"{path} uses one id for two hypotheses. Give each its own.")
    return hypotheses


def pinned(study: StudyFolder, hypothesis: Hypothesis) -> Hypothesis:
    """With its instruments spelt out, so that no later change of settings can pick its verdict."""
    for model in filter(None, [hypothesis.model, hypothesis.versus]):
        if model not in MODEL_NAMES and not model.startswith(f"{OUTSIDE}:"):
            raise QforecastError(f"{hypothesis.id}: no model is called {model!r}. An imported one is {OUTSIDE}:NAME.")
    ours = {"retrieval": retrieval_instrument(study.settings), "citation": citation_instrument(study.settings)}
    instrument = ours.get(hypothesis.instrument, hypothesis.instrument)
    trained_on = hypothesis.trained_on or training_instrument(study.settings)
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
