"""EndNote's XML, which Zotero and Mendeley write too."""

import re
from typing import Any

from qforecast_assets.common.reading.xml_records import xml_records
from qforecast_assets.literature.papers.exports.export import Export, Fields, from_records, joined
from qforecast_assets.literature.papers.exports.export_day import export_day

SCRIPTS = {"superscript": "sup", "subscript": "sub"}


def text_of(element: Any) -> str:
    """Each change of font is an element of its own. A raised one is kept, so that 10^5 does not become 105."""
    inner = (element.text or "") + "".join(text_of(child) + (child.tail or "") for child in element)
    tag = next((SCRIPTS[face] for face in element.get("face", "").split() if face in SCRIPTS), None)
    return f"<{tag}>{inner}</{tag}>" if tag else inner


def fields(record: Any) -> Fields:
    def texts(*paths: str) -> list[str]:
        return [found for path in paths for element in record.iterfind(path) if (found := text_of(element).strip())]

    def text(*paths: str) -> str:
        return next(iter(texts(*paths)), "")

    year, day, accession = text("dates/year"), text("dates/pub-dates/date"), text("accession-num")
    is_pubmed = re.search(
        r"(?i)pubmed|medline|nlm", " ".join(texts("remote-database-name", "remote-database-provider"))
    )
    return {
        "record_id": accession or text("rec-number"),
        "title": text("titles/title"),
        "abstract": text("abstract"),
        "authors": joined(texts("contributors/authors/author"), "; "),
        # As in RIS, a date of another year is the day on which the record was indexed.
        "published": day if year[:4] in day or not re.search(r"\d{4}", day) else None,
        "year": year,
        # Records from PubMed have their release online here.
        "online": re.findall(r"^\d{8}$", text("edition")),
        "doi": text("electronic-resource-num"),
        "pmid": accession if is_pubmed else None,
        "other_ids": texts("urls/*/url", "titles/secondary-title"),
        "url": text("urls/related-urls/url", "urls/web-urls/url"),
        "venue": text("titles/secondary-title", "periodical/full-title"),
        "kind": joined([*record.xpath("ref-type/@name"), text("work-type")], "; "),
        "exported_on": export_day(text("notes")),
    }


EXPORT = Export(
    lambda opening: opening.has(r"\A\s*(<\?[^>]*>\s*)?(<xml>\s*)?<records\s*/?>"),
    from_records(lambda path: xml_records(path, "record"), fields),
    pads_dates=True,
)
