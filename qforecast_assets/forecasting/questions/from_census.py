"""The generator `census`: a cohort of the field's open problems, each asked once, and at least half of them new."""

from collections.abc import Callable
from dataclasses import replace
from datetime import date

import polars as pl

from qforecast_assets.common.canonical import digest_of
from qforecast_assets.common.dates import add_years
from qforecast_assets.forecasting.questions.generate import Drafts, distinct
from qforecast_assets.forecasting.questions.mining import FUTURE_WORK, MIN_PAPERS
from qforecast_assets.forecasting.questions.open_questions.extraction import stated_questions
from qforecast_assets.forecasting.questions.plain_cell import PlainCell
from qforecast_assets.forecasting.questions.screening import names_year_after
from qforecast_assets.forecasting.questions.source import Brief
from qforecast_assets.forecasting.questions.sources.control import CONTROLS, controls_from
from qforecast_assets.forecasting.questions.templates import TemplateGenerator
from qforecast_assets.literature.corpus.period import WHOLE_FIELD, Past
from qforecast_assets.literature.corpus.subfield_inference import with_subfields

# It changes whenever the cohort drawn from the same papers would, and so with the census.
VERSION = "c2"
# As in the published study, which also has one control to four questions.
QUOTA, QUESTIONS_PER_CONTROL = 160, 4
MOST_QUESTIONS = QUOTA + QUOTA // QUESTIONS_PER_CONTROL
# Gives the problems of a day's past window, those that most groups raise first, and their evidence.
Census = Callable[[date], tuple[pl.DataFrame, pl.DataFrame]]
QUOTE = ["paper_id", "published", "sentence"]


def problems_with_evidence(census: Census, past: Past) -> pl.DataFrame:
    """A problem is new if all its papers came after the latest cutoff whose cohort could train this one."""
    problems, evidence = census(past.end)
    is_new = pl.col("published").min() > add_years(past.end, -past.horizon_years)
    quotes = evidence.sort("position").group_by("question_id").agg(evidence=pl.struct(QUOTE), is_new=is_new)
    return problems.join(quotes, on="question_id", maintain_order="left").select("question", "evidence", "is_new")


def single_questions(past: Past, taken: pl.Series) -> pl.DataFrame:
    """What the latest papers ask in their own words, one question a paper, and none from a paper that is `taken`."""
    papers = past.latest.papers.filter(~pl.col("paper_id").is_in(taken.implode()))
    stated = stated_questions(papers, past.field).join(papers["version_id", "paper_id", "published"], on="version_id")
    # Rules quote a claim that they cannot reword, and that is no question.
    asked = stated.filter(~pl.col("question").str.contains('"', literal=True), ~names_year_after(past.end.year))
    # An abstract's wording is plainer than a title's, which has position -1.
    asked = asked.sort(pl.col("position") >= 0, "published", "paper_id", "position", descending=True)
    asked = asked.unique("paper_id", keep="first", maintain_order=True)
    return asked.select("question", evidence=pl.concat_list(pl.struct(QUOTE)), is_new=True)


def different(questions: pl.DataFrame) -> pl.DataFrame:
    return questions[distinct(questions["question"].to_list())]


def chosen_questions(census: Census, past: Past) -> pl.DataFrame:
    problems = problems_with_evidence(census, past)
    questions = different(problems.filter(pl.int_range(pl.len()).over("is_new") < 2 * QUOTA))
    if questions["is_new"].sum() < QUOTA // 2 or len(questions) < QUOTA:
        taken = problems["evidence"].explode().struct.field("paper_id").drop_nulls()
        questions = different(pl.concat([questions, single_questions(past, taken).head(2 * QUOTA)]))
    new, old = questions.filter("is_new"), questions.filter(~pl.col("is_new"))
    old = old.head(QUOTA - min(len(new), QUOTA // 2))
    return pl.concat([old, new.head(QUOTA - len(old))])


def controls(past: Past, seed: int, count: int) -> list[tuple[Brief, str]]:
    if len(past.latest) < MIN_PAPERS:
        return []
    cell = PlainCell(WHOLE_FIELD, past.latest, past.field, seed)
    briefs = controls_from(cell, rounds=-(-count // len(CONTROLS)))[:count]
    return [(brief, text) for brief, (text,) in zip(briefs, TemplateGenerator().phrase(briefs, past.end), strict=True)]


def census_drafts(census: Census, past: Past, seed: int) -> Drafts:
    """A question has the same id at every cutoff. Its subfield serves only the published models and instrument."""
    chosen = chosen_questions(census, past)["question", "evidence"].rows()
    drafts = [(Brief(WHOLE_FIELD, FUTURE_WORK, evidence), question) for question, evidence in chosen]
    drafts += controls(past, seed, len(drafts) // QUESTIONS_PER_CONTROL)
    asked = pl.DataFrame({"question": [question for _, question in drafts]}, {"question": pl.String})
    subfields = with_subfields(asked.with_columns(subfield=pl.lit(None, pl.String)), past)["subfield"]
    return {
        f"q-{digest_of(question)[:12]}": (replace(brief, subfield=subfield), question)
        for (brief, question), subfield in zip(drafts, subfields, strict=True)
    }
