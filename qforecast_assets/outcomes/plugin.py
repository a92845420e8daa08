"""A user's function from pairs of a question and a paper to yes or no, as a judge."""

from dataclasses import dataclass

import polars as pl

from qforecast_assets.outcomes.verdicts import NOT_ADDRESSED, NoLabel, Verdict
from qforecast_assets.study.plugins.plugin import Plugin


@dataclass(frozen=True)
class PluginJudge:
    plugin: Plugin

    def judge(self, candidates: pl.DataFrame) -> dict[str, Verdict | NoLabel]:
        direct = self.plugin.values(
            pl.Float64, len(candidates), candidates["question", "title", "abstract", "similarity"]
        )
        if not direct.is_in([0.0, 1.0]).fill_null(False).all():
            raise self.plugin.fail("did not give true or false for each row.")
        relation = pl.when(pl.lit(direct) == 1).then(pl.lit("direct")).otherwise(pl.lit("not_direct"))
        cases = candidates.with_columns(relation=relation).group_by("question_id").agg("paper_id", "relation")
        return {
            question: Verdict(
                dict(zip(papers, relations, strict=True)),
                "taken_up" if "direct" in relations else NOT_ADDRESSED,
                f"By {self.plugin.target}.",
            )
            for question, papers, relations in cases.rows()
        }
