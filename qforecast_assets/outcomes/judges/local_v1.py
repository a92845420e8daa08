"""A free judge that needs no download: a small, fixed model of shared wording."""

from qforecast_assets.literature.relevance.local_judge import LocalJudge
from qforecast_assets.outcomes.scored_judge import ScoredJudge
from qforecast_assets.outcomes.verdicts import Judge, JudgeRequest
from qforecast_assets.study.settings import LOCAL_V1

RATIONALE = "The best candidate holds {by_abstract:.0%} of the question's terms, by weight."


def open_judge(request: JudgeRequest) -> Judge:
    return ScoredJudge(LocalJudge(LOCAL_V1), RATIONALE)


JUDGE = open_judge
