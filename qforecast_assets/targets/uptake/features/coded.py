"""The four falsifiability features of v1 that a language model codes."""

from collections.abc import Sequence
from typing import Literal

import polars as pl

from qforecast_assets.common.llm.prompts import Asker, Prompt, Reply
from qforecast_assets.forecasting.features.feature import Asked, Feature
from qforecast_assets.study.storage.feature_columns import CODED

INSTRUCTIONS = """\
Code a research question by its wording alone. Ignore anything you know about what became of it.
- observable: does it name something that can be observed or computed?
- hypotheses: how many competing hypotheses does it state, from 0 to 5?
- quantitative: does it imply a quantitative test?
- refutable: is there a result that would prove its premise or a proposed answer wrong?"""


class Coding(Reply):
    observable: bool
    hypotheses: Literal[0, 1, 2, 3, 4, 5]
    quantitative: bool
    refutable: bool


def coding_prompt(question: str) -> Prompt:
    return Prompt(INSTRUCTIONS, {"question": question}, Coding)


def coded_features(coder: Asker, questions: Sequence[str]) -> pl.DataFrame:
    """Null where coding failed. Models read a null as the training mean."""
    replies = coder.ask_nearly_all([coding_prompt(question) for question in questions])
    rows = [{name: reply and float(getattr(reply, name.removeprefix("coded_"))) for name in CODED} for reply in replies]
    return pl.DataFrame(rows, schema=dict.fromkeys(CODED, pl.Float64))


def compute(asked: Asked) -> pl.DataFrame:
    return coded_features(asked.coder, asked.questions["question"].to_list()) if asked.coder else pl.DataFrame()


FEATURE = Feature(CODED, compute)
