"""PubMed's MEDLINE text, which it saves as .nbib or .txt."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from Bio import Medline

from qforecast_assets.literature.papers.exports.export import Export, Fields, first, from_records, joined
from qforecast_assets.literature.papers.exports.formats.pubmed import NOT_HELD
from qforecast_assets.literature.papers.exports.linked_records import from_links
from qforecast_assets.literature.papers.exports.tagged import unmarked_text

RELATIONS = {"RIN": "RetractionIn", "RRI": "RetractedandRepublishedIn", "UIN": "UpdateIn", "UOF": "UpdateOf"}


def records(path: Path) -> Iterator[dict[str, Any]]:
    # A record starts at its PMID, whatever an editor has done to the blank lines.
    for text in re.split(r"(?m)^(?=PMID-)", unmarked_text(path))[1:]:
        # Biopython joins a tag's lines, or lists them, whether they go on with a value or begin another.
        repeated = {tag: values_of(tag, text) for tag in ("OAB", "OABL", *RELATIONS)}
        yield Medline.read(filter(str.strip, text.split("\n"))) | repeated


def values_of(tag: str, text: str) -> list[str]:
    return [" ".join(value.split()) for value in re.findall(rf"\n{tag:4}- (.*(?:\n+ {{6}}.*)*)", text)]


def other_abstract(record: dict[str, Any]) -> str | None:
    """The English one, if there are several."""
    english = [text for text, language in zip(record["OAB"], record["OABL"], strict=False) if language == "eng"]
    texts = (text.removeprefix("Publisher: ") for text in [*english, *record["OAB"]])
    return next((text for text in texts if text != NOT_HELD), None)


def fields(record: dict[str, Any]) -> Fields:
    doi = re.search(r"(\S+)\s+\[doi\]", joined([*record.get("AID", []), record.get("LID")]) or "")
    links = [(relation, citation) for tag, relation in RELATIONS.items() for citation in record[tag]]
    return from_links(links, "Preprint" in record.get("PT", [])) | {
        "record_id": record["PMID"],
        "title": first(record, "TI", "BTI", "TT"),
        "abstract": record.get("AB") or other_abstract(record),
        "authors": joined(first(record, "FAU", "AU", "CN"), "; "),
        # A book's date is that of its first chapter, which may be decades before this one.
        "published": first(record, "CTDT", "DP"),
        "online": record.get("DEP"),
        "doi": doi and doi[1],
        "pmid": record["PMID"],
        "venue": first(record, "JT", "TA", "BTI"),
        "kind": joined(record.get("PT"), "; "),
    }


EXPORT = Export(lambda opening: opening.has(r"^PMID- *\d"), from_records(records, fields))
