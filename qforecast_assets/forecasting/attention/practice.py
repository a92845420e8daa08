"""Extra questions to train on. Labels are free, and an early window may state only a handful of open questions."""

from hashlib import sha256

import polars as pl

from qforecast_assets.literature.nearness import FieldPapers

PRACTICE, PRACTICE_QUESTIONS = "practice", 500


def practice_questions(past: FieldPapers) -> pl.DataFrame:
    """Titles of past papers, drawn by their ids alone. The frame serves as the questions and as their sources."""
    drawn = sorted(past.papers["paper_id"], key=lambda paper_id: sha256(paper_id.encode()).digest())
    papers = past.papers.filter(pl.col("paper_id").is_in(drawn[:PRACTICE_QUESTIONS]))
    return papers.select(question_id="practice-" + pl.col("paper_id"), subject="title", paper_id="paper_id")
