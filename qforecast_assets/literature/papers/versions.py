"""The append-only store of paper texts. Nothing is overwritten, so a seal's texts always remain."""

from collections.abc import Callable, Sequence
from functools import partial

import polars as pl
from tqdm import tqdm

from qforecast_assets.common.canonical import sha256
from qforecast_assets.common.scratch import Frames, cached_rows
from qforecast_assets.study.folder import StudyFolder
from qforecast_assets.study.storage.tables import PAPER_VERSIONS

GROUP_BYTES = 20_000_000


def query_versions(study: StudyFolder, sql: str, **frames: pl.DataFrame) -> pl.DataFrame:
    return study.store.query(PAPER_VERSIONS, study.store.parts(PAPER_VERSIONS), sql, **frames)


def batch_groups(study: StudyFolder) -> list[list[str]]:
    """The stored batches in groups that fit in memory. New batches leave every group but the last as it was."""
    groups: list[list[str]] = [[]]
    size = 0
    for part in study.store.parts(PAPER_VERSIONS):
        if size >= GROUP_BYTES:
            groups, size = [*groups, []], 0
        groups[-1].append(part)
        size += study.store.path(part).stat().st_size
    return groups


def derive_from_texts(study: StudyFolder, name: str, derive: Callable[[pl.DataFrame], Frames]) -> list[Frames]:
    """For each group of batches, and kept, so that a harvest costs little more than its own papers."""

    def read(parts: list[str]) -> Frames:
        # In this order, papers that arrive meanwhile move no earlier one's row.
        sql = "SELECT version_id, title, abstract FROM stored ORDER BY batch, version_id"
        return derive(study.store.query(PAPER_VERSIONS, parts, sql))

    return [
        study.scratch(f"{name}-{number}", [parts, study.field.digest], partial(read, parts))
        for number, parts in enumerate(tqdm(batch_groups(study), "Reading papers", disable=None, leave=False, delay=1))
    ]


def version_groups(study: StudyFolder) -> list[pl.DataFrame]:
    """The `version_id`s of each group of batches."""
    return [ids for (ids,) in derive_from_texts(study, "version-ids", lambda texts: [texts[["version_id"]]])]


def numbered_versions(study: StudyFolder) -> pl.DataFrame:
    """Each one's `row` in whatever is derived from the groups' texts, once that is stacked."""
    return pl.concat(version_groups(study)).with_row_index("row").unique("version_id", keep="first")


def derive_for_versions(
    study: StudyFolder, name: str, ids: pl.Series, derive: Callable[[pl.DataFrame], pl.DataFrame]
) -> pl.DataFrame:
    """For work that is costly for each text: only these are read, and none a second time. Rows have a `version_id`."""

    def read(parts: list[str], new: pl.DataFrame) -> pl.DataFrame:
        sql = "SELECT version_id, title, abstract FROM stored SEMI JOIN wanted USING (version_id)"
        return derive(study.store.query(PAPER_VERSIONS, parts, sql, wanted=new))

    frames, groups = [], list(zip(batch_groups(study), version_groups(study), strict=False))
    for number, (parts, held) in enumerate(tqdm(groups, f"Finding {name}", disable=None, leave=False, delay=1)):
        wanted = held.filter(pl.col("version_id").is_in(ids.implode()))
        frames.append(cached_rows(study.root, f"{name}-{number}", study.field.digest, wanted, partial(read, parts)))
    return pl.concat(frames)


def fetch_versions(study: StudyFolder, ids: pl.Series, columns: Sequence[str] = ("*",)) -> pl.DataFrame:
    """One row a version, although one that was corrected and then brought back is stored twice."""
    sql = f"SELECT {', '.join(columns)} FROM stored SEMI JOIN wanted USING (version_id) ORDER BY version_id, batch DESC"
    return query_versions(study, sql, wanted=ids.to_frame("version_id")).unique("version_id", maintain_order=True)


def fetch_papers(study: StudyFolder, ids: pl.Series) -> pl.DataFrame:
    """Every row of these papers, as it arrived. Texts are read only from the batches that hold one."""
    rows, wanted = "FROM stored SEMI JOIN wanted USING (paper_id) WHERE cut_from IS NULL", ids.to_frame("paper_id")
    batches = query_versions(study, f"SELECT DISTINCT batch {rows}", wanted=wanted)["batch"]
    return query_versions(study, f"{rows} AND batch IN ({', '.join(map(str, [0, *batches]))})", wanted=wanted)


def last_batch(study: StudyFolder) -> int:
    return len(study.store.parts(PAPER_VERSIONS))


def store_versions(study: StudyFolder, papers: pl.DataFrame) -> None:
    """As the next batch. Call under the study's `papers` lock."""
    if len(papers):
        batch = last_batch(study) + 1
        name = f"{batch:06d}", sha256(papers["version_id"].str.join().item().encode())[:12]
        study.store.write(PAPER_VERSIONS, name, papers, batch=batch)
