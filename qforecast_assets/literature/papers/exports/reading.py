"""Any file of papers as rows, by the reader that its content calls for."""

from collections.abc import Iterator
from pathlib import Path

import polars as pl
from xopen import xopen

from qforecast_assets.common.errors import QforecastError, WrongKindError
from qforecast_assets.common.reading.decoding import require_file
from qforecast_assets.common.reading.opening import Opening, read_opening
from qforecast_assets.common.reading.reader import READERS, Sieve, clean, format_of, naming_damage, read_batches
from qforecast_assets.common.reading.values import DateReader
from qforecast_assets.literature.papers.arxiv.oai import parse_page
from qforecast_assets.literature.papers.columns import LAYOUT
from qforecast_assets.literature.papers.exports.export import EXPORTS, Chosen, Export
from qforecast_assets.literature.papers.exports.padded_dates import without_padding
from qforecast_assets.literature.papers.exports.spreadsheet_dates import with_mended_dates
from qforecast_assets.literature.papers.kinds import withdrawn_by_type

MAX_PAGE_BYTES = 200_000_000
# In a folder, files that end otherwise are not opened. The parts of OpenAlex's snapshot have no ending but .gz.
ENDINGS = {*READERS, "", ".xml", ".ris", ".bib", ".bibtex", ".nbib", ".medline", ".ciw", ".isi"}
PART_OF_A_RECORD = r'(?i)["<](\w*title|doi|abstract\w*)"?\s*[:>]'
CHOOSABLE = {
    "id": "paper_id",
    "date": "published",
    **{name: name for name in LAYOUT.columns if name not in ("record_id", "other_ids", "last_edit", "exported_on")},
}


def chosen_columns(columns: Chosen) -> dict[str, str]:
    """The user's choices, under our names for the columns."""
    for name in columns:
        if name.strip().lower() not in CHOOSABLE:
            raise QforecastError(f"--column cannot name {name!r}. Choose from {', '.join(CHOOSABLE)}.")
    return {CHOOSABLE[name.strip().lower()]: theirs for name, theirs in columns.items()}


def export_of(opening: Opening) -> Export | None:
    """None for our own layout, whatever other columns it has."""
    # bioRxiv's `published` is no date, but the article's DOI.
    has_dates = opening.is_json and opening.has(r'"published"\s*:\s*"(?!NA"|10\.\d{4,9}\\?/|")')
    if opening.has_columns("published", "abstract") or has_dates:
        return None
    return next((export for export in EXPORTS.all().values() if export.recognises(opening)), None)


def file_rows(path: Path, chosen: Chosen, origin: str, sieve: Sieve) -> Iterator[pl.DataFrame]:
    """`origin` names the file, among all that the study will ever be given."""
    require_file(path, LAYOUT.max_bytes)
    with naming_damage(path):
        opening = read_opening(path)
        if export := export_of(opening):
            yield from export_rows(path, opening, chosen, origin, export)
        elif format_of(path) == ".xml":
            yield oai_rows(path, opening)
        elif format_of(path) in READERS:
            yield from table_rows(path, chosen, origin, sieve)
        else:
            raise WrongKindError(f"{path} is not a kind of file that can be read: a table, or a service's export.")


def export_rows(path: Path, opening: Opening, chosen: Chosen, origin: str, export: Export) -> Iterator[pl.DataFrame]:
    """A service's last page is empty, and that is no fault."""
    records = 0
    for rows in export.read(path, chosen):
        records += len(rows)
        yield as_exported(rows, origin, export)
    if not records and opening.has(PART_OF_A_RECORD):
        raise WrongKindError(f"{path} holds records, but not where its service puts them. Save the replies unchanged.")


def as_exported(rows: pl.DataFrame, origin: str, export: Export) -> pl.DataFrame:
    described = clean(rows, LAYOUT).with_columns(withdrawn_by_type(), plain_venue())
    return described.with_columns(origin=pl.lit(origin), pads_dates=export.pads_dates)


def plain_venue() -> pl.Expr:
    """Reference managers put a preprint's id in its journal's name, which would give each a venue of its own."""
    return pl.col("venue").str.replace(r"(?i)^(?:arxiv|corr)(?:$|[ :.,].*)", "arXiv").str.replace_all("&amp;", "&")


def oai_rows(path: Path, opening: Opening) -> pl.DataFrame:
    if not opening.has("OAI-PMH"):
        raise WrongKindError(f"{path} is not the XML of PubMed, Europe PMC, EndNote or OAI-PMH.")
    require_file(path, MAX_PAGE_BYTES)
    try:
        with xopen(path, "rb", threads=0) as file:
            return clean(parse_page(file.read(MAX_PAGE_BYTES)).rows, LAYOUT)
    except ValueError as error:
        raise QforecastError(f"{path} cannot be read: {error}.") from None


def table_rows(path: Path, chosen: Chosen, origin: str, sieve: Sieve) -> Iterator[pl.DataFrame]:
    """A table without ids of the user's own is some service's export."""
    layout, dates = LAYOUT.choosing(chosen), DateReader(path)

    def mended(sieve: Sieve) -> Iterator[pl.DataFrame]:
        return (with_mended_dates(rows, dates) for rows in read_batches(path, layout, sieve))

    def dates_alone(rows: pl.DataFrame) -> pl.DataFrame:
        return rows.select("_row", "^(paper_id|published|year)$")

    for rows in without_padding(mended(sieve), lambda: mended(dates_alone), dates):
        described = rows.with_columns(withdrawn_by_type(), plain_venue())
        yield described.with_columns(origin=pl.when(pl.col("paper_id").is_null().all()).then(pl.lit(origin)))
