"""A local judge's scores as verdicts."""

from dataclasses import dataclass

import polars as pl

from qforecast_assets.literature.relevance.local_judge import LocalJudge
from qforecast_assets.outcomes.verdicts import NOT_ADDRESSED, NoLabel, Verdict


@dataclass(frozen=True)
class ScoredJudge:
    model: LocalJudge
    # Filled in from the best candidate's columns.
    rationale: str

    def judge(self, candidates: pl.DataFrame) -> dict[str, Verdict | NoLabel]:
        scored = self.model.score(candidates).with_columns(chance=1 / (1 + (-pl.col("log_odds")).exp()))
        return {str(question): self.verdict(case) for (question,), case in scored.group_by("question_id")}

    def verdict(self, case: pl.DataFrame) -> Verdict:
        relations = {paper: "direct" if direct else "not_direct" for paper, direct in case["paper_id", "direct"].rows()}
        best = case.row(case["log_odds"].arg_max() or 0, named=True)
        return Verdict(relations, "taken_up" if best["direct"] else NOT_ADDRESSED, self.rationale.format(**best))
