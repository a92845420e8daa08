"""One question set at one cutoff."""

from dataclasses import dataclass
from datetime import date
from typing import Any

CENSUS = "census"
THEMES = "themes"
GENERATED = "generated"
TWINS = "twins"


@dataclass(frozen=True, order=True)
class Cohort:
    cutoff: date
    question_set: str = GENERATED

    def __str__(self) -> str:
        return str(self.cutoff) if self.question_set == GENERATED else f"{self.cutoff}/{self.question_set}"

    @property
    def key(self) -> tuple[str, str]:
        """How the cohort's parts are named in storage."""
        return str(self.cutoff), self.question_set

    @property
    def columns(self) -> dict[str, Any]:
        return {"cutoff": self.cutoff, "question_set": self.question_set}
