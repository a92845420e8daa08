"""What a judge returns. A failure is never an outcome (rule 7)."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, Protocol

import polars as pl

from qforecast_assets.common.registry import Registry
from qforecast_assets.common.service_settings import ModelAccess

NOT_ADDRESSED = "not_addressed"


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


@dataclass(frozen=True)
class JudgeRequest:
    # What follows the colon in a choice such as `openai:MODEL`.
    argument: str
    access: ModelAccess
    # False to ask afresh, as when a judge is compared with itself.
    cached: bool = True


JUDGES = Registry[Callable[[JudgeRequest], Judge]]("qforecast_assets.outcomes.judges", "JUDGE")


def quoted_papers(papers: pl.DataFrame, limit: int) -> dict[str, dict[str, str]]:
    return {
        f"paper_{number}": {"title": title, "abstract": abstract[: limit or None]}
        for number, (title, abstract) in enumerate(papers["title", "abstract"].rows(), start=1)
    }
