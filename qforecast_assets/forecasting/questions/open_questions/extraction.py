"""The titles and sentences that state an open question or a live conflict, each made into a question."""

import re

import polars as pl

from qforecast_assets.common.text.cleaning import with_ascii_boundaries
from qforecast_assets.common.text.language import is_english
from qforecast_assets.common.text.sentences import ABBREVIATION, LONGEST
from qforecast_assets.forecasting.questions.open_questions import markers
from qforecast_assets.forecasting.questions.open_questions.asking import READERS, quoted, reworded
from qforecast_assets.forecasting.questions.open_questions.grouping import as_in_title, gists_of
from qforecast_assets.forecasting.questions.open_questions.naming import TITLE, Context
from qforecast_assets.forecasting.questions.screening import ANNOUNCES, is_defused, main_clause, without_connective
from qforecast_assets.study.field import Field, any_of, phrase_pattern


def sentences_of(abstract: pl.Expr) -> pl.Expr:
    """All of them, however short: "Their origin is unknown." states a question."""
    shielded = abstract.str.replace_all(ABBREVIATION, "${1}.\x01")
    parted = shielded.str.replace_all(r"""([.?!]["')]?) ([A-Z0-9$\\(])""", "${1}\n${2}")
    return parted.str.replace_all("\x01", " ").str.split("\n")


def marked_sentences(papers: pl.DataFrame, field: Field) -> pl.DataFrame:
    """With a column for each kind of marker, which spares most readers most sentences."""
    patterns = {kind: with_ascii_boundaries(rf"\b(?:{pattern})\b") for kind, pattern in markers.OPEN_PROBLEMS.items()}
    patterns["question_mark"] = r"\?"
    if field.open_problem_markers:
        patterns["own"] = any_of(field.open_problem_markers)
    conflict = f"{with_ascii_boundaries(markers.CONFLICT)}|{any_of(field.conflict_markers)}"
    lowered = pl.col("lowered")
    opens = {kind: (pl.col("position") == 0) & lowered.str.contains(start) for kind, start in markers.OPENINGS.items()}
    anywhere = [*patterns.values(), conflict, *markers.OPENINGS.values()]
    return (
        papers.select("version_id", pl.col("title", "abstract").cast(pl.String).fill_null(""))
        .with_columns(lowered=pl.col("abstract").str.to_lowercase())
        .filter(pl.any_horizontal(map(lowered.str.contains, anywhere)))
        .with_columns(sentence=sentences_of(pl.col("abstract")))
        .with_columns(position=pl.int_ranges(pl.col("sentence").list.len()), opening=pl.col("sentence").list.first())
        .explode("sentence", "position")
        .with_columns(previous=pl.when(pl.col("position") > 0).then(pl.col("sentence").shift()).otherwise(pl.lit("")))
        .with_columns(lowered=pl.col("sentence").str.to_lowercase().str.replace_all(any_of(field.terms_of_art), ""))
        .with_columns(**{kind: lowered.str.contains(pattern) for kind, pattern in patterns.items()})
        .with_columns(**opens, conflict=lowered.str.contains(conflict))
        .with_columns(
            source=pl.when(pl.any_horizontal(*patterns, *opens))
            .then(pl.lit("open_problem"))
            .when("conflict")
            .then(pl.lit("conflict")),
        )
        .drop_nulls("source")
        .filter(pl.col("sentence").str.len_chars() <= LONGEST)
        .with_columns(
            plain=pl.when("thesis").then("sentence").otherwise(without_connective(pl.col("sentence"))),
            quotable=is_quotable(field),
            defused=is_defused(),
        )
        .with_columns(pl.col("conflict") & ~pl.col("defused"))
        .drop("lowered")
    )


def asking_titles(papers: pl.DataFrame) -> pl.DataFrame:
    """Titles with a question mark, in the columns of marked sentences."""
    return (
        papers.select("version_id", pl.col("title", "abstract").cast(pl.String).fill_null(""))
        .filter(pl.col("title").str.contains("?", literal=True))
        .with_columns(sentence="title", plain="title", position=pl.lit(TITLE, pl.Int64), source=pl.lit("open_problem"))
        .with_columns(opening=pl.lit(""), previous=pl.lit(""), asking_title=True)
    )


def is_quotable(field: Field) -> pl.Expr:
    """A claim with its marker in the main clause, which can be quoted where no rule can reword it."""
    own_markers = any_of(field.conflict_markers + field.open_problem_markers)
    claim = main_clause().str.replace_all(any_of(field.terms_of_art), "")
    is_at_odds = claim.str.contains(with_ascii_boundaries(markers.AT_ODDS)) & claim.str.contains(
        markers.THEORY_OR_EVIDENCE
    )
    # A verb after a marker shows that the marker is only mentioned: "The paradox is reviewed".
    is_mentioned = claim.str.contains(
        with_ascii_boundaries(rf"(?:{own_markers}).*\b(?:is|are|was|were|will|has|have)\b|conjecture")
    )
    is_own = claim.str.contains(own_markers) & ~is_mentioned
    return (
        (is_at_odds | is_own)
        & ~claim.str.contains(with_ascii_boundaries(ANNOUNCES))
        & ~claim.str.contains(r"^\w+ing |^there ")
    )


def stated_questions(papers: pl.DataFrame, field: Field) -> pl.DataFrame:
    """One row a sentence, which depends on its own paper alone. `question` is null if it cannot stand alone.

    A title that asks something counts as a sentence, at position -1.
    """
    marked = pl.concat([asking_titles(papers), marked_sentences(papers, field)], how="diagonal")
    if field.english_only:
        marked = marked.filter(is_english(pl.col("abstract")))
    objects = re.compile(rf"(?:{'|'.join(map(phrase_pattern, field.objects)) or '(?!)'})[\w.+-]*(?<![.-])", re.I)
    asked = list[str | None]()
    for row in marked.iter_rows(named=True):
        context = Context(row["title"], row["abstract"], row["opening"], row["previous"], row["position"], objects)
        question = reworded(row["plain"], context, [kind for kind in READERS if row[kind]])
        if not question and row["quotable"] and not row["defused"]:
            question = quoted(row["plain"], context, row["source"])
        asked.append(question)
    questions = pl.Series(asked, dtype=pl.String)
    return marked.select("version_id", "position", "sentence", "source").with_columns(
        question=questions,
        gist=as_in_title(gists_of(questions), marked["version_id"], marked["position"] == TITLE),
    )
