"""The model-free generator: it quotes the evidence in a fixed frame."""

from collections.abc import Sequence
from datetime import date

import polars as pl

from qforecast_assets.questions.mining import FUTURE_WORK, TENSION, Brief
from qforecast_assets.questions.screening import without_connective
from qforecast_assets.study.field import Field

# The frames hold as few content words as they can, because every one of them is searched for.
FRAMES = {
    TENSION: 'How can this be explained: "{0}"?',
    FUTURE_WORK: 'How can this be settled: "{0}"?',
    "random_pair": 'Is there a link between these two claims: "{0}" and "{1}"?',
    "vague": 'What does work such as "{0}" mean for {topic} as a whole?',
    "untestable": 'Would the findings of "{0}" also hold in a universe that can never be observed?',
    "consensus_challenge": 'Could the accepted view of {topic} behind "{0}" be entirely wrong?',
}


class TemplateGenerator:
    name = "template"
    version = "t1"
    has_direct_source = False

    def __init__(self, field: Field) -> None:
        self.field = field

    def phrase(self, briefs: Sequence[Brief], cutoff: date) -> list[list[str]]:
        sentences = pl.Series(
            [item["sentence"] for brief in briefs for item in brief.evidence], dtype=pl.String
        )
        quotes = iter(pl.select(without_connective(pl.lit(sentences)).str.strip_suffix(".")).to_series())
        return [
            [
                FRAMES[brief.subtype or brief.source].format(
                    *[next(quotes) for _ in brief.evidence], topic=self.field.subfields[brief.subfield].topic
                )
            ]
            for brief in briefs
        ]
