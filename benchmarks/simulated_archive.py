"""A simulated astro-ph of any size, 1992 to 2026: the real sample's papers, repeated under new ids and dates."""

from datetime import date

import numpy as np
import polars as pl
from real_data import data_file

FIRST_DAY, LAST_DAY = date(1992, 4, 1), date(2026, 12, 15)
# Papers a year, roughly as astro-ph grew.
GROWTH = {1992: 0, 2000: 6_000, 2010: 11_500, 2020: 14_500, 2027: 17_000}


def publication_days(count: int) -> pl.Series:
    days = pl.date_range(FIRST_DAY, LAST_DAY, eager=True)
    rate = np.interp(days.dt.year() + days.dt.ordinal_day() / 365, list(GROWTH), list(GROWTH.values()))
    return days.gather(np.sort(np.random.default_rng(0).choice(len(days), count, p=rate / rate.sum())))


def simulated_papers(count: int) -> pl.DataFrame:
    """Copies of a paper lie years apart, and differ by a word, so that no cache does their work only once."""
    sample = pl.read_parquet(data_file("corpora/astro_ph.parquet")).sort("published", "id")
    position = np.arange(count) % len(sample)
    age = position / len(sample) + np.random.default_rng(0).normal(0, 0.3, count)
    papers = sample[position].with_columns(copy=np.arange(count) // len(sample))[np.argsort(age)]
    papers = papers.with_columns(published=publication_days(count))
    month = pl.col("published").dt.strftime("%y%m")
    number = (pl.int_range(pl.len()).over(month) + 1).cast(pl.String).str.zfill(5)
    return papers.with_columns(
        id=pl.format("{}.{}", month, number), abstract=pl.format("{} Copy{}.", "abstract", "copy")
    ).drop("copy")
