"""When two texts are one question."""

import polars as pl

SHORTEST_QUOTATION = 25


def question_key(question: pl.Expr) -> pl.Expr:
    """Equal for questions that differ only in case, spacing and punctuation."""
    return question.str.normalize("NFKC").str.to_lowercase().str.replace_all(r"[\W_]+", "")


def share_a_question(first: pl.Series, second: pl.Series) -> bool:
    """Whether a question of either list stands in the other, whole or with words put round it."""
    ours, theirs = (texts.to_frame("text").select(question_key(pl.col("text")))["text"] for texts in (first, second))

    def quotes(texts: pl.Series, others: pl.Series) -> bool:
        long_enough = others.filter(others.str.len_chars() >= SHORTEST_QUOTATION)
        return bool(len(long_enough) and texts.str.contains_any(long_enough.to_list()).any())

    return bool(ours.is_in(theirs.implode()).any()) or quotes(ours, theirs) or quotes(theirs, ours)
