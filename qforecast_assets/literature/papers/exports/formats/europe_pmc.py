"""Replies of Europe PMC's search, as JSON or XML. Only `resultType=core` gives abstracts."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from qforecast_assets.common.reading.json_records import nested_records
from qforecast_assets.common.reading.opening import Opening, read_opening
from qforecast_assets.common.reading.xml_records import xml_records
from qforecast_assets.literature.papers.exports.export import Export, Fields, first, from_records, joined
from qforecast_assets.literature.papers.exports.linked_records import from_links


def records(path: Path) -> Iterator[Any]:
    if read_opening(path).is_json:
        return nested_records(path, {"id", "title"})
    return map(as_json, xml_records(path, "result"))


def as_json(element: Any) -> Any:
    if not len(element):
        return element.text
    if element.tag.endswith("List"):
        return {element[0].tag: [as_json(child) for child in element]}
    return {child.tag: as_json(child) for child in element}


def fields(record: dict[str, Any]) -> Fields:
    def listed(name: str) -> list[Any]:
        return (record.get(f"{name}List") or {}).get(name) or []

    issue, book = record.get("journalInfo") or {}, record.get("bookOrReportDetails") or {}
    day = record.get("firstPublicationDate") or ""
    # The issue's own date shows whether a first of the month is padding.
    is_of_issue = not day or (day.endswith("-01") and day == issue.get("printPublicationDate"))
    links = [(link.get("type") or "", link.get("reference") or "") for link in listed("commentCorrection")]
    return from_links(links, record.get("source") == "PPR") | {
        "record_id": joined([record.get("source"), record.get("id")], ":"),
        "title": record.get("title"),
        "abstract": record.get("abstractText"),
        "authors": (record.get("authorString") or "").rstrip(".").replace(", ", "; "),
        "published": (is_of_issue and issue.get("dateOfPublication")) or day,
        "year": record.get("pubYear"),
        "online": record.get("electronicPublicationDate"),
        "doi": record.get("doi"),
        "pmid": record.get("pmid"),
        "url": record.get("source") and f"https://europepmc.org/article/{record['source']}/{record.get('id')}",
        "venue": (issue.get("journal") or {}).get("title")
        or record.get("journalTitle")
        or first(book, "comprisingTitle", "publisher"),
        "kind": joined(listed("pubType"), "; ") or record.get("pubType"),
    }


def recognises(opening: Opening) -> bool:
    if opening.is_json:
        return opening.has(r'"(hitCount|resultList|authorString|firstPublicationDate|pubTypeList|journalInfo)"\s*:')
    return opening.has(r"\A\s*(<\?[^>]*>\s*)?<responseWrapper")


EXPORT = Export(recognises, from_records(records, fields), pads_dates=True)
