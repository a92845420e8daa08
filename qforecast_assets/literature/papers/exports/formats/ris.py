"""RIS, as Scopus, Web of Science, Zotero, EndNote, Ovid and publishers write it."""

import re

import rispy

from qforecast_assets.literature.papers.exports.export import Export, Fields, first, from_records, joined
from qforecast_assets.literature.papers.exports.export_day import export_day
from qforecast_assets.literature.papers.exports.tagged import Tags, tagged_records

TYPES = {"DATA": "dataset", "JOUR": "article"}


def as_date(text: str) -> str:
    """2020/05/03/ and 2020///Spring are RIS's own forms."""
    return "-".join(filter(None, text.split("/")[:3]))


def is_exact(text: str) -> bool:
    """A whole date, and not a first, which may be padding."""
    return re.match(r"\d{4}[/-]\d\d?[/-](0?[2-9]|[1-3]\d)\b", text) is not None


def fields(record: Tags) -> Fields:
    def text(*tags: str) -> str:
        return joined(first(record, *tags)) or ""

    year, links = text("PY", "Y1")[:4], text("UR", "L2", "LK")
    scopus = re.search(r"(?:eid=2-s2\.0-|scopus\.com/pages/publications/)(\d+)", links)
    # Some services put in DA the day on which they indexed the record.
    days = [day for day in (text("DA"), text("Y1"), text("PY")) if year in day or not re.search(r"\d{4}", day)]
    # The first that says more than the year.
    day = next((day for day in days if day.strip("/") not in ("", year)), text("PY", "Y1"))
    databases = [text("DB"), text("DP")]
    is_embase = "embase" in " ".join([*databases, links]).lower() or re.fullmatch(r"L\d+", text("U2"))
    is_pubmed = any(re.match(r"(?i)pubmed|(ovid )?medline|nlm$", name) for name in databases)
    is_wos = text("AN").startswith("WOS:")
    if scopus or is_embase:
        pmid = text("C2" if scopus else "C5")
    else:
        # Ovid has it in ID, where reference managers have a number of their own.
        pmid = text("AN", "ID" if databases[0].startswith("Ovid") else "AN") if is_pubmed else ""
    return {
        "record_id": f"2-s2.0-{scopus[1]}" if scopus else text("U2" if is_embase else "AN", "AN", "ID"),
        "title": text("TI", "T1", "CT", "BT"),
        "abstract": text("AB", "N2"),
        "authors": joined(first(record, "AU", "A1"), "; "),
        "published": as_date(day),
        "year": year,
        # Publishers put the release online in Y1, which may be in the year before the issue's.
        "online": text("C6") if is_wos else as_date(text("Y1")) if is_exact(text("Y1")) else None,
        "doi": text("DO", "DI", "L3", "M3"),
        "pmid": pmid,
        "other_ids": [links, text("T2", "JO", "JF")],
        "url": links.partition(" ")[0],
        "venue": text("JF", "T2", "JO", "JA", "J2") or (text("BT") if text("TI", "T1") else None),
        "kind": joined([TYPES.get(text("TY")), *record.get("M3", []), *record.get("PT", [])], "; "),
        "exported_on": export_day(text("N1")),
    }


EXPORT = Export(
    lambda opening: opening.has(r"^TY  - "),
    from_records(lambda path: tagged_records(path, rispy.RisParser), fields),
    pads_dates=True,
)
