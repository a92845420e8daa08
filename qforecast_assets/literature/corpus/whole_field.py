"""Every paper of the field, whatever its subfield, tokenised once and then sliced by date."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import date
from functools import cache

import numpy as np
import polars as pl

from qforecast_assets.common.canonical import sha256
from qforecast_assets.common.scratch import Keep, compute_now
from qforecast_assets.common.text.terms import TermCounts, stack
from qforecast_assets.literature.corpus.literature import Literature
from qforecast_assets.literature.corpus.window import OLDEST_FIRST
from qforecast_assets.literature.nearness import FieldPapers, count_stems
from qforecast_assets.literature.papers.history import current_between
from qforecast_assets.literature.papers.versions import derive_from_texts, fetch_versions
from qforecast_assets.study.folder import StudyFolder


@dataclass(frozen=True)
class WholeField:
    # Rows of the history, oldest first, with their title, authors and `row` among the stems.
    versions: pl.DataFrame
    stems: Callable[[], TermCounts]
    abstracts: Callable[[pl.Series], pl.DataFrame] | None = None

    def listed(self, after: date, through: date) -> pl.DataFrame:
        return self.versions.filter(current_between(after, through))

    def between(self, after: date, through: date, keep: Keep = compute_now) -> FieldPapers:
        def select() -> list[pl.DataFrame]:
            papers = self.listed(after, through)
            return [papers, *self.stems().rows(papers["row"].to_numpy()).to_frames()]

        papers, *stems = keep("papers", select)
        return FieldPapers(papers, TermCounts.from_frames(stems), through, keep, self.abstracts)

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
    literature = Literature(study)

    def list_versions() -> list[pl.DataFrame]:
        usable = literature.history.filter(pl.col("valid_from").is_not_null(), ~pl.col("withdrawn"))
        names = fetch_versions(study, usable["version_id"], ["version_id", "title", "authors", "url"])
        return [usable.join(names, on="version_id").sort("version_id").with_row_index("row").sort(OLDEST_FIRST)]

    (versions,) = study.scratch("field-papers", literature.state, list_versions)

    def tokenise() -> list[pl.DataFrame]:
        groups = derive_from_texts(study, "stems", lambda rows: [rows[["version_id"]], *count_stems(rows).to_frames()])
        stored = pl.concat(ids for ids, *_ in groups).with_row_index("position").unique("version_id")
        positions = versions.select("version_id", "row").join(stored, on="version_id").sort("row")["position"]
        return stack([TermCounts.from_frames(stems) for _, *stems in groups]).rows(positions.to_numpy()).to_frames()

    stems = cache(lambda: TermCounts.from_frames(study.scratch("field-stems", literature.state, tokenise)))
    return WholeField(versions, stems, lambda ids: fetch_versions(study, ids, ["version_id", "abstract"]))
