"""The default judge: as local-v2, with a cross-encoder that was trained for the job."""

from qforecast_assets.literature.relevance.local_judge import LocalJudge
from qforecast_assets.outcomes.judges.local_v2 import RATIONALE
from qforecast_assets.outcomes.scored_judge import ScoredJudge
from qforecast_assets.outcomes.verdicts import Judge, JudgeRequest
from qforecast_assets.study.settings import LOCAL_V3


def open_judge(request: JudgeRequest) -> Judge:
    return ScoredJudge(LocalJudge(LOCAL_V3), RATIONALE)


JUDGE = open_judge
