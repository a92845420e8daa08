"""A few numbers for each text, by which its copies are found without comparing all pairs."""

import numpy as np
import polars as pl

from qforecast_assets.literature.papers.duplicates.likeness import surnames_of, words_of

# Publishers add their notices at the end, so only the opening counts.
OPENING_CHARACTERS = 600
RUN_WORDS, RUN_KEYS = 3, 8
# Two texts are compared only if they have one of these in common.
KEYS = ["title_key", *(f"run_key_{number}" for number in range(RUN_KEYS))]
# Large odd numbers. Multiplying by one puts hashes in another order.
MIXERS = np.array([pow(0x9E3779B97F4A7C15, power, 2**64) for power in range(1, RUN_KEYS + 2)], np.uint64)


def fingerprints(rows: pl.DataFrame) -> pl.DataFrame:
    """From `title`, `abstract` and `authors`."""
    words = rows.select(words_of(pl.col("title")), surnames_of(pl.col("authors")))
    return words.select(
        *run_keys(rows["abstract"]),
        title_key=pl.col("title").list.join("").hash(),
        title_bits=as_bits(words["title"]),
        author_bits=as_bits(words["authors"]),
    )


def hashes_of(lists: pl.Series) -> tuple[np.ndarray, np.ndarray]:
    """Every item's hash, and each list's length."""
    return lists.explode().drop_nulls().hash().to_numpy(), lists.list.len().fill_null(0).to_numpy().astype(int)


def reduce_each(operation: np.ufunc, values: np.ndarray, lengths: np.ndarray) -> pl.Series:
    """Over consecutive stretches of these lengths. Null for an empty one."""
    filled = np.flatnonzero(lengths)
    reduced = operation.reduceat(values, (np.cumsum(lengths) - lengths)[filled])
    return pl.repeat(None, len(lengths), dtype=pl.UInt64, eager=True).scatter(filled, reduced)


def as_bits(lists: pl.Series) -> pl.Series:
    """A bit for each word, so that lists with words in common have bits in common."""
    hashes, lengths = hashes_of(lists)
    return reduce_each(np.bitwise_or, np.uint64(1) << (hashes >> np.uint64(58)), lengths).fill_null(0)


def run_keys(abstracts: pl.Series) -> list[pl.Series]:
    """MinHash: the first of a text's runs of long words, in each order. Texts that share most runs share some keys."""
    hashes, lengths = hashes_of(abstracts.str.head(OPENING_CHARACTERS).str.to_lowercase().str.extract_all("[a-z]{4,}"))
    runs = np.zeros(len(hashes), np.uint64)
    for step in range(RUN_WORDS):
        runs = runs * MIXERS[-1] + np.roll(hashes, -step)
    within_a_text = np.arange(len(runs)) + RUN_WORDS <= np.repeat(np.cumsum(lengths), lengths)
    runs, lengths = runs[within_a_text], np.maximum(lengths - RUN_WORDS + 1, 0)
    return [
        reduce_each(np.minimum, runs * mixer, lengths).alias(name)
        for name, mixer in zip(KEYS[1:], MIXERS, strict=False)
    ]
