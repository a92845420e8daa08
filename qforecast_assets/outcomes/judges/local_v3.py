"""The default judge: a paper must name the question's subject, and is then read as by local-v2."""

from qforecast_assets.literature.relevance.local_judge import LocalJudge
from qforecast_assets.outcomes.judges.local_v2 import RATIONALE
from qforecast_assets.outcomes.scored_judge import ScoredJudge
from qforecast_assets.outcomes.verdicts import Judge, JudgeRequest
from qforecast_assets.study.settings import LOCAL_V3


def open_judge(request: JudgeRequest) -> Judge:
    return ScoredJudge(LocalJudge(LOCAL_V3), RATIONALE)


JUDGE = open_judge
