"""From a past window to a set's questions and their evidence."""

from collections.abc import Iterable, Sequence
from datetime import date
from typing import Protocol

import polars as pl

from qforecast_assets.common.canonical import digest_of
from qforecast_assets.forecasting.questions.mining import TENSION, cosines_to, vectors_of
from qforecast_assets.forecasting.questions.source import Brief, QuestionSource
from qforecast_assets.literature.corpus.period import Past
from qforecast_assets.study.storage import tables

REPEAT_COSINE = 0.75
# Each question's brief and text, by its id.
Drafts = dict[str, tuple[Brief, str]]


class Generator(Protocol):
    name: str
    version: str
    is_language_model: bool

    def phrase(self, briefs: Sequence[Brief], cutoff: date) -> list[list[str]]:
        """The questions that each brief gives."""


def draw_briefs(past: Past, sources: Iterable[QuestionSource], seed: int, by_language_model: bool) -> list[Brief]:
    usable = [source for source in sources if by_language_model or not source.needs_language_model]
    return [brief for source in sorted(usable, key=lambda source: source.position) for brief in source.draw(past, seed)]


def distinct(questions: list[str]) -> list[int]:
    vectors, kept = vectors_of(pl.Series(questions, dtype=pl.String)), list[int]()
    for row in range(len(questions)):
        if all(cosines_to(vectors, row)[kept] < REPEAT_COSINE):
            kept.append(row)
    return kept


def phrased_drafts(briefs: Sequence[Brief], generator: Generator, past: Past) -> Drafts:
    """Without near-repeats, and numbered within each subfield."""
    phrased = zip(briefs, generator.phrase(briefs, past.end), strict=True)
    drafts = [(brief, question) for brief, questions in phrased for question in questions]
    numbered = {}
    for subfield in past.field.subfields:
        cell = [draft for draft in drafts if draft[0].subfield == subfield]
        for number, row in enumerate(distinct([question for _, question in cell])):
            numbered[f"{subfield}-{past.end}-{number:03d}"] = cell[row]
    return numbered


def twin_drafts(drafts: Drafts, templates: Generator, cutoff: date) -> Drafts:
    """Each tension question again, from the same evidence, with no language model."""
    tensions = {name: brief for name, (brief, _) in drafts.items() if brief.source == TENSION}
    texts = templates.phrase(list(tensions.values()), cutoff)
    return {name: (brief, text) for (name, brief), (text,) in zip(tensions.items(), texts, strict=True)}


def own_drafts(briefs: Sequence[Brief]) -> Drafts:
    """Of a source that phrases its own. A question has the same id at every cutoff, and is asked in one subfield."""
    first: dict[str, Brief] = {}
    for brief in briefs:
        first.setdefault(str(brief.question), brief)
    return {f"{brief.subfield}-{digest_of(text)[:10]}": (brief, text) for text, brief in first.items()}


def as_frames(drafts: Drafts) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The questions, and their evidence."""
    questions = [(name, text, b.subfield, b.source, b.subtype) for name, (b, text) in drafts.items()]
    evidence = [
        (name, position, item["paper_id"], item["published"], item["sentence"])
        for name, (brief, _) in drafts.items()
        for position, item in enumerate(brief.evidence)
    ]
    columns = ["question_id", "question", "subfield", "source", "control_subtype"]
    quoted = tables.EVIDENCE.empty()["question_id", "position", "paper_id", "published", "sentence"].schema
    return (
        pl.DataFrame(questions, dict.fromkeys(columns, pl.String), orient="row"),
        pl.DataFrame(evidence, quoted, orient="row"),
    )
