"""Different papers under one id: the rows of two tables that each count from 1, or the chapters of a book."""

from collections import defaultdict, deque
from dataclasses import dataclass
from itertools import chain

import polars as pl

from qforecast_assets.common.canonical import sha256
from qforecast_assets.literature.papers.duplicates.likeness import (
    EDITED,
    FEW_WORDS,
    REWRITTEN,
    Text,
    are_siblings,
    have_like_titles,
    likeness,
)
from qforecast_assets.literature.papers.identifiers import ARXIV, NAMESAKE_MARK, SERVICE_ID, service_id

COLUMNS = ["paper_id", "title", "abstract", "authors", "published", "revised", "version", "origin", "record_id"]
# Thousands of a meeting's abstracts may share one DOI, so a new title is held against only the latest rows.
COMPARED = 50


@dataclass(frozen=True)
class Row:
    paper_id: str
    text: Text
    cells: dict[str, object]

    def has_same(self, name: str, other: Row) -> bool:
        return self.cells[name] == other.cells[name]


def contested_ids(arriving: pl.DataFrame, stored: pl.DataFrame) -> pl.Series:
    """Those that come with two titles or, in the user's own tables, two lists of authors.

    An id that arXiv, PubMed or another service gave names one paper for sure.
    """
    named = ["paper_id", "title", pl.when(pl.col("origin").is_null()).then("authors")]
    both = pl.concat(rows.select(named) for rows in (arriving, stored)).filter(pl.col("title") != "")
    ids = both.unique().filter(pl.col("paper_id").is_duplicated())["paper_id"].unique()
    return ids.filter(~ids.str.contains(rf"^({ARXIV}|pmid:\d+|text:\w+)$") & ~ids.str.contains(SERVICE_ID))


def rows_of(papers: pl.DataFrame) -> list[Row]:
    # A service, else one file, else the user's own tables.
    source = pl.coalesce(service_id().str.extract(r"^(https|WOS|2-s2)"), pl.col("origin").str.extract(r"^\S*", 0))
    cells = papers.select(*COLUMNS, source=pl.when(pl.col("origin").is_not_null()).then(source))
    both = zip(Text.each_of(papers), cells.iter_rows(named=True), strict=True)
    return [Row(row["paper_id"], text, row) for text, row in both]


def are_strangers(row: Row, held: Row) -> bool:
    """Rows of the user's own tables by other people and in other words, whatever else they have in common."""
    one, other = row.text, held.text
    is_own = row.cells["origin"] is None and held.cells["origin"] is None
    by_others = bool(one.surnames and other.surnames) and one.surnames.isdisjoint(other.surnames)
    is_long = min(len(one.abstract), len(other.abstract)) >= FEW_WORDS
    return is_own and by_others and is_long and likeness(one.abstract, other.abstract) < REWRITTEN


def resembles(row: Row, held: Row) -> bool:
    """As a correction or a later version does, though its title is another."""
    one, other, same_day = row.text, held.text, row.has_same("published", held)
    is_revision = row.cells["version"] not in (None, 1) or (same_day and not row.has_same("revised", held))
    is_same_record = row.cells["record_id"] and row.has_same("record_id", held) and row.has_same("source", held)
    if is_revision or is_same_record:
        return True
    if row.has_same("abstract", held):
        return same_day or len(one.abstract) >= FEW_WORDS
    is_alike = have_like_titles(one, other) and likeness(one.abstract, other.abstract) >= EDITED
    return is_alike and not are_siblings(one, other)


class Namesakes:
    """The rows that have come under one id."""

    def __init__(self) -> None:
        self.by_title = defaultdict[object, list[Row]](list)
        self.latest: deque[Row] = deque(maxlen=COMPARED)

    def add(self, row: Row) -> None:
        self.by_title[row.text.title, row.text.numbering].append(row)
        self.latest.append(row)

    def id_for(self, row: Row) -> str:
        """Two databases may word one paper differently. One that lists both texts says that they are two papers."""
        titled = self.by_title[row.text.title, row.text.numbering]
        alike = chain(titled, (held for held in self.latest if resembles(row, held)))
        if same := next((held for held in alike if not are_strangers(row, held)), None):
            return same.paper_id
        if not any(row.has_same("source", held) or held.paper_id != row.paper_id for held in self.latest):
            return row.paper_id
        return row.paper_id + "~" + sha256(str(row.cells["abstract" if titled else "title"]).encode())[:8]


def told_apart(arriving: pl.DataFrame, stored: pl.DataFrame, contested: pl.Series) -> pl.DataFrame:
    """A row that is another paper than its id's first gets an id of its own, and is not known by the DOI they share.

    `stored` has the rows of the contested ids, and of the ids that were made from them.
    """
    namesakes = defaultdict[str, Namesakes](Namesakes)
    stored = stored.with_columns(shared=pl.col("paper_id").str.replace(NAMESAKE_MARK, ""))
    stored = stored.filter(pl.col("title") != "", pl.col("shared").is_in(contested.implode())).sort("batch", "paper_id")
    for shared, row in zip(stored["shared"], rows_of(stored), strict=True):
        namesakes[shared].add(row)
    numbered = arriving.with_row_index("position").filter(pl.col("paper_id").is_in(contested.implode()))
    numbered, ids = numbered.sort("published", maintain_order=True), []
    for row in rows_of(numbered):
        ids.append(namesakes[row.paper_id].id_for(row))
        namesakes[row.paper_id].add(Row(ids[-1], row.text, row.cells))
    given = arriving["paper_id"]
    named = arriving.with_columns(given.clone().scatter(numbered["position"], ids))
    return named.with_columns(doi=pl.when((pl.col("paper_id") == given) | (pl.col("doi") != given)).then("doi"))
