"""The append-only store of paper texts. Nothing is overwritten, so a seal's texts always remain."""

from collections.abc import Callable, Sequence
from functools import partial

import polars as pl

from qforecast_assets.common.canonical import digest_of, sha256
from qforecast_assets.common.reading.paper_ids import paper_ids
from qforecast_assets.common.scratch import Frames, code_digest
from qforecast_assets.literature.papers.boilerplate.recurring import CUT, cut_abstract, find_cuts, sentence_keys
from qforecast_assets.literature.papers.duplicates.by_id import id_keys, named_by
from qforecast_assets.literature.papers.duplicates.by_text import text_links
from qforecast_assets.literature.papers.duplicates.fingerprints import KEYS, fingerprints
from qforecast_assets.literature.papers.history import RECORD, resolve_history
from qforecast_assets.study.folder import StudyFolder
from qforecast_assets.study.storage.tables import PAPER_HISTORY, PAPER_VERSIONS
from qforecast_assets.study.storage.version_ids import version_ids

GROUP_BYTES = 20_000_000
CUTS_AT_ONCE = 150_000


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
        return derive(study.store.query(PAPER_VERSIONS, parts, "SELECT version_id, title, abstract FROM stored"))

    return [
        study.scratch(f"{name}-{number}", [parts, study.field.digest], partial(read, parts))
        for number, parts in enumerate(batch_groups(study))
    ]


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


def is_notice() -> pl.Expr:
    """A withdrawal notice that is no version of its own, and so must not displace the text that readers saw."""
    return (pl.col("withdrawn") & pl.col("withdrawn_on").is_not_null()).alias("is_notice")


def record_key() -> pl.Expr:
    return pl.struct("paper_id", "origin", "date_only", is_notice()).hash().alias(RECORD)


def text_key() -> pl.Expr:
    """Sources differ in spacing, punctuation and how they spell TeX symbols."""
    return pl.col("abstract").str.replace_all(r"\\[A-Za-z]+|[\W_]+", "").str.to_lowercase().hash().alias("text")


def log_rows(versions: pl.DataFrame) -> pl.DataFrame:
    """Stored rows as `resolve_history` takes them."""
    return versions.with_columns(paper_ids(versions["paper_id"])).select(
        "version_id",
        "paper_id",
        record_key(),
        *id_keys(),
        pl.col("date_only").fill_null(False),
        "published_from",
        "published",
        "revised",
        "recorded",
        "withdrawn",
        "withdrawn_on",
        is_notice(),
        named_by(),
        "batch",
        "cut_from",
        "cut_on",
        *CUT,
        source=pl.struct("paper_id", "origin").hash(),
        version=pl.coalesce(pl.col("version_dates").list.len(), "version").cast(pl.Int64),
        has_version_dates=pl.col("version_dates").is_not_null(),
        text=text_key(),
    )


def read_log(study: StudyFolder) -> pl.DataFrame:
    """Every arrival of every version. Texts are read only where an id has several to compare."""
    unread = "abstract, categories, authors, url, referenced_works, venue"
    sql = f"SELECT * EXCLUDE ({unread}), '' AS abstract FROM stored"
    log = pl.concat(log_rows(study.store.query(PAPER_VERSIONS, parts, sql)) for parts in batch_groups(study))
    several = log.filter(pl.col("cut_from").is_null()).filter(pl.col("paper_id_key").is_duplicated())["version_id"]
    texts = fetch_versions(study, several, ["version_id", "abstract"]).select("version_id", text_key())
    return log.with_columns(text=pl.col("version_id").hash()).update(texts, on="version_id")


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
        return text_links(versions, taken, partial(fetch_texts, study))

    return resolve_history(log, links)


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
            study.store.write(PAPER_HISTORY, ["all"], history_from(study, read_log(study)), state=state())
        return state()


def read_history(study: StudyFolder) -> pl.DataFrame:
    refresh_history(study)
    return study.store.read_all(PAPER_HISTORY).drop("state")
