"""RIS, as Scopus, Web of Science, Zotero, EndNote, Ovid and publishers write it."""

import re

import rispy

from qforecast_assets.literature.papers.exports.export import Export, Fields, first, from_records, joined
from qforecast_assets.literature.papers.exports.tagged import Tags, tagged_records


def fields(record: Tags) -> Fields:
    def text(*tags: str) -> str:
        return joined(first(record, *tags)) or ""

    year, day, links = text("PY", "Y1"), text("DA"), text("UR")
    scopus = re.search(r"(?:eid=2-s2\.0-|scopus\.com/pages/publications/)(\d+)", links)
    # Some services put in DA the day on which they indexed the record.
    is_of_year = year[:4] in day or not re.search(r"\d{4}", day)
    is_pubmed = any(re.match(r"(?i)pubmed|(ovid )?medline|nlm$", text(tag)) for tag in ("DB", "DP"))
    return {
        "record_id": f"2-s2.0-{scopus[1]}" if scopus else text("AN", "ID"),
        "title": text("TI", "T1", "CT", "BT"),
        "abstract": text("AB", "N2"),
        "authors": joined(first(record, "AU", "A1"), "; "),
        # 2020/05/03/ and 2020///Spring are RIS's own forms.
        "published": "-".join(filter(None, (day if day and is_of_year else year).split("/")[:3])),
        "year": year[:4],
        "online": text("C6") if text("AN").startswith("WOS:") else None,
        "doi": text("DO", "DI", "L3", "M3"),
        "pmid": text("C2") if scopus else text("AN") if is_pubmed else None,
        "other_ids": [links, text("T2", "JO", "JF")],
        "url": links.partition(" ")[0],
    }


EXPORT = Export(
    lambda opening: opening.has(r"^TY  - "),
    from_records(lambda path: tagged_records(path, rispy.RisParser), fields),
    pads_dates=True,
)
