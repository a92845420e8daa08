"""arXiv lists each abstract in its latest version. A window needs the one that was current at its end."""

import threading
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from datetime import date
from pathlib import Path

import polars as pl
from tqdm import tqdm

from qforecast_assets.common.errors import QforecastError, UnavailableError
from qforecast_assets.common.reading.reader import clean
from qforecast_assets.literature.papers.arxiv.atom import EarlierTexts, Text
from qforecast_assets.literature.papers.arxiv.service import Arxiv
from qforecast_assets.literature.papers.columns import LAYOUT
from qforecast_assets.literature.papers.corrections import add_versions, stored_spellings
from qforecast_assets.literature.papers.rows import with_plain_text
from qforecast_assets.literature.papers.versions import query_versions
from qforecast_assets.literature.papers.withdrawals import is_withdrawn
from qforecast_assets.study.folder import StudyFolder
from qforecast_assets.study.storage.tables import PAPER_VERSIONS

REMEDY = "A window needs the abstracts as they stood at its end. What was fetched is kept: run again later."
WAITING = "Fetching earlier abstracts"
LOOK_EVERY_SECONDS = 1
# The thread that fetches ahead, for each study that this process is running.
FETCHING: dict[Path, threading.Thread] = {}
REVISED_PAPERS = """
    SELECT paper_id, published_from, published, categories, authors, version_dates, batch FROM stored
    WHERE paper_id IN (SELECT paper_id FROM stored WHERE len(version_dates) > 1) AND version_dates IS NOT NULL
"""


def missing_versions(held: pl.DataFrame) -> pl.DataFrame:
    """The earlier versions that are not held, each as its paper stood `since` one day and `until` another."""
    held = held.with_columns(version=pl.col("version_dates").list.len().cast(pl.Int64))
    latest = held.sort("version", "batch").unique("paper_id", keep="last")
    latest = latest.with_columns(latest=pl.format("{}v{}", "paper_id", "version"))
    spans = latest.select(
        "paper_id", since=pl.col("version_dates").list.sort(), version=pl.int_ranges(1, pl.col("version") + 1)
    )
    earlier = spans.explode("since", "version").with_columns(until=pl.col("since").shift(-1))
    earlier = earlier.filter(pl.col("paper_id") == pl.col("paper_id").shift(-1))
    missing = earlier.join(held, on=["paper_id", "version"], how="anti").join(latest.drop("version"), on="paper_id")
    return (
        missing.with_columns(
            pl.col("version_dates").list.head("version"), name=pl.format("{}v{}", "paper_id", "version")
        )
        .with_columns(revised=pl.col("version_dates").list.max())
        .sort("name")
    )


def current_on_any(missing: pl.DataFrame, days: Collection[date]) -> pl.DataFrame:
    """A version was current on one of the days if fewer of them come before it than before the next."""
    in_order = pl.lit(pl.Series(sorted(days), dtype=pl.Date))
    since, until = (in_order.search_sorted(pl.col(end), "left") for end in ("since", "until"))
    return missing.filter(since < until).drop("since", "until")


def read_missing(study: StudyFolder) -> pl.DataFrame:
    stored = study.store.parts(PAPER_VERSIONS)
    (missing,) = study.scratch(
        "missing-versions", stored, lambda: [missing_versions(query_versions(study, REVISED_PAPERS))]
    )
    return missing


@contextmanager
def asking_for(study: StudyFolder, wanted: pl.DataFrame, stop: threading.Event | None = None) -> Iterator[EarlierTexts]:
    settings = study.settings.services
    with Arxiv(settings.atom_url, settings, REMEDY) as arxiv:
        yield EarlierTexts(arxiv, dict(wanted["name", "latest"].rows()), stop)


@contextmanager
def fetching_ahead(study: StudyFolder, groups: Sequence[Collection[date]]) -> Iterator[None]:
    """A thread fills the cache, and leaves the study alone. If it fails, the step that needs a text meets the error."""
    missing, stop = read_missing(study), threading.Event()
    wanted = current_on_any(missing, set().union(*groups))

    def fetch() -> None:
        with suppress(QforecastError), asking_for(study, wanted, stop) as earlier:
            for days in groups:
                earlier.fetch(current_on_any(missing, days)["name"].to_list())

    thread = FETCHING[study.root] = threading.Thread(target=fetch, daemon=True)
    thread.start()
    try:
        yield
    finally:
        stop.set()
        FETCHING.pop(study.root, None)


def wait_for(thread: threading.Thread, earlier: EarlierTexts, names: Sequence[str]) -> None:
    """Until it has fetched them, or ends."""
    left = earlier.outstanding(names)
    with tqdm(desc=WAITING, total=len(left), disable=None, leave=False, delay=1) as bar:
        while left and thread.is_alive():
            thread.join(LOOK_EVERY_SECONDS)
            earlier.read_cache(left)
            left = earlier.outstanding(left)
            bar.update(bar.total - len(left) - bar.n)
    earlier.read_cache(earlier.outstanding(list(earlier.latest)))


def fetch_versions_at(study: StudyFolder, days: Collection[date], later: Collection[date]) -> None:
    """Raises only if arXiv keeps back a version of `days`. Those of `later` are fetched while it answers."""
    missing, thread = read_missing(study), FETCHING.get(study.root)
    wanted = current_on_any(missing, {*days, *later})
    if wanted.is_empty():
        study.note_wait(WAITING, None)
        return
    names, needed = wanted["name"].to_list(), current_on_any(missing, days)["name"].to_list()
    with asking_for(study, wanted) as earlier:
        if thread:
            wait_for(thread, earlier, needed)
        is_on_its_way = bool(thread and thread.is_alive())
        try:
            earlier.fetch(needed)
            if not (is_on_its_way or earlier.arxiv.refused_lately):
                with suppress(UnavailableError):
                    earlier.fetch(names)
        except UnavailableError as error:
            study.note_wait(WAITING, str(error))
            raise
        finally:
            # Each store costs a new history.
            if not (is_on_its_way and earlier.texts.keys().isdisjoint(needed)):
                store_texts(study, wanted, earlier.texts)
    if not earlier.outstanding(names):
        study.note_wait(WAITING, None)


def store_texts(study: StudyFolder, wanted: pl.DataFrame, texts: Mapping[str, Text]) -> None:
    if texts:
        rows = pl.DataFrame([{"name": name} | text for name, text in texts.items()]).with_row_index("_row")
        rows = with_plain_text(clean(rows, LAYOUT)).select("name", "title", "abstract", withdrawn=is_withdrawn())
        found = wanted.join(rows.drop_nulls("abstract"), on="name", maintain_order="left")
        add_versions(study, found.with_columns(pl.col("title").fill_null("")), stored_spellings(study))
