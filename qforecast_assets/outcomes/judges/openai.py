"""The study's judge: a language model under a strict rubric. A new rubric needs a new RUBRIC_VERSION."""

from functools import cache
from typing import Any, Literal, Self

import polars as pl
from pydantic import create_model, model_validator

from qforecast_assets.common.llm.chat import Chat
from qforecast_assets.common.llm.prompts import NoReply, Prompt, Reply
from qforecast_assets.outcomes.verdicts import NOT_ADDRESSED, JudgeRequest, NoLabel, Verdict, quoted_papers

RUBRIC = """\
You decide whether later research took up a question. You get the question and some papers that appeared after it.

First mark every paper:
- direct: it investigates the question's own objects, quantities or claimed relation, or brings evidence on the answer.
- adjacent: it is about the same topic, but does not work on this question.
- unrelated: neither.
Be strict. The papers were chosen for looking similar, and a paper on the same topic is usually only adjacent.

Then, from the direct papers alone, give one status:
- not_addressed: no paper is direct, or none engages the question in substance.
- posed_but_open: a direct paper takes the question up, without progress on it.
- partially_addressed: a direct paper brings new evidence, a test or a partial answer.
- answered: a direct paper settles it.
- premise_refuted: a direct paper shows that the question rests on something false.
If you marked no paper direct, the status must be not_addressed.

End with a rationale of one or two sentences. Use only what the papers shown say."""

Relation = Literal["direct", "adjacent", "unrelated"]
Status = Literal["not_addressed", "posed_but_open", "partially_addressed", "answered", "premise_refuted"]


class Finding(Reply):
    @model_validator(mode="after")
    def status_needs_a_direct_paper(self) -> Self:
        fields = self.model_dump()
        relations = [value for name, value in fields.items() if name.startswith("paper_")]
        if fields["status"] != NOT_ADDRESSED and "direct" not in relations:
            raise ValueError("with no direct paper the status must be not_addressed")
        return self


@cache
def finding_for(papers: int) -> type[Reply]:
    """One required field per paper, so a reply can neither skip one nor name another."""
    fields: dict[str, Any] = {f"paper_{number}": Relation for number in range(1, papers + 1)}
    return create_model("Judgement", __base__=Finding, **fields, status=Status, rationale=str)


class StrictJudge:
    def __init__(self, request: JudgeRequest) -> None:
        self.chat = Chat(request.access, request.argument, "judge", request.cached)
        self.limit = request.access.settings.abstract_characters

    def prompt(self, case: pl.DataFrame) -> Prompt:
        data = {"question": case["question"][0], "papers": quoted_papers(case, self.limit)}
        return Prompt(RUBRIC, data, finding_for(len(case)))

    def judge(self, candidates: pl.DataFrame) -> dict[str, Verdict | NoLabel]:
        cases = candidates.partition_by("question_id")
        replies = self.chat.ask_all([self.prompt(case) for case in cases])
        return {case["question_id"][0]: verdict_of(case, reply) for case, reply in zip(cases, replies, strict=True)}


def verdict_of(case: pl.DataFrame, reply: Any) -> Verdict | NoLabel:
    if isinstance(reply, NoReply):
        return NoLabel("waiting" if reply.waiting else "unlabellable", reply.reason)
    relations = {paper: getattr(reply, f"paper_{n}") for n, paper in enumerate(case["paper_id"], start=1)}
    return Verdict(relations, reply.status, reply.rationale)


JUDGE = StrictJudge
