"""Extra questions to train on. Labels are free, and an early window may state only a handful of open questions."""

import polars as pl

from qforecast_assets.literature.nearness import FieldPapers

PRACTICE, PRACTICE_QUESTIONS = "practice", 500


def practice_questions(past: FieldPapers) -> pl.DataFrame:
    """Titles of past papers, drawn by their digests. The frame serves as the questions and their sources."""
    papers = past.papers.bottom_k(PRACTICE_QUESTIONS, by="version_id").sort("version_id")
    return papers.select(question_id="practice-" + pl.col("paper_id"), subject="title", paper_id="paper_id")
