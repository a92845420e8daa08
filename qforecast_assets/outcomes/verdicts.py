"""What a judge returns. A failure is never an outcome (rule 7)."""

from dataclasses import dataclass
from typing import Literal, Protocol

import polars as pl

NOT_ADDRESSED = "not_addressed"
MAX_UNLABELLABLE = 0.05


@dataclass(frozen=True)
class Verdict:
    # paper_id -> direct, or why not
    relations: dict[str, str]
    status: str
    rationale: str

    @property
    def supporting_ids(self) -> list[str]:
        return [paper for paper, relation in self.relations.items() if relation == "direct"]

    @property
    def addressed(self) -> bool:
        return bool(self.supporting_ids) and self.status != NOT_ADDRESSED


@dataclass(frozen=True)
class NoLabel:
    """`waiting` for a service, `unlabellable` after repeated tries, or `undefined` for the instrument."""

    state: Literal["waiting", "unlabellable", "undefined"]
    reason: str


class Judge(Protocol):
    def judge(self, candidates: pl.DataFrame) -> dict[str, Verdict | NoLabel]:
        """By question_id. It sees questions and candidates, never a source or a forecast."""
