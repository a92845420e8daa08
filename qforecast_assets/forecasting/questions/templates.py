"""The model-free generators. Seals name them, so a change of wording needs a new version."""

from collections.abc import Sequence
from datetime import date

import polars as pl

from qforecast_assets.forecasting.questions.mining import CONTROL, FUTURE_WORK, TENSION
from qforecast_assets.forecasting.questions.screening import without_connective
from qforecast_assets.forecasting.questions.source import Brief

# The frames hold as few content words as they can, because every one of them is searched for.
FRAMES = {
    TENSION: 'How can this be explained: "{0}"?',
    FUTURE_WORK: 'How can this be settled: "{0}"?',
    "random_pair": 'Is there a link between these two claims: "{0}" and "{1}"?',
    "vague": 'What is the deeper meaning of this, for science as a whole: "{0}"?',
    "untestable": 'Would this also be true in a parallel cosmos that nobody can ever visit: "{0}"?',
    "consensus_challenge": 'Although nothing suggests it, could the consensus be entirely wrong about this: "{0}"?',
}


class TemplateGenerator:
    """Quotes the evidence in a fixed frame."""

    name = "template"
    version = "t1"
    is_language_model = False

    def phrase(self, briefs: Sequence[Brief], cutoff: date) -> list[list[str]]:
        sentences = pl.Series([item["sentence"] for brief in briefs for item in brief.evidence], dtype=pl.String)
        quotes = iter(pl.select(without_connective(pl.lit(sentences)).str.strip_suffix(".")).to_series())
        return [
            [FRAMES[brief.subtype or brief.source].format(*[next(quotes) for _ in brief.evidence])] for brief in briefs
        ]


class PlainGenerator(TemplateGenerator):
    """Asks the question that came with the lead sentence. A control has none, and is quoted."""

    name = "template-v2"
    version = "t2"

    def phrase(self, briefs: Sequence[Brief], cutoff: date) -> list[list[str]]:
        pairs = zip(briefs, super().phrase(briefs, cutoff), strict=True)
        return [quoted if brief.source == CONTROL else [brief.evidence[0]["question"]] for brief, quoted in pairs]
