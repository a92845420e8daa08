"""What a source of questions is."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from qforecast_assets.common.registry import Registry
from qforecast_assets.literature.corpus.period import Past

Sentence = dict[str, Any]


@dataclass(frozen=True)
class Brief:
    """What one question is to be made from. The lead sentence comes first."""

    subfield: str
    source: str
    evidence: list[Sentence]
    subtype: str | None = None
    # In the `generated` set, the study's generator does the phrasing. Any other source does its own.
    question: str | None = None


@dataclass(frozen=True)
class QuestionSource:
    # From the past window and the study's seed.
    draw: Callable[[Past, int], list[Brief]]
    # A study draws the sets that `question_sets` lists in its settings.
    question_set: str
    # Within a set, questions are numbered by their source's position.
    position: int = 0
    needs_language_model: bool = False
    # Changes whenever its questions would.
    version: str = "1"
    # Takes the place of `draw` under the generator `template-v2`.
    draw_plain: Callable[[Past, int], list[Brief]] | None = None


QUESTION_SOURCES = Registry[QuestionSource]("qforecast_assets.forecasting.questions.sources", "QUESTION_SOURCE")
