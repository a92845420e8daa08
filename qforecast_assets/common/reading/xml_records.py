"""The records of an XML export of any size."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from lxml import etree
from xopen import xopen

from qforecast_assets.common.errors import QforecastError


def xml_records(path: Path, *tags: str) -> Iterator[Any]:
    """Each is emptied when the next is asked for. No DTD or entity is fetched."""
    with xopen(path, "rb", threads=0) as file:
        try:
            for _, record in etree.iterparse(file, tag=tags, resolve_entities=False, no_network=True):
                yield record
                record.clear()
        except etree.XMLSyntaxError as error:
            raise QforecastError(f"{path} is not well-formed XML: {error.msg}. Export it again.") from None
