"""A hypothesis, and a file of them."""

from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from qforecast_assets.common.errors import QforecastError
from qforecast_assets.common.toml_files import Section, read_toml, validate
from qforecast_assets.study.cohort import GENERATED

EXAMPLE = Path(__file__).parent / "published.toml"
YearOrDay = Annotated[str, BeforeValidator(str), Field(pattern=r"^\d{4}(-\d\d-\d\d)?$")]


class Hypothesis(Section):
    id: str = Field(min_length=1, max_length=40)
    claim: str = ""
    metric: str = Field(pattern=r"^(auc|auc_within|auc_same_cutoff|brier|quintile_gap)(_no_controls|_new)?$")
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
