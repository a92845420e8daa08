"""OpenAlex's works as JSON: pages of its API, lists of works, and the lines of its snapshot."""

from typing import Any, TypedDict

from qforecast_assets.common.reading.json_records import json_records
from qforecast_assets.common.reading.opening import Opening
from qforecast_assets.literature.papers.exports.export import Export, Fields, first, from_records, joined


class Author(TypedDict, total=False):
    display_name: Any


class Authorship(TypedDict, total=False):
    author: Author | None
    raw_author_name: Any


class Location(TypedDict, total=False):
    landing_page_url: Any


class Source(TypedDict, total=False):
    display_name: Any


class PrimaryLocation(Location, total=False):
    source: Source | None
    raw_source_name: Any


class Work(TypedDict, total=False):
    """What is read of a work, and so what a harvest asks for."""

    id: Any
    doi: Any
    ids: Any
    title: Any
    display_name: Any
    abstract_inverted_index: Any
    authorships: list[Authorship] | None
    publication_date: Any
    publication_year: Any
    primary_location: PrimaryLocation | None
    locations: list[Location | None] | None
    referenced_works: Any
    is_retracted: Any
    type: Any


class SavedWork(Work, total=False):
    # OpenAlex's clients write the abstract out.
    abstract: Any
    # Older records have these beside, or in place of, their type and their primary location.
    is_paratext: Any
    host_venue: Source | None


def abstract_of(index: dict[str, list[int]]) -> str:
    words = {place: word for word, places in index.items() for place in places}
    return " ".join([words[place] for place in sorted(words, key=int)])


def fields(work: Any) -> Fields:
    names = [
        (authorship.get("author") or {}).get("display_name") or authorship.get("raw_author_name")
        for authorship in work.get("authorships") or []
    ]
    place = work.get("primary_location") or {}
    source = place.get("source") or work.get("host_venue") or {}
    return {
        "record_id": work.get("id"),
        "title": first(work, "title", "display_name"),
        "abstract": abstract_of(work.get("abstract_inverted_index") or {}) or work.get("abstract"),
        "authors": joined(names, "; "),
        "published": work.get("publication_date"),
        "year": work.get("publication_year"),
        "doi": work.get("doi"),
        "pmid": (work.get("ids") or {}).get("pmid"),
        "other_ids": [location.get("landing_page_url") for location in work.get("locations") or [] if location],
        "url": place.get("landing_page_url"),
        "venue": source.get("display_name") or place.get("raw_source_name"),
        "kind": "paratext" if work.get("is_paratext") else work.get("type"),
        "referenced_works": work.get("referenced_works"),
        "withdrawn": work.get("is_retracted"),
    }


def recognises(opening: Opening) -> bool:
    is_work = opening.has(r'"id"\s*:\s*"https:\\?/\\?/openalex\.org\\?/W') and not opening.has(r'"date"\s*:\s*"')
    return opening.is_json and (is_work or opening.has(r'"(abstract_inverted_index|next_cursor|per_page)"\s*:'))


EXPORT = Export(recognises, from_records(lambda path: json_records(path, SavedWork), fields), pads_dates=True)
