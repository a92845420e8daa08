"""Any file of papers as rows, by the reader that its content calls for."""

from collections.abc import Iterator
from pathlib import Path

import polars as pl
from xopen import xopen

from qforecast_assets.common.errors import QforecastError, WrongKindError
from qforecast_assets.common.reading.decoding import require_file
from qforecast_assets.common.reading.opening import Opening, read_opening
from qforecast_assets.common.reading.reader import READERS, Sieve, clean, format_of, naming_damage, read_batches
from qforecast_assets.literature.papers.arxiv.oai import parse_page
from qforecast_assets.literature.papers.columns import LAYOUT
from qforecast_assets.literature.papers.exports.export import EXPORTS, Chosen, Export

MAX_PAGE_BYTES = 200_000_000
# In a folder, files that end otherwise are not opened. The parts of OpenAlex's snapshot have no ending but .gz.
ENDINGS = {*READERS, "", ".xml", ".ris", ".bib", ".bibtex", ".nbib", ".medline", ".ciw", ".isi"}
CHOOSABLE = {
    "id": "paper_id",
    "date": "published",
    **{name: name for name in LAYOUT.columns if name not in ("record_id", "other_ids", "last_edit")},
}


def chosen_columns(columns: Chosen) -> dict[str, str]:
    """The user's choices, under our names for the columns."""
    for name in columns:
        if name.strip().lower() not in CHOOSABLE:
            raise QforecastError(f"--column cannot name {name!r}. Choose from {', '.join(CHOOSABLE)}.")
    return {CHOOSABLE[name.strip().lower()]: theirs for name, theirs in columns.items()}


def export_of(opening: Opening) -> Export | None:
    """None for our own layout, whatever other columns it has."""
    if opening.has_columns("published", "abstract") or (opening.is_json and opening.has(r'"published"\s*:\s*"')):
        return None
    return next((export for export in EXPORTS.all().values() if export.recognises(opening)), None)


def file_rows(path: Path, chosen: Chosen, origin: str, sieve: Sieve) -> Iterator[pl.DataFrame]:
    """`origin` names the file, among all that the study will ever be given."""
    require_file(path, LAYOUT.max_bytes)
    with naming_damage(path):
        opening = read_opening(path)
        if export := export_of(opening):
            yield from (as_exported(rows, origin, export) for rows in export.read(path, chosen))
        elif format_of(path) == ".xml":
            yield oai_rows(path, opening)
        elif format_of(path) in READERS:
            yield from table_rows(path, chosen, origin, sieve)
        else:
            raise WrongKindError(f"{path} is not a kind of file that can be read: a table, or a service's export.")


def as_exported(rows: pl.DataFrame, origin: str, export: Export) -> pl.DataFrame:
    return clean(rows, LAYOUT).with_columns(origin=pl.lit(origin), pads_dates=export.pads_dates)


def oai_rows(path: Path, opening: Opening) -> pl.DataFrame:
    if not opening.has("OAI-PMH"):
        raise WrongKindError(f"{path} is neither PubMed's XML nor an OAI-PMH page.")
    require_file(path, MAX_PAGE_BYTES)
    try:
        with xopen(path, "rb", threads=0) as file:
            return clean(parse_page(file.read(MAX_PAGE_BYTES)).rows, LAYOUT)
    except ValueError as error:
        raise QforecastError(f"{path} cannot be read: {error}.") from None


def table_rows(path: Path, chosen: Chosen, origin: str, sieve: Sieve) -> Iterator[pl.DataFrame]:
    """A table without ids of the user's own is some service's export."""
    for rows in read_batches(path, LAYOUT.choosing(chosen), sieve):
        yield rows.with_columns(origin=pl.when(pl.col("paper_id").is_null().all()).then(pl.lit(origin)))
