"""Every paper of the field, whatever its subfield, indexed once and then sliced by date."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import date
from functools import cache, lru_cache
from pathlib import Path
from typing import Self

import numpy as np
import polars as pl

from qforecast_assets.common.canonical import sha256
from qforecast_assets.common.scratch import Frames
from qforecast_assets.literature.corpus.literature import Literature
from qforecast_assets.literature.corpus.membership import refresh_subfields
from qforecast_assets.literature.corpus.window import OLDEST_FIRST
from qforecast_assets.literature.papers.history import current_between
from qforecast_assets.literature.papers.versions import derive_from_texts, fetch_versions, numbered_versions
from qforecast_assets.literature.queries.index import WordIndex
from qforecast_assets.literature.queries.search import Searchable
from qforecast_assets.study.folder import StudyFolder

DESCRIPTION = ["title", "authors", "venue", "categories", "url"]
# The history of a paper that has one text, and was never withdrawn.
PLAIN_HISTORY = {
    "valid_from": pl.lit(date.min),
    "valid_until": pl.lit(date.max),
    "withdrawn": pl.lit(False),
    "withdrawn_on": pl.lit(None, pl.Date),
}


@dataclass(frozen=True)
class WholeField:
    # Rows of the history, oldest first, with their DESCRIPTION and their `row` in the index.
    versions: pl.DataFrame
    index: Callable[[], WordIndex]
    # Gives the abstracts of some of those rows, in their order. They are large, so they are read only when asked for.
    abstracts: Callable[[pl.DataFrame], pl.Series] = lambda papers: papers["abstract"]

    @classmethod
    def of(cls, papers: pl.DataFrame) -> Self:
        """With no study, from one row a paper that holds its abstract."""
        versions = papers.sort(OLDEST_FIRST).with_columns(**PLAIN_HISTORY, row=pl.int_range(pl.len()))
        return cls(versions, cache(lambda: WordIndex.of(versions)))

    def listed(self, after: date, through: date) -> pl.DataFrame:
        return self.versions.filter(current_between(after, through))

    def between(self, after: date, through: date) -> Searchable:
        return Searchable(self.listed(after, through), self.index(), through, self.abstracts)

    def identity(self, after: date, through: date) -> str:
        """Changes whenever these papers or their dates do."""
        papers = self.listed(after, through)["version_id", "published_from", "published"]
        return sha256(papers.hash_rows().to_numpy().tobytes())

    def shuffled(self, through: date, seed: int) -> WholeField:
        """The papers up to a day, each with another's date, so that there is nothing to forecast."""
        papers = self.listed(date.min, through)
        dates = papers["published_from", "published"][np.random.default_rng(seed).permutation(len(papers))]
        dealt = papers.with_columns(*dates, valid_from=date.min, valid_until=date.max)
        return replace(self, versions=dealt.sort(OLDEST_FIRST))


def whole_field(study: StudyFolder) -> WholeField:
    return field_in_state(study.root, tuple(refresh_subfields(study)))


@lru_cache(maxsize=1)
def field_in_state(root: Path, state: tuple[str, ...]) -> WholeField:
    """One for all the steps of a run, while the papers stay the same, since its index remembers what it has found."""
    literature = Literature(study := StudyFolder(root))

    def list_versions() -> Frames:
        usable = literature.history.filter(pl.col("valid_from").is_not_null(), ~pl.col("withdrawn"))
        names = fetch_versions(study, usable["version_id"], ["version_id", *DESCRIPTION])
        return [usable.join(names, on="version_id").join(numbered_versions(study), on="version_id").sort(OLDEST_FIRST)]

    def index_words() -> Frames:
        groups = derive_from_texts(study, "words", lambda texts: WordIndex.of(texts).to_frames())
        return WordIndex.stack([WordIndex.from_frames(frames) for frames in groups]).to_frames()

    def abstracts(papers: pl.DataFrame) -> pl.Series:
        texts = fetch_versions(study, papers["version_id"], ["version_id", "abstract"])
        return papers[["version_id"]].join(texts, on="version_id", how="left", maintain_order="left")["abstract"]

    (versions,) = study.scratch("field-papers", literature.state, list_versions)
    keep = study.keeper(literature.state, "field-")
    index = cache(lambda: WordIndex.from_frames(keep("words", index_words), keep))
    return WholeField(versions, index, abstracts)
