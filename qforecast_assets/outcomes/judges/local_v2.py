"""A cross-encoder reads each candidate beside the question's subject."""

from qforecast_assets.literature.relevance.local_judge import LocalJudge
from qforecast_assets.outcomes.scored_judge import ScoredJudge
from qforecast_assets.outcomes.verdicts import Judge, JudgeRequest
from qforecast_assets.study.settings import LOCAL_V2

RATIONALE = "The best candidate, “{title}”, has a chance of {chance:.0%} of working on it directly."


def open_judge(request: JudgeRequest) -> Judge:
    return ScoredJudge(LocalJudge(LOCAL_V2), RATIONALE)


JUDGE = open_judge
