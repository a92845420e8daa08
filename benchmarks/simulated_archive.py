"""A simulated astro-ph of any size, 1992 to 2026: the real sample's papers, and reworded copies of them."""

import io
from datetime import date

import numpy as np
import polars as pl
from real_data import data_file

FIRST_DAY, LAST_DAY = date(1992, 4, 1), date(2026, 12, 15)
FIRST_EDIT = date(2005, 9, 16)
# Papers a year, roughly as astro-ph grew.
GROWTH = {1992: 0, 2000: 6_000, 2010: 11_500, 2020: 14_500, 2027: 17_000}
REVISED_SHARE = 1 / 3
# The commonest words carry the grammar, and are never swapped.
KEPT_WORDS, SWAPPED_SHARE = 300, 0.3


def publication_days(count: int) -> pl.Series:
    days = pl.date_range(FIRST_DAY, LAST_DAY, eager=True)
    rate = np.interp(days.dt.year() + days.dt.ordinal_day() / 365, list(GROWTH), list(GROWTH.values()))
    return days.gather(np.sort(np.random.default_rng(0).choice(len(days), count, p=rate / rate.sum())))


def rewordings(texts: pl.Series, copies: int) -> pl.Series:
    """The texts, and then copies of them in which some words are swapped for others that are about as common."""
    split = texts.str.split(" ")
    words = split.explode()
    vocabulary = words.value_counts(name="uses").sort("uses", words.name, descending=True)[words.name]
    ranks = words.replace_strict(vocabulary, range(len(vocabulary))).to_numpy()
    # Only plain words, so that sentences end where they did.
    free = vocabulary.str.contains("^[a-z]+$").arg_true().to_numpy()
    free = free[free >= KEPT_WORDS]
    places = np.flatnonzero(np.isin(ranks, free))
    owners = pl.Series(np.repeat(np.arange(len(texts)), split.list.len())).set_sorted()
    random, made = np.random.default_rng(0), [texts]
    for _ in range(1, copies):
        chosen, swapped = places[random.random(len(places)) < SWAPPED_SHARE], ranks.copy()
        near = np.searchsorted(free, ranks[chosen]) + random.integers(-50, 50, len(chosen))
        swapped[chosen] = free[near % len(free)]
        rows = pl.DataFrame({"owner": owners, "word": vocabulary.gather(swapped)})
        made.append(rows.group_by("owner", maintain_order=True).agg("word")["word"].list.join(" "))
    return pl.concat(made)


def simulated_papers(count: int) -> pl.DataFrame:
    """A copy has its title from two other papers and its authors from a third, so that it is merged with none."""
    sample = pl.read_parquet(data_file("corpora/astro_ph.parquet")).sort("published", "id")
    copy, position = np.divmod(np.arange(count), len(sample))
    words, near = pl.col("title").str.split(" ").list, lambda step: (position + step * copy) % len(sample)
    halves = sample.select(head=words.head(words.len() // 2), tail=words.slice(words.len() // 2))
    papers = sample[position].with_columns(
        title=halves["head"].gather(near(1)).list.concat(halves["tail"].gather(near(43))).list.join(" "),
        abstract=rewordings(sample["abstract"], copy[-1] + 1).head(count),
        authors=sample["authors"].gather(near(101)),
    )
    age = position / len(sample) + np.random.default_rng(0).normal(0, 0.3, count)
    papers = papers[np.argsort(age)].with_columns(published=publication_days(count))
    month = pl.col("published").dt.strftime("%y%m")
    number = (pl.int_range(pl.len()).over(month) + 1).cast(pl.String).str.zfill(5)
    return papers.with_columns(id=pl.format("{}.{}", month, number))


def as_archived(papers: pl.DataFrame) -> pl.DataFrame:
    """Records for the stand-in of arXiv. A third of the papers get a second version, some months later."""
    random = np.random.default_rng(0)
    delay = np.where(random.random(len(papers)) < REVISED_SHARE, random.geometric(1 / 100, len(papers)), 0)
    revised = pl.col("published") + pl.duration(days=pl.Series(delay))
    revised = pl.when((revised > pl.col("published")) & (revised <= LAST_DAY)).then(revised)
    return papers.with_columns(
        dates=pl.concat_list("published", revised).list.drop_nulls(),
        edited=pl.max_horizontal("published", revised, FIRST_EDIT),
        source_type=pl.lit(""),
    )


def as_known_on(records: pl.DataFrame, day: date) -> pl.DataFrame:
    dates = pl.col("dates").list.filter(pl.element() <= day)
    known = records.filter(pl.col("published") <= day)
    return known.with_columns(dates, edited=pl.max_horizontal(dates.list.max(), FIRST_EDIT))


def snapshot_file(astro: pl.DataFrame, others: int, number: int) -> bytes:
    """These records among so many of another archive, in the columns of the snapshot on Hugging Face."""
    other = pl.read_parquet(data_file("corpora/atomic_physics.parquet")).sample(
        others, with_replacement=True, seed=number
    )
    other = other.with_columns(
        id=pl.format("other{}/{}", number, pl.int_range(pl.len())), categories=pl.lit("physics.atom-ph")
    ).with_columns(abstract=pl.format("{} {}", "abstract", "id"))
    rows = pl.concat([astro, as_archived(other).select(astro.columns)]).sort("published")
    version = pl.struct(
        version=pl.format("v{}", pl.int_range(1, pl.len() + 1)),
        created=pl.element().dt.strftime("%a, %-d %b %Y 12:00:00 GMT"),
    )
    rows = rows.with_columns(
        versions=pl.col("dates").list.eval(version), update_date=pl.col("edited").cast(pl.Datetime)
    )
    content = io.BytesIO()
    rows.drop("published", "dates", "edited", "source_type").write_parquet(content, compression="snappy")
    return content.getvalue()
