"""The free judge: a small, fixed model of shared wording."""

import polars as pl

from qforecast_assets.literature.local_judge import LocalJudge
from qforecast_assets.outcomes.verdicts import NOT_ADDRESSED, Judge, JudgeRequest, NoLabel, Verdict


class LexicalJudge(LocalJudge):
    def judge(self, candidates: pl.DataFrame) -> dict[str, Verdict | NoLabel]:
        direct = self.log_odds >= self.coefficients["threshold"]
        relation = pl.when(direct).then(pl.lit("direct")).otherwise(pl.lit("not_direct"))
        best = pl.col("by_abstract").get(self.log_odds.arg_max())
        cases = candidates.group_by("question_id").agg("paper_id", relation=relation, found=direct.any(), best=best)
        return {
            question: Verdict(
                dict(zip(papers, relations, strict=True)),
                "taken_up" if found else NOT_ADDRESSED,
                f"The best candidate holds {coverage:.0%} of the question's terms, by weight.",
            )
            for question, papers, relations, found, coverage in cases.rows()
        }


def lexical_judge(request: JudgeRequest) -> Judge:
    return LexicalJudge()


JUDGE = lexical_judge
