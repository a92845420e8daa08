"""RIS and Web of Science's plain text, which put a two-letter tag before each field."""

import re
from pathlib import Path

import rispy

from qforecast_assets.common.errors import QforecastError
from qforecast_assets.common.reading.formats import whole_text

Tags = dict[str, list[str]]


def unmarked_text(path: Path) -> str:
    """Exports that were joined into one file each bring their byte-order mark."""
    return whole_text(path).replace("\ufeff", "")


def tagged_records(path: Path, parser: type[rispy.RisParser]) -> list[Tags]:
    """Each record's lines by their tag."""
    # A word processor or a web page changes the spaces and the dash after a tag, and its field would be lost.
    text = re.sub(r"(?m)^([A-Z][A-Z\d])[ \xa0]{2}[-–—][ \xa0]?", r"\1  - ", unmarked_text(path))
    start = parser.START_TAG
    # With no other tag mapped, rispy keeps every line under its own tag.
    records = rispy.loads(text, implementation=parser, mapping={start: start, parser.UNKNOWN_TAG: "tags"})
    # It passes over a record that does not end.
    if len(records) < len(re.findall(rf"(?m)^{start}(  -| \S+ *$)", text)):
        raise QforecastError(f"{path} is cut short or damaged: a record has no ER line. Export it again.")
    return [{**record.get("tags", {}), start: [record[start]]} for record in records]
