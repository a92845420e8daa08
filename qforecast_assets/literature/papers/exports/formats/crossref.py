"""Crossref's works: replies of its API, and the lines and files of its public data."""

import re
from typing import Any

from qforecast_assets.common.reading.json_records import nested_records
from qforecast_assets.common.reading.opening import Opening
from qforecast_assets.literature.papers.exports.export import Export, Fields, first, from_records, joined
from qforecast_assets.literature.papers.exports.formats.csl import date_of, name_of

RETRACTIONS = {"retraction", "withdrawal", "removal"}
NOTICES = {*RETRACTIONS, "partial_retraction", "erratum", "correction", "corrigendum", "expression_of_concern"}
# Records of a whole volume or series, and not of anything in it.
CONTAINERS = {"journal", "proceedings", "proceedings-series", "book-series", "book-set", "report-series"}
DATES = ["issued", "published", "posted", "published-print"]
HEADING = r"(?i)^\s*<(jats:)?title>\s*(abstract|summary)\W*</(jats:)?title>"


def first_of(names: Any) -> Any:
    """Any further title is a translation, or a series."""
    return next(iter(names), None) if isinstance(names, list) else names


def fields(work: dict[str, Any]) -> Fields:
    doi, title = work.get("DOI", ""), first_of(work.get("title"))
    # Some publishers retract an article in place, or point from it to its notice.
    is_marked = (title or "").startswith(("RETRACTED", "WITHDRAWN"))
    targets = work.get("update-to") or []
    own = [update for update in targets if is_marked or update.get("DOI", "").lower() == doi.lower()]
    notices = [update["type"] for update in targets if update not in own and update.get("type") in NOTICES]
    retractions = [update for update in [*(work.get("updated-by") or []), *own] if update.get("type") in RETRACTIONS]
    relations = work.get("relation") or {}
    forms = [form for name in ("has-preprint", "is-preprint-of") for form in relations.get(name, [])]
    # A preprint has no container, and names its server as an institution.
    server = (first_of(work.get("institution")) or {}).get("name")
    if work.get("type") == "posted-content":
        server = server or first(work, "publisher", "group-title")
    return {
        "record_id": doi,
        "title": title and joined([title, first_of(work.get("subtitle"))], ": "),
        "abstract": re.sub(HEADING, "", work.get("abstract") or ""),
        "authors": joined([person.get("name") or name_of(person) for person in work.get("author") or []], "; "),
        # `created`, `deposited` and `indexed` date the record, and not the paper.
        "published": next(filter(None, (date_of(work.get(name)) for name in DATES)), None),
        "online": date_of(work.get("published-online")),
        "doi": doi,
        "other_dois": [form.get("id") for form in forms if form.get("id-type") == "doi"],
        "other_ids": [f"arXiv:{form['id']}" for form in forms if form.get("id-type") == "arxiv"],
        "url": work.get("URL"),
        "referenced_works": [cited.get("DOI") for cited in work.get("reference") or []],
        "venue": first_of(work.get("container-title")) or server or (work.get("event") or {}).get("name"),
        "kind": joined(["front matter" if work.get("type") in CONTAINERS else work.get("type"), *notices], "; "),
        "withdrawn": bool(retractions),
        "withdrawn_on": min(filter(None, (date_of(update.get("updated")) for update in retractions)), default=None),
    }


def recognises(opening: Opening) -> bool:
    own_keys = r'"(is-referenced-by-count|reference-count|published-print|published-online|total-results)"\s*:'
    has_works = opening.has(r'"DOI"\s*:') and opening.has(r'"title"\s*:\s*\[')
    return opening.is_json and (has_works or opening.has(rf'{own_keys}|"message-type"\s*:\s*"work'))


EXPORT = Export(recognises, from_records(lambda path: nested_records(path, {"DOI", "title"}), fields), pads_dates=True)
