"""Abstracts are served in their latest version. Evidence must have been there at the cutoff."""

import re
from collections.abc import Sequence
from datetime import date

from qforecast_assets.questions.mining import Sentence
from qforecast_assets.study.folder import Study


def letters(text: str) -> str:
    """arXiv's interfaces differ in spacing, punctuation and how they spell TeX symbols."""
    return re.sub(r"\\[A-Za-z]+|[^A-Za-z0-9]", "", text).lower()


def added_after(study: Study, evidence: Sequence[Sentence], cutoff: date) -> list[int]:
    """Positions of the sentences that the version current at the cutoff did not hold."""
    if not study.corpus_state.from_arxiv:
        return []
    wanted = {
        position: f"{item['paper_id']}v{sum(day <= cutoff for day in item['version_dates'])}"
        for position, item in enumerate(evidence)
        if item["version_dates"] and item["revised"] > cutoff
    }
    from qforecast_assets.papers.arxiv.atom import fetch_texts

    texts = fetch_texts(study.settings.services, sorted(set(wanted.values())))
    return [
        position
        for position, version in wanted.items()
        if letters(evidence[position]["sentence"]) not in letters(texts[version])
    ]
