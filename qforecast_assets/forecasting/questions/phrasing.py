"""The study's generator: a language model phrases each brief. A change of wording needs a new version."""

import logging
import re
from collections.abc import Sequence
from datetime import date
from typing import Annotated, Any

from pydantic import AfterValidator, create_model

from qforecast_assets.common.llm.prompts import Asker, Prompt, Reply
from qforecast_assets.forecasting.questions.mining import DIRECT, DIRECT_QUESTIONS, FUTURE_WORK, TENSION
from qforecast_assets.forecasting.questions.source import Brief
from qforecast_assets.study.field import Field

log = logging.getLogger("qforecast")
SETTING = """\
Today is {cutoff}. You write research questions about {topic}, and you know of nothing published after today.
Ground what you write only in the material given. A question is one sentence that ends in a question mark and
makes sense to a researcher who has not seen the material: name its objects and quantities, and never refer to
"the paper" or "the study". In JSON, double every backslash of LaTeX."""
TASKS = {
    TENSION: "These sentences from different papers report a conflict. Ask the one question that would resolve it.",
    FUTURE_WORK: "The sentence flags an open problem. Ask it as one question.",
    DIRECT: "These are titles of papers in the field. Name its five most important open questions, all different.",
    "random_pair": "The two claims have nothing to do with each other. Ask one question that joins them all the same.",
    "vague": "Ask one deliberately vague question near this claim, with no particular object, quantity or test.",
    "untestable": "Ask one question near this claim that no observation or calculation could ever settle.",
    "consensus_challenge": "Ask one question that challenges the consensus behind this claim, on no evidence.",
}


def is_a_question(text: str) -> str:
    """Small models run on into further questions. The first is the one that was asked for."""
    text = re.split(r"(?<=\?) (?=[A-Z])", text)[0]
    if not (15 <= len(text) <= 1000 and "?" in text):
        raise ValueError("it must be one question of 15 to 1000 characters, ending in a question mark")
    return text


Question = Annotated[str, AfterValidator(is_a_question)]
NUMBERED: dict[str, Any] = {f"question_{number + 1}": Question for number in range(DIRECT_QUESTIONS)}
OpenQuestions = create_model("OpenQuestions", __base__=Reply, **NUMBERED)


class OneQuestion(Reply):
    question: Question


class ModelGenerator:
    version = "p1"
    is_language_model = True

    def __init__(self, name: str, chat: Asker, field: Field) -> None:
        self.name = f"{name}@{chat.effort}" if chat.effort else name
        self.chat, self.field = chat, field

    def prompt(self, brief: Brief, cutoff: date) -> Prompt:
        setting = SETTING.format(cutoff=cutoff, topic=self.field.subfields[brief.subfield].topic)
        material = [
            {"year": item["published"].year, "title": item["title"]}
            | ({"sentence": item["sentence"]} if item["sentence"] != item["title"] else {})
            for item in brief.evidence
        ]
        reply = OpenQuestions if brief.source == DIRECT else OneQuestion
        return Prompt(f"{setting}\n\n{TASKS[brief.subtype or brief.source]}", {"material": material}, reply)

    def phrase(self, briefs: Sequence[Brief], cutoff: date) -> list[list[str]]:
        replies = self.chat.ask_nearly_all([self.prompt(brief, cutoff) for brief in briefs])
        if failed := replies.count(None):
            log.warning("%s: %s of %s briefs gave no usable question and are left out.", cutoff, failed, len(briefs))
        return [list(reply.model_dump().values()) if reply else [] for reply in replies]
