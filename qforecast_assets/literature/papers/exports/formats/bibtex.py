"""BibTeX and BibLaTeX, as ADS, Scopus, Web of Science, arXiv and reference managers write them."""

import re
from collections.abc import Iterator
from pathlib import Path

import bibtexparser
from bibtexparser.model import Entry, ParsingFailedBlock

from qforecast_assets.common.text.latex import without_text_commands
from qforecast_assets.literature.papers.exports.export import Export, Fields, first, from_records, joined
from qforecast_assets.literature.papers.exports.export_day import export_day
from qforecast_assets.literature.papers.exports.tagged import unmarked_text


def records(path: Path) -> Iterator[dict[str, str] | None]:
    for block in bibtexparser.parse_string(unmarked_text(path)).blocks:
        # An entry whose key, or one of whose fields, is repeated is still whole.
        while isinstance(block, ParsingFailedBlock) and block.ignore_error_block:
            block = block.ignore_error_block
        if isinstance(block, Entry):
            yield {field.key.lower(): str(field.value) for field in block.fields} | {
                "_key": block.key,
                "_type": block.entry_type.lower(),
            }
        elif isinstance(block, ParsingFailedBlock):
            yield None


def fields(entry: dict[str, str]) -> Fields:
    def text(*names: str) -> str:
        return without_text_commands(first(entry, *names) or "")

    def verbatim(*names: str) -> str:
        return re.sub(r'[{}\\"]', "", first(entry, *names) or "").strip()

    archive, eprint = verbatim("archiveprefix", "eprinttype").lower(), verbatim("eprint", "arxivid")
    year, month, day = verbatim("year"), verbatim("month"), verbatim("day")
    spelt = "-".join(filter(None, [year, month, day])) if month.isdigit() else f"{month} {month and day} {year}"
    # ADS and some publishers give this type to single papers too.
    is_volume = entry["_type"] == "proceedings" and "author" not in entry
    return {
        "record_id": verbatim("unique-id", "_key"),
        "title": text("title"),
        "abstract": text("abstract").rstrip("\\ "),
        "authors": re.sub(r"\s+and\s+", "; ", text("author")),
        # BibLaTeX writes a range as 2020-05/2020-06.
        "published": verbatim("date").rpartition("/")[2] or spelt,
        "year": year,
        "online": verbatim("earlyaccessdate"),
        "doi": verbatim("doi"),
        "pmid": eprint if archive in ("pubmed", "pmid") else verbatim("pmid"),
        "other_ids": [archive in ("", "arxiv") and f"arXiv:{eprint}", verbatim("journal", "journaltitle")],
        "url": verbatim("url", "adsurl"),
        "referenced_works": verbatim("cited-references"),
        # ADS names journals by macros, such as \apj.
        "venue": text("journal", "journaltitle", "booktitle").removeprefix("\\")
        or (archive == "arxiv" and "arXiv")
        or None,
        "kind": joined(["front matter" if is_volume else entry["_type"], verbatim("type")], "; "),
        "exported_on": verbatim("da") or export_day(verbatim("note")),
    }


EXPORT = Export(lambda opening: opening.has(r"^\s*@\w+\s*[{(][^=]*=\s*[{\"\w]"), from_records(records, fields))
