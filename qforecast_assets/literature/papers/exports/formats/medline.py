"""PubMed's MEDLINE text, which it saves as .nbib or .txt."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from Bio import Medline

from qforecast_assets.literature.papers.exports.export import Export, Fields, first, from_records, joined
from qforecast_assets.literature.papers.exports.tagged import unmarked_text


def records(path: Path) -> Iterator[dict[str, Any]]:
    # A record starts at its PMID, whatever an editor has done to the blank lines.
    for text in re.split(r"(?m)^(?=PMID-)", unmarked_text(path))[1:]:
        yield Medline.read(filter(str.strip, text.split("\n")))


def fields(record: dict[str, Any]) -> Fields:
    doi = re.search(r"(\S+)\s+\[doi\]", joined([*record.get("AID", []), record.get("LID")]) or "")
    return {
        "record_id": record["PMID"],
        "title": first(record, "TI", "BTI", "TT"),
        "abstract": record.get("AB"),
        "authors": joined(first(record, "FAU", "AU", "CN"), "; "),
        # A book's date is that of its first chapter, which may be decades before this one.
        "published": first(record, "CTDT", "DP"),
        "online": record.get("DEP"),
        "doi": doi and doi[1],
        "pmid": record["PMID"],
        "withdrawn": "Retracted Publication" in record.get("PT", []),
    }


EXPORT = Export(lambda opening: opening.has(r"^PMID- *\d"), from_records(records, fields))
