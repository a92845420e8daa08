"""What the ledger records."""

from datetime import date, datetime
from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field

from qforecast_assets.common.dates import now
from qforecast_assets.study.cohort import Cohort
from qforecast_assets.study.ledger.instrument import Instrument

Standing = Literal["prospective", "fresh", "dev"]


class Entry(BaseModel):
    at: datetime = Field(default_factory=now)
    previous: str = ""
    # Stored part -> digest of its canonical form. A part named here is write-once.
    digests: dict[str, str] = {}


class Created(Entry):
    kind: Literal["created"] = "created"


class PluginRecord(BaseModel):
    target: str
    # The SHA-256 of its module, and of each module of the study's that it imports.
    files: dict[str, str]
    # Of the statements that the object rests on, so that others can be added to its file.
    definition: str
    # The columns that a model is given.
    inputs: list[str] = []


class CohortEntry(Entry):
    cutoff: date
    question_set: str
    plugins: dict[str, PluginRecord] = {}

    @property
    def cohort(self) -> Cohort:
        return Cohort(self.cutoff, self.question_set)


class Seal(CohortEntry):
    """One model's forecast for one cohort. Without a model, the questions alone."""

    kind: Literal["seal"] = "seal"
    model: str | None
    trained_on: Instrument
    standing: Standing
    window_end: date
    corpus_complete_through: date | None
    embargoed: bool
    intended_instrument: Instrument
    settings: dict[str, Any]
    settings_digest: str
    field_digest: str
    fixed_parts: dict[str, str]
    # For a seal adopted from a bundle, the digest of its entry in the bundle's own ledger.
    origin: str | None = None
    # Of the past window: papers left out for want of their text at the cutoff, and papers whose text has no date.
    left_out: int | None = None
    undated: int | None = None
    # For attention: the papers that the corpus held of the past window.
    past_papers: int | None = None

    @property
    def target(self) -> str:
        return self.trained_on.target


class Labelling(CohortEntry):
    """One round of labels. The latest round of a cohort and instrument is the one in force."""

    kind: Literal["labels"] = "labels"
    instrument: Instrument
    round: int
    window_end: date
    observed_through: date
    labelled: int
    unlabelled: int
    complete: bool
    imported: bool = False
    # What the labels were made from: the last batch of papers, and the size in bytes of any citation file.
    papers_batch: int | None = None
    citations_size: int | None = None

    @property
    def closed(self) -> bool:
        return self.complete and self.observed_through >= self.window_end


class Import(CohortEntry):
    kind: Literal["import"] = "import"
    purpose: Literal["forecast", "training", "bundle"]
    file: str


class Registration(Entry):
    kind: Literal["registration"] = "registration"
    hypotheses: list[dict[str, Any]]
    cohorts_with_questions: list[str]


class Withdrawal(Entry):
    """Takes what it names out of the results and of later training. A name that is null matches any."""

    kind: Literal["withdrawal"] = "withdrawal"
    cutoff: date | None = None
    question_set: str | None = None
    model: str | None = None
    instrument: str | None = None
    reason: str = ""
    undone: bool = False

    @property
    def subject(self) -> str:
        if self.instrument:
            return f"the labels of {self.instrument}"
        if self.model:
            return f"the forecast {self.model} of {self.cutoff}/{self.question_set}"
        if self.question_set:
            return f"the set {self.question_set}" + (f" at {self.cutoff}" if self.cutoff else "")
        return f"the cutoff {self.cutoff}"

    def matches(self, cohort: Cohort, model: str | None, instrument: str | None) -> bool:
        named = self.cutoff, self.question_set, self.model, self.instrument
        asked = cohort.cutoff, cohort.question_set, model, instrument
        return all(name in (None, value) for name, value in zip(named, asked, strict=True))


AnyEntry = Annotated[Created | Seal | Labelling | Import | Registration | Withdrawal, Field(discriminator="kind")]
