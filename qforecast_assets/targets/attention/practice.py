"""Lone questions to train on. Labels are free, and an early window may hold only a handful of problems and themes."""

import polars as pl

from qforecast_assets.literature.queries.search import Searchable

PRACTICE, PRACTICE_QUESTIONS = "practice", 300


def practice_questions(past: Searchable) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Titles of past papers, drawn by their digests, and their sources."""
    papers = past.papers.drop_nulls("title").bottom_k(PRACTICE_QUESTIONS, by="version_id").sort("version_id")
    rows = papers.with_columns(question_id="practice-" + pl.col("paper_id"), source=pl.lit(PRACTICE), position=0)
    return rows.select("question_id", "source", question="title"), rows["question_id", "position", "paper_id"]
