"""The leading problems in a language model's words. Their statements, queries and ids stay as they are."""

from datetime import date

import polars as pl

from qforecast_assets.common.llm.prompts import Asker, Prompt
from qforecast_assets.forecasting.questions.phrasing import OneQuestion
from qforecast_assets.forecasting.questions.problems.key_words import GENERIC, key_words

MOST_REWORDED, SENTENCES_SHOWN = 100, 6
TASK = """\
Today is {cutoff}, and you know of nothing published after today. The sentences are from different papers that raise
one open problem, and the draft is a rough wording of it. Word that problem as one short, specific question that ends
in a question mark and makes sense to a researcher who has not seen the sentences. Keep the draft's subject, and use
only what the material shows. In JSON, double every backslash of LaTeX."""


def reworded(problems: pl.DataFrame, evidence: pl.DataFrame, chat: Asker, cutoff: date) -> pl.DataFrame:
    """A problem keeps its wording if the model gives none, leaves its subject, or repeats another problem's."""
    shared = problems.filter(pl.col("groups") > 1).sort("rank").head(MOST_REWORDED)
    shown = evidence.filter(pl.col("position") < SENTENCES_SHOWN).sort("position")
    sentences = dict(shown.group_by("question_id").agg("sentence").iter_rows())
    drafts = dict(shared["question_id", "question"].iter_rows())
    prompts = [
        Prompt(
            TASK.format(cutoff=cutoff),
            {"draft": draft, "material": [{"sentence": sentence} for sentence in sentences[question_id]]},
            OneQuestion,
        )
        for question_id, draft in drafts.items()
    ]
    worded, taken = dict(problems["question_id", "question"].iter_rows()), set(problems["question"])
    for (question_id, draft), reply in zip(drafts.items(), chat.ask_nearly_all(prompts), strict=True):
        if reply and reply.question not in taken and keeps_the_subject(reply.question, draft):
            worded[question_id] = reply.question
            taken.add(reply.question)
    return problems.with_columns(question=pl.Series(worded.values(), dtype=pl.String))


def keeps_the_subject(question: str, draft: str) -> bool:
    words = set(key_words(draft))
    return not (words - GENERIC or words).isdisjoint(key_words(question))
