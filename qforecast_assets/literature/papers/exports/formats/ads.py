"""NASA ADS's JSON: a reply of its search API, or the records from one."""

from typing import Any

from qforecast_assets.common.reading.json_records import json_records
from qforecast_assets.literature.papers.exports.export import Export, Fields, from_records, joined


def fields(record: dict[str, Any]) -> Fields:
    title = record.get("title")
    return {
        "record_id": record.get("bibcode"),
        # Any further title is a translation.
        "title": title[:1] if isinstance(title, list) else title,
        "abstract": record.get("abstract"),
        "authors": joined(record.get("author"), "; "),
        # Its `date` pads what `pubdate` leaves as 00.
        "published": record.get("pubdate"),
        "year": record.get("year") or record.get("date", "")[:4] or record.get("bibcode", "")[:4],
        "doi": record.get("doi"),
        "other_ids": record.get("identifier"),
        "referenced_works": record.get("reference"),
        "venue": record.get("pub") or (record.get("bibstem") or [None])[0],
        "kind": record.get("doctype"),
    }


EXPORT = Export(
    lambda opening: opening.is_json and opening.has(r'"(bibcode|pubdate)"\s*:\s*"|"numFound"\s*:\s*\d'),
    from_records(json_records, fields),
)
