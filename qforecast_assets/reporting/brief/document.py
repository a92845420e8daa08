"""What a brief is made of, whatever it is written as. All of its text is plain: none of it is ever markup."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Words:
    text: str
    bold: bool = False
    url: str | None = None


Line = list[Words]


@dataclass(frozen=True)
class Heading:
    text: str


@dataclass(frozen=True)
class Paragraph:
    line: Line
    is_note: bool = False


@dataclass(frozen=True)
class Chart:
    png: bytes
    # For a reader who cannot see it.
    description: str


@dataclass(frozen=True)
class Entry:
    """One problem or theme."""

    title: str
    lines: list[Line]
    chart: Chart | None


Block = Heading | Paragraph | Entry


@dataclass(frozen=True)
class Brief:
    title: str
    blocks: list[Block]


def printable(text: str) -> str:
    """A line break could begin new markup, and XML has no place for control characters."""
    return "".join(character if character.isprintable() else " " for character in text)
