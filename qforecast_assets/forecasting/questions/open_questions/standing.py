"""Whether the words of a question mean something to a reader who has not seen the paper."""

import re

from qforecast_assets.forecasting.questions.open_questions.naming import Paper
from qforecast_assets.forecasting.questions.open_questions.words import ASPECTS, VAGUE, stems_of

LONGEST = 200
POINTS_ELSEWHERE = re.compile(
    r"\b(?:this|these|those|such(?! as)|our(?! (?:own )?(?:galaxy|universe|solar|sun))|here|we|us|my|former|latter"
    r"|above|aforementioned|said|proposed|respective|corresponding|resulting|either|both|another|others|same|similar"
    r"|previous|earlier|the (?:two|three|other|present|new|first|second)|there(?! (?:is|are|exists?)))\b",
    re.IGNORECASE,
)
PRONOUN = re.compile(r"\b(?:it|its|they|them|their)\b", re.IGNORECASE)
DEBRIS = re.compile(
    r"""\\cite|\\ref|[\[\];:"“”?]|\bet al\b|\d{4}\)|\w- \w|[a-z]\.[A-Z]|\b(?:e\.g|i\.e)\b|[^\W\d]{22}"""
)


def specific_stems(text: str) -> set[str]:
    return set(stems_of(text)) - VAGUE - ASPECTS.keys()


def stands_alone(text: str, paper: Paper, fewest: int = 2) -> bool:
    """Whole, pointing at nothing outside itself, and naming what its paper's title is about."""
    if len(text) > LONGEST or text.count("(") != text.count(")") or text.count("$") % 2:
        return False
    if POINTS_ELSEWHERE.search(text) or DEBRIS.search(text):
        return False
    if (pronoun := PRONOUN.search(text)) and len(specific_stems(text[: pronoun.start()])) < 2:
        return False
    specific = specific_stems(text)
    return len(specific) >= fewest and len(specific & paper.title_stems) >= 2
