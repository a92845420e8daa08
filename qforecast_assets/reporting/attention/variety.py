"""The few items that stand for a long list, with none that repeats another."""

import polars as pl

from qforecast_assets.literature.queries.query import Query
from qforecast_assets.reporting.attention.paths import Row
from qforecast_assets.reporting.attention.topic_words import SMALL_WORDS, stems

MOST_IN_AN_AREA = 2
# Places in the list, and papers in a theme's best year.
NEAR_THE_TOP, SIZEABLE = 20, 40


def words_of(text: str) -> frozenset[str]:
    return frozenset(stems(text).split()).difference(map(stems, SMALL_WORDS))


NO_SUBJECT = words_of("problem puzzle paradox")


def subject_of(row: Row) -> frozenset[str]:
    """The words of its query, without their other spellings."""
    if row["query"] is None:
        return words_of(row["question"])
    return words_of(" ".join(phrases[0] for phrases in Query.parse(row["query"]).groups)) - NO_SUBJECT


def named_by(themes: pl.DataFrame, topic: str) -> pl.DataFrame:
    """Those that have the topic as their name, or as another spelling of it."""

    def is_named(query: str | None) -> bool:
        groups = Query.parse(query).groups if query else ()
        return len(groups) == 1 and words_of(topic) in map(words_of, groups[0])

    return themes.filter(pl.Series(map(is_named, themes["query"]), dtype=pl.Boolean))


def leading(rows: pl.DataFrame, count: int, topic: str | None = None, an_area: int = MOST_IN_AN_AREA) -> pl.DataFrame:
    """The first of the rows, less those whose subject holds an earlier one's, or is held in it.

    While there are others to choose from, an area gives only `an_area`, and those share no word.
    """
    given, items = words_of(topic or ""), rows.select("question", "query", "area").to_dicts()
    subjects = [subject_of(row) - given for row in items]
    chosen: list[int] = []

    def repeats(one: frozenset[str], other: frozenset[str]) -> bool:
        return one == other or bool(one and other and (one <= other or other <= one))

    def crowds(index: int) -> bool:
        area = items[index]["area"]
        near = [other for other in chosen if area and items[other]["area"] == area]
        return len(near) >= an_area or any(subjects[index] & subjects[other] for other in near)

    for is_choosy in (True, False):
        for index, subject in enumerate(subjects):
            if len(chosen) < count and not any(repeats(subject, subjects[other]) for other in chosen):
                chosen += [] if is_choosy and crowds(index) else [index]
    return rows[sorted(chosen)]


def leading_problems(rows: pl.DataFrame, count: int, topic: str | None = None) -> pl.DataFrame:
    """Of those that one group raises, the ones that the field works on go first: the clearest may be a stray."""
    is_lone = (pl.col("groups") <= 1).fill_null(False)
    work = pl.when(is_lone).then("matches_past").fill_null(0)
    return leading(rows.sort(is_lone, work, descending=[False, True], maintain_order=True), count, topic)


def leading_themes(rows: pl.DataFrame, count: int, topic: str | None = None) -> pl.DataFrame:
    """Sizeable ones near the top go first: the fastest change of all is often that of one workshop's papers."""
    goes_first = (pl.int_range(pl.len()) < NEAR_THE_TOP) & (pl.col("matches_by_year").list.max() >= SIZEABLE)
    # But size must not lift one whose path says less than those of the others.
    if "falls_back" in rows.columns:
        goes_first &= (~pl.col("falls_back") | pl.col("falls_back").all()) & (pl.col("direction") != "steady")
    return leading(rows.sort(goes_first, descending=True, nulls_last=True, maintain_order=True), count, topic)


def next_few(shown: pl.DataFrame, others: pl.DataFrame, count: int, topic: str | None = None) -> pl.DataFrame:
    """The first that repeat nothing, from whatever area. Of twice as many themes, the largest are taken."""
    rows, are_themes = pl.concat([shown, others]), "emerging" in others.columns
    # One boom has many themes that share a word. Two problems that do are still two, and their rank is a count.
    rows = rows if are_themes else rows.with_columns(area=None)
    distinct = leading(rows, len(shown) + 2 * count, topic, an_area=len(rows))
    rows = others.join(distinct, on="question_id", how="semi", maintain_order="left")
    if are_themes:
        size = pl.col("matches_by_year").list.max().fill_null(0)
        rows = rows.filter(size.rank("ordinal", descending=True) <= count)
    return rows.head(count)
