"""A cutoff's own questions: mine the evidence, phrase it, and drop near-repeats."""

from collections.abc import Sequence
from datetime import date
from typing import Protocol

import polars as pl

from qforecast_assets.forecasting.questions.mining import DIRECT, TENSION, Brief, Cell, cosines_to, vectors_of
from qforecast_assets.forecasting.questions.templates import TemplateGenerator
from qforecast_assets.literature.corpus.past import Past
from qforecast_assets.study.cohort import TWINS, Cohort
from qforecast_assets.study.folder import StudyFolder
from qforecast_assets.study.storage import tables

REPEAT_COSINE = 0.75


class Generator(Protocol):
    name: str
    version: str
    has_direct_source: bool

    def phrase(self, briefs: Sequence[Brief], cutoff: date) -> list[list[str]]:
        """The questions that each brief gives."""


def open_generator(study: StudyFolder) -> Generator:
    if study.settings.generator == "template":
        return TemplateGenerator()
    from qforecast_assets.forecasting.questions.phrasing import ModelGenerator

    return ModelGenerator(study)


def mine(study: StudyFolder, past: Past, with_direct: bool) -> list[Brief]:
    cells = [Cell(name, window, study.field, study.settings.seed) for name, window in past.items()]
    return [brief for cell in cells for brief in cell.briefs(with_direct)]


def distinct(questions: list[str]) -> list[int]:
    vectors, kept = vectors_of(pl.Series(questions, dtype=pl.String)), list[int]()
    for row in range(len(questions)):
        if all(cosines_to(vectors, row)[kept] < REPEAT_COSINE):
            kept.append(row)
    return kept


def generate_questions(study: StudyFolder, past: Past) -> None:
    cohort = Cohort(past.end)
    if study.store.is_frozen(tables.QUESTIONS, cohort.key):
        return
    generator = open_generator(study)
    briefs = mine(study, past, generator.has_direct_source)
    phrased = zip(briefs, generator.phrase(briefs, past.end), strict=True)
    drafts = [(brief, question) for brief, questions in phrased for question in questions]
    numbered = {}
    for subfield in study.field.subfields:
        cell = [draft for draft in drafts if draft[0].subfield == subfield]
        for number, row in enumerate(distinct([question for _, question in cell])):
            numbered[f"{subfield}-{past.end}-{number:03d}"] = cell[row]
    write_questions(study, cohort, numbered, generator)

    if study.has_twins:
        templates = TemplateGenerator()
        tensions = {name: brief for name, (brief, _) in numbered.items() if brief.source == TENSION}
        texts = templates.phrase(list(tensions.values()), past.end)
        twins = {name: (brief, text) for (name, brief), (text,) in zip(tensions.items(), texts, strict=True)}
        write_questions(study, Cohort(past.end, TWINS), twins, templates)


def write_questions(
    study: StudyFolder, cohort: Cohort, drafts: dict[str, tuple[Brief, str]], generator: Generator
) -> None:
    questions = [
        {
            "question_id": name,
            "question": text,
            "subfield": b.subfield,
            "source": b.source,
            "control_subtype": b.subtype,
        }
        for name, (b, text) in drafts.items()
    ]
    evidence = [
        {"question_id": name, "position": position} | {key: item[key] for key in ("paper_id", "published", "sentence")}
        for name, (brief, _) in drafts.items()
        for position, item in enumerate(brief.evidence)
    ]
    outdates = [tables.FEATURE_TABLE, tables.PREDICTIONS]
    made_by = {"generator": generator.name, "prompt_version": generator.version}
    study.store.write(tables.EVIDENCE, cohort.key, pl.DataFrame(evidence), outdates, **cohort.columns)
    frame = pl.DataFrame(questions, schema_overrides={"control_subtype": pl.String} if questions else None)
    study.store.write(tables.QUESTIONS, cohort.key, frame, outdates, **cohort.columns, **made_by)


def read_cohort(study: StudyFolder, cohort: Cohort) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Its questions, and the evidence from their source papers. Titles shown to a model are not sources."""
    questions, evidence = (study.store.read(table, cohort.key) for table in (tables.QUESTIONS, tables.EVIDENCE))
    direct = questions.filter(source=DIRECT)["question_id"].implode()
    return questions, evidence.filter(~pl.col("question_id").is_in(direct))
