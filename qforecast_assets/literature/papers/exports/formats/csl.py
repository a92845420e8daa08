"""CSL JSON, as Zotero and Better BibTeX write it."""

from typing import Any

from qforecast_assets.common.reading.json_records import json_records
from qforecast_assets.literature.papers.exports.export import Export, Fields, first, from_records, joined


def date_of(issued: Any) -> str | None:
    if not isinstance(issued, dict):
        return joined(issued)
    # Of a range, the end is the day by which the paper was surely out.
    parts = (issued.get("date-parts") or [[]])[-1]
    return "-".join(f"{int(part):02}" for part in parts if part) or first(issued, "raw", "literal")


def name_of(person: dict[str, str]) -> str | None:
    return person.get("literal") or joined([person.get("family"), person.get("given")], ", ")


def fields(item: dict[str, Any]) -> Fields:
    return {
        "record_id": item.get("id"),
        "title": item.get("title"),
        "abstract": item.get("abstract"),
        "authors": joined([name_of(person) for person in item.get("author") or []], "; "),
        "published": date_of(item.get("issued")),
        "doi": item.get("DOI"),
        "pmid": item.get("PMID"),
        "other_ids": [item.get(name) for name in ("number", "container-title", "note")],
        "url": item.get("URL"),
        # Zotero gives a preprint's server as its publisher.
        "venue": first(item, "container-title", "event-title", "event")
        or (item.get("publisher") if item.get("type") == "article" else None),
        "kind": joined([item.get("type"), item.get("genre")], "; "),
    }


EXPORT = Export(
    lambda opening: opening.is_json and opening.has(r'"issued"\s*:\s*[{"]'),
    from_records(json_records, fields),
    pads_dates=True,
)
