"""Semantic Scholar's papers: replies to a search, a batch, or a request for citations or references."""

from typing import Any

from qforecast_assets.common.reading.json_records import nested_records
from qforecast_assets.common.reading.opening import Opening
from qforecast_assets.literature.papers.exports.export import Export, Fields, first, from_records, joined


def fields(paper: dict[str, Any]) -> Fields:
    ids = paper.get("externalIds") or {}
    places = [(paper.get(name) or {}).get("name") for name in ("publicationVenue", "journal")]
    return {
        "record_id": first(paper, "paperId", "corpusId"),
        "title": paper.get("title"),
        "abstract": paper.get("abstract"),
        "authors": joined([author.get("name") for author in paper.get("authors") or []], "; "),
        "published": paper.get("publicationDate"),
        "year": paper.get("year"),
        "doi": ids.get("DOI"),
        "pmid": ids.get("PubMed"),
        "other_ids": ids.get("ArXiv") and f"arXiv:{ids['ArXiv']}",
        "url": paper.get("url"),
        "referenced_works": [cited_as(cited.get("externalIds") or {}) for cited in paper.get("references") or []],
        "venue": paper.get("venue") or next(filter(None, places), None),
        "kind": joined(paper.get("publicationTypes"), "; "),
    }


def cited_as(ids: dict[str, Any]) -> Any:
    return first(ids, "DOI", "ArXiv") or (ids.get("PubMed") and f"pmid:{ids['PubMed']}")


def recognises(opening: Opening) -> bool:
    has_papers = opening.has(r'"paperId"\s*:\s*"[0-9a-f]{40}"|"(citingPaper|citedPaper|externalIds)"\s*:')
    is_page = opening.has(r'"(offset|total|token)"\s*:') and opening.has(r'"data"\s*:\s*\[')
    return opening.is_json and (
        has_papers or is_page or (opening.has('"paperId"') and opening.has('"publicationDate"'))
    )


EXPORT = Export(
    recognises, from_records(lambda path: nested_records(path, {"paperId", "title"}), fields), pads_dates=True
)
