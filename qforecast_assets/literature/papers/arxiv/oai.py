"""Reading OAI-PMH pages."""

from dataclasses import dataclass
from datetime import date
from typing import Any

import polars as pl
from lxml import etree

from qforecast_assets.common.errors import QforecastError
from qforecast_assets.literature.papers.arxiv.service import parse_xml
from qforecast_assets.literature.papers.categories import SUBSUMED

# Since this day, the `arXiv` format's `created` is the latest version's date rather than the first's.
NEW_SERVER = date(2025, 3, 1)
PHYSICS = {
    "astro-ph", "cond-mat", "gr-qc", "hep-ex", "hep-lat", "hep-ph", "hep-th",
    "math-ph", "nlin", "nucl-ex", "nucl-th", "physics", "quant-ph",
}  # fmt: skip
COLUMNS = [
    "paper_id",
    "title",
    "abstract",
    "categories",
    "authors",
    "comments",
    "doi",
    "published",
    "revised",
    "withdrawn",
    "last_edit",
    "_problem",
]


@dataclass(frozen=True)
class Page:
    responded_on: date
    rows: pl.DataFrame
    token: str | None
    error: str | None


def set_of(category: str) -> str:
    """astro-ph.EP is the set physics:astro-ph:EP. A set holds a category's papers under both of its names."""
    archive, *subjects = SUBSUMED.get(category.lower(), category).lower().split(".")
    subjects = [subject.upper() if len(subject) == 2 else subject for subject in subjects]
    return ":".join(["physics" if archive in PHYSICS else archive, archive, *subjects])


def parse_page(content: bytes) -> Page:
    root = parse_xml(content)
    if etree.QName(root).localname != "OAI-PMH":
        raise ValueError("it is not an OAI-PMH page")
    responded_on = date.fromisoformat(root.findtext("{*}responseDate", "").strip()[:10])
    rows = [parse_record(header.getparent(), header, responded_on) for header in root.iter("{*}header")]
    error = root.find("{*}error")
    return Page(
        responded_on,
        pl.DataFrame(rows, schema=dict.fromkeys(COLUMNS, pl.String)).with_columns(_row=pl.int_range(pl.len()) + 1),
        token=root.findtext(".//{*}resumptionToken", "").strip() or None,
        error=None if error is None else error.get("code"),
    )


def parse_record(record: Any, header: Any, responded_on: date) -> dict[str, str | None]:
    row = {"paper_id": header.findtext("{*}identifier"), "last_edit": header.findtext("{*}datestamp")}
    paper = record.find("{*}metadata/*")
    if paper is None:
        return row | {"_problem": "the record is deleted or has no metadata"}
    row |= {name: paper.findtext(f"{{*}}{name}") for name in ("title", "abstract", "categories", "comments", "doi")}
    layout = etree.QName(paper).localname
    if layout == "arXivRaw":
        versions = paper.findall("{*}version")
        return row | {
            "authors": paper.findtext("{*}authors"),
            "published": "; ".join(version.findtext("{*}date", "") for version in versions),
            "withdrawn": str(any("I" in version.findtext("{*}source_type", "") for version in versions[-1:])),
        }
    if layout == "arXiv" and responded_on < NEW_SERVER:
        names = (f"{a.findtext('{*}forenames', '')} {a.findtext('{*}keyname', '')}" for a in paper.iter("{*}author"))
        created = paper.findtext("{*}created")
        return row | {
            "authors": ", ".join(names),
            "published": created,
            "revised": paper.findtext("{*}updated", created),
        }
    raise QforecastError(f"Records in the {layout} format do not give the date of version 1. Harvest them as arXivRaw.")
