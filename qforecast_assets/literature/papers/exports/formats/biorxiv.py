"""Replies of bioRxiv and medRxiv, which have a record for each version of a preprint."""

from typing import Any

from qforecast_assets.common.reading.json_records import nested_records
from qforecast_assets.common.reading.opening import Opening
from qforecast_assets.literature.papers.exports.export import Export, Fields, first, from_records

SERVERS = {"biorxiv": "bioRxiv", "medrxiv": "medRxiv"}
KEYS = {"doi", "title", "preprint_doi", "biorxiv_doi"}


def fields(record: dict[str, Any]) -> Fields:
    # The list of published preprints puts `preprint_` before the same names.
    record = {name.removeprefix("preprint_"): value for name, value in record.items()}
    doi, server = first(record, "doi", "biorxiv_doi"), first(record, "server", "platform") or ""
    is_withdrawn = (record.get("type") or "").lower() == "withdrawn"
    return {
        "record_id": doi,
        "title": record.get("title"),
        "abstract": record.get("abstract"),
        "authors": record.get("authors"),
        "published": record.get("date"),
        "revised": record.get("version") and record.get("date"),
        "version": record.get("version"),
        "doi": doi,
        "other_dois": first(record, "published", "published_doi"),
        "venue": SERVERS.get(server.lower(), server),
        "withdrawn": is_withdrawn,
        # It takes a new version to withdraw a preprint, so the first one's day is never that of the withdrawal.
        "withdrawn_on": record.get("date") if is_withdrawn and str(record.get("version")) != "1" else None,
    }


def recognises(opening: Opening) -> bool:
    own_keys = r'"(author_corresponding|jatsxml|biorxiv_doi|preprint_platform)"\s*:|"collection"\s*:\s*\[\s*[{\]]'
    return opening.is_json and opening.has(rf'{own_keys}|"server"\s*:\s*"(?i:bio|med)[rR]xiv"')


EXPORT = Export(recognises, from_records(lambda path: nested_records(path, KEYS), fields))
