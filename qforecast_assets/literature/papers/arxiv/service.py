"""What arXiv's two interfaces share: one pace, one way of throttling, and XML that is not always legal."""

import re
from typing import Any

from lxml import etree

from qforecast_assets.common.http import Service
from qforecast_assets.common.service_settings import Network

PAUSE_SECONDS = 3
FORBIDDEN = re.compile("[^\t\n\r\x20-\ud7ff\ue000-\ufffd\U00010000-\U0010ffff]")
REFERENCE = re.compile(r"&#(?:x([0-9a-fA-F]{1,20})|([0-9]{1,20}));")


class Arxiv(Service):
    throttling_statuses = (406, 429)

    def __init__(self, url: str, settings: Network, remedy: str = "") -> None:
        super().__init__("arXiv", url, settings, PAUSE_SECONDS, remedy)


def with_legal_characters(content: bytes) -> bytes:
    """A space for each that XML forbids, as in text from any other source."""

    def legal(reference: re.Match[str]) -> str:
        code = int(reference[1], 16) if reference[1] else int(reference[2])
        return " " if code > 0x10FFFF or FORBIDDEN.match(chr(code)) else reference[0]

    return FORBIDDEN.sub(" ", REFERENCE.sub(legal, content.decode(errors="replace"))).encode()


def parse_xml(content: bytes) -> Any:
    """Not with lxml's `recover`, which would take half a page for a whole one."""
    parser = etree.XMLParser(resolve_entities=False, no_network=True)
    try:
        try:
            return etree.fromstring(content, parser)
        except etree.XMLSyntaxError:
            return etree.fromstring(with_legal_characters(content), parser)
    except etree.XMLSyntaxError as error:
        raise ValueError(f"it is not well-formed XML: {error}") from None
