"""Telling English from other languages."""

import polars as pl

from qforecast_assets.common.text.terms import STOP_WORDS

# English abstracts have over twice this share of stop words, and those in other languages under half of it.
STOP_WORD_SHARE = 0.15


def is_english(text: pl.Expr) -> pl.Expr:
    # Scripts without spaces count a word for each character.
    words = text.str.to_lowercase().str.extract_all(r"[\p{Han}\p{Hiragana}\p{Katakana}]|[\w&&\P{Han}]{2,}")
    return (words.list.eval(pl.element().is_in(STOP_WORDS)).list.mean() >= STOP_WORD_SHARE).fill_null(False)
