"""A field file: arXiv categories, subfield phrases and lexicons."""

import re
from datetime import date
from functools import cached_property
from pathlib import Path
from typing import Annotated, Self

import pydantic
from pydantic import AfterValidator

from qforecast_assets.common.canonical import digest_of
from qforecast_assets.common.errors import QforecastError
from qforecast_assets.common.text.cleaning import with_ascii_boundaries
from qforecast_assets.common.toml_files import Section, read_toml, validate

BUILT_IN = Path(__file__).parent / "fields"
ESCAPE_OR_CLASS_OR_CHARACTER = re.compile(r"\\.|\[(?:\\.|[^\]])*\]|\(\?:| \.\.\. |.")


def phrase_pattern(phrase: str) -> str:
    """A phrase as a regular expression over lower-case text."""
    shorthand = {"-": "[- ]", " ... ": ".{0,40}"}
    pieces = ESCAPE_OR_CLASS_OR_CHARACTER.findall(phrase)
    return "".join(shorthand.get(piece, piece if piece[0] == "\\" else piece.lower()) for piece in pieces)


def validate_phrase(phrase: str) -> str:
    try:
        matches_nothing = re.search(phrase_pattern(phrase), "")
    except re.error as error:
        raise ValueError(f"{phrase!r} is not a valid pattern ({error})") from None
    if matches_nothing:
        raise ValueError(f"{phrase!r} matches every paper")
    if re.search(r"\(\?<?[=!]|\\[1-9]", phrase):
        raise ValueError(f"{phrase!r} uses look-around or a back-reference, which are not supported")
    return phrase


Phrase = Annotated[str, AfterValidator(validate_phrase)]
Name = Annotated[str, pydantic.Field(pattern=r"^[a-z0-9][a-z0-9_-]{0,63}$")]
Category = Annotated[str, pydantic.Field(pattern=r"^[A-Za-z][A-Za-z.-]*$")]


class Subfield(Section):
    topic: str = pydantic.Field(min_length=1)
    categories: list[Category] = []
    phrases: dict[Annotated[int, pydantic.Field(ge=1, le=100)], list[Phrase]] = pydantic.Field(min_length=1)

    @property
    def all_phrases(self) -> list[str]:
        return [phrase for phrases in self.phrases.values() for phrase in phrases]


class Field(Section):
    name: Name
    simulated: bool = False
    # With none, the field takes every paper that it is given.
    categories: list[Category] = []
    # What to harvest from OpenAlex.
    openalex: str | None = pydantic.Field(default=None, pattern=r"^\S+$")
    threshold: int = pydantic.Field(default=4, ge=1)
    conflict_markers: list[Phrase] = []
    open_problem_markers: list[Phrase] = []
    terms_of_art: list[Phrase] = []
    objects: list[Phrase] = []
    quantities: list[Phrase] = []
    planned_facilities: list[Annotated[str, pydantic.Field(min_length=1)]] = []
    facilities: dict[Annotated[str, pydantic.Field(min_length=1)], int] = {}
    english_only: bool = False
    find_subfields: bool = False
    # The last day of the papers that the subfields were found in.
    found_through: date | None = None
    subfields: dict[Name, Subfield] = pydantic.Field(default={}, max_length=200)

    @pydantic.model_validator(mode="after")
    def require_subfields(self) -> Self:
        if not (self.subfields or self.find_subfields):
            raise ValueError("it has no subfields. Write some, or set find_subfields = true")
        return self

    @cached_property
    def digest(self) -> str:
        """Of what the file says, so comments and layout may change."""
        return digest_of(self.model_dump(mode="json", exclude_defaults=True))


def load_field(path: Path) -> Field:
    return validate(Field, read_toml(path), path)


def built_in_fields() -> dict[str, Path]:
    return {path.stem: path for path in BUILT_IN.glob("*.toml")}


def locate_field(name_or_file: str) -> Path:
    built_in = built_in_fields()
    path = built_in.get(name_or_file, Path(name_or_file))
    if not path.is_file():
        raise QforecastError(
            f"No field is called {name_or_file!r}. Give a field file, arxiv:CATEGORY, openalex:ID, "
            f"or one of {', '.join(sorted(built_in))}."
        )
    return path


def any_of(phrases: list[str]) -> str:
    """One pattern over lower-case text."""
    return with_ascii_boundaries("|".join(f"(?:{phrase_pattern(phrase)})" for phrase in phrases) or r"[^\s\S]")
