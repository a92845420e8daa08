"""The Python interface. docs/python.md introduces it, and the commands are thin over it.

Every function raises QforecastError, with the cause and the remedy, for bad input or a step that the rules forbid.
Progress goes to the logger `qforecast`. What only one method needs is imported there, to keep the others quick.
"""

from qforecast_assets.api.files import evaluate_scores, rater_agreement, report_scores
from qforecast_assets.api.studies import compare, create_study, demo, score, verify
from qforecast_assets.api.study import Study

__all__ = [
    "Study", "compare", "create_study", "demo", "evaluate_scores", "rater_agreement", "report_scores", "score",
    "verify",
]  # fmt: skip
