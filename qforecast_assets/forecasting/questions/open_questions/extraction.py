"""The sentences of abstracts that state an open question or a live conflict, each made into a question."""

import polars as pl

from qforecast_assets.common.text.cleaning import fast
from qforecast_assets.common.text.sentences import ABBREVIATION, LONGEST
from qforecast_assets.forecasting.questions.open_questions import markers
from qforecast_assets.forecasting.questions.open_questions.grouping import gist_of
from qforecast_assets.forecasting.questions.open_questions.naming import Paper
from qforecast_assets.forecasting.questions.open_questions.reading import question_in
from qforecast_assets.forecasting.questions.open_questions.subjects import subject_of
from qforecast_assets.forecasting.questions.screening import is_defused, without_connective
from qforecast_assets.literature.corpus.subfields import any_of
from qforecast_assets.study.field import Field


def sentences_of(abstract: pl.Expr) -> pl.Expr:
    """All of them, however short: "Their origin is unknown." states a question."""
    shielded = abstract.str.replace_all(ABBREVIATION, "${1}.\x01")
    parted = shielded.str.replace_all(r"""([.?!]["')]?) ([A-Z0-9$\\(])""", "${1}\n${2}")
    return parted.str.replace_all("\x01", " ").str.split("\n")


def marked_sentences(papers: pl.DataFrame, field: Field) -> pl.DataFrame:
    open_problem = f"{fast(markers.OPEN_PROBLEM)}|{any_of(field.open_problem_markers)}"
    conflict = f"{fast(markers.CONFLICT)}|{any_of(field.conflict_markers)}"
    plain = pl.col("sentence").str.to_lowercase().str.replace_all(any_of(field.terms_of_art), "")
    return (
        papers.select("version_id", pl.col("title").fill_null(""), "abstract")
        .filter(pl.col("abstract").str.to_lowercase().str.contains(f"{open_problem}|{conflict}"))
        .with_columns(sentence=sentences_of(pl.col("abstract")))
        .with_columns(position=pl.int_ranges(pl.col("sentence").list.len()), opening=pl.col("sentence").list.first())
        .explode("sentence", "position")
        .with_columns(
            source=pl.when(plain.str.contains(open_problem))
            .then(pl.lit("open_problem"))
            .when(plain.str.contains(conflict))
            .then(pl.lit("conflict"))
        )
        .drop_nulls("source")
        .filter(pl.col("sentence").str.len_chars() <= LONGEST, (pl.col("source") != "conflict") | ~is_defused())
    )


def stated_questions(papers: pl.DataFrame, field: Field) -> pl.DataFrame:
    """One row a sentence, which depends on its own paper alone. `question` is null if it cannot stand alone."""
    marked = marked_sentences(papers, field)
    rows = marked.select(without_connective(pl.col("sentence")), "position", "title", "abstract", "opening").iter_rows()
    asked = [
        question_in(sentence, position, Paper(title, abstract, opening, field))
        for sentence, position, title, abstract, opening in rows
    ]
    questions = pl.Series(asked, dtype=pl.String)
    subjects = subject_of(questions)
    gists = pl.Series([subject and gist_of(subject) for subject in subjects], dtype=pl.String)
    return marked.select("version_id", "position", "sentence", "source").with_columns(
        question=questions, subject=subjects, gist=gists
    )
