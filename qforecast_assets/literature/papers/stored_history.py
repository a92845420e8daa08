"""Keeping a study's history, and the texts that are cut for it, up to date with its stored rows."""

from collections.abc import Sequence
from functools import partial

import polars as pl

from qforecast_assets.common.canonical import digest_of
from qforecast_assets.common.scratch import Frames, cached_rows, code_digest
from qforecast_assets.literature.papers.arrivals import read_log
from qforecast_assets.literature.papers.boilerplate.recurring import cut_abstract, find_cuts, sentence_keys
from qforecast_assets.literature.papers.duplicates.by_text import text_links, verified
from qforecast_assets.literature.papers.duplicates.fingerprints import KEYS, fingerprints
from qforecast_assets.literature.papers.history import resolve_history
from qforecast_assets.literature.papers.versions import (
    batch_groups,
    fetch_versions,
    last_batch,
    query_versions,
    store_versions,
)
from qforecast_assets.study.folder import StudyFolder
from qforecast_assets.study.storage.tables import PAPER_HISTORY, PAPER_VERSIONS
from qforecast_assets.study.storage.version_ids import version_ids

CUTS_AT_ONCE = 150_000


def read_fingerprints(study: StudyFolder, columns: Sequence[str]) -> pl.DataFrame:
    """Of each text as it arrived. Kept for each group of batches, like whatever else is derived from texts."""

    def take(parts: list[str]) -> Frames:
        day = "greatest(published, revised, recorded) AS day"
        sql = f"SELECT version_id, paper_id, title, abstract, authors, {day} FROM stored"
        rows = study.store.query(PAPER_VERSIONS, parts, f"{sql} WHERE cut_from IS NULL AND date_only IS NULL")
        # Copies, since a column from DuckDB keeps all the others in memory.
        ids = rows.select(pl.col("version_id", "paper_id") + "", pl.col("day").dt.offset_by("0d"))
        return [ids.hstack(fingerprints(rows)).hstack(sentence_keys(rows))]

    groups = enumerate(batch_groups(study))
    taken = (study.scratch(f"fingerprints-{number}", parts, partial(take, parts))[0] for number, parts in groups)
    return pl.concat(rows.select("version_id", *columns) for rows in taken).unique("version_id")


def fetch_texts(study: StudyFolder, ids: pl.Series) -> pl.DataFrame:
    return fetch_versions(study, ids, ["version_id", "title", "abstract", "authors"])


def history_from(study: StudyFolder, log: pl.DataFrame) -> pl.DataFrame:
    def links(versions: pl.DataFrame) -> pl.DataFrame:
        taken = read_fingerprints(study, [*KEYS, "title_bits", "author_bits"])
        verify = partial(verified, partial(fetch_texts, study))
        return text_links(versions, taken, lambda pairs: cached_rows(study.root, "copies", None, pairs, verify))

    return resolve_history(log, links)


def current_history(study: StudyFolder) -> pl.DataFrame:
    """With the columns that the stored table leaves out."""
    parts = study.store.parts(PAPER_VERSIONS)
    return study.scratch("resolved-history", parts, lambda: [history_from(study, read_log(study))])[0]


def store_cuts(study: StudyFolder) -> None:
    """The texts without their recurring sentences, unless those are stored since the whole one last arrived."""
    cuts = find_cuts(read_fingerprints(study, ["paper_id", "day", "words", "sentences"]), partial(fetch_texts, study))
    if cuts.is_empty():
        return
    fresh = """
        SELECT cut.cut_from, cut.cut_on, cut.cut_head, cut.cut_tail FROM stored AS cut
        JOIN (SELECT version_id, max(batch) AS batch FROM stored GROUP BY ALL) AS whole
        ON whole.version_id = cut.cut_from AND whole.batch < cut.batch
    """
    due = cuts.join(query_versions(study, fresh), on=cuts.columns, how="anti").sort("cut_on", "cut_from")
    for some in due.iter_slices(CUTS_AT_ONCE):
        whole = fetch_versions(study, some["cut_from"]).drop(cuts.columns)
        rows = some.join(whole, left_on="cut_from", right_on="version_id", maintain_order="left")
        rows = rows.with_columns(abstract=cut_abstract())
        store_versions(study, rows.with_columns(version_ids(rows)))


def refresh_history(study: StudyFolder) -> str:
    """Brings the `paper_history` table up to date with the stored rows. Returns a digest of both."""

    def state() -> str:
        return digest_of([study.store.parts(PAPER_VERSIONS), code_digest()])[:16]

    with study.lock("papers"):
        made_from = study.store.query(
            PAPER_HISTORY, study.store.parts(PAPER_HISTORY), "SELECT state FROM stored LIMIT 1"
        )
        if last_batch(study) and made_from["state"].to_list() != [state()]:
            store_cuts(study)
            study.store.write(PAPER_HISTORY, ["all"], current_history(study), state=state())
        return state()


def read_history(study: StudyFolder) -> pl.DataFrame:
    refresh_history(study)
    return study.store.read_all(PAPER_HISTORY).drop("state")
