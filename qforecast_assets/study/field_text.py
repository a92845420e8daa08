"""The field files that qforecast writes for the user, and what such a field is called."""

import re
from collections.abc import Mapping
from datetime import date
from pathlib import Path

import tomlkit

from qforecast_assets.common.errors import QforecastError
from qforecast_assets.common.reading.decoding import read_text
from qforecast_assets.common.reading.paper_ids import ARCHIVES
from qforecast_assets.common.toml_files import MAX_BYTES, validate
from qforecast_assets.study.field import Field, Subfield, built_in_fields, load_field, locate_field

CATEGORY = "|".join(
    [
        *ARCHIVES,
        "econ|eess|q-fin|stat",
        r"(?:astro-ph|cs|econ|eess|math|nlin|q-bio|q-fin|stat)\.[a-z]{2}",
        r"(?:cond-mat|physics)\.(?:[a-z]+-[a-z]+|optics|other|soft)",
    ]
)


def names_categories(text: str) -> bool:
    """Whether it has the form of one or more of arXiv's categories."""
    names = text.replace(",", " ").split()
    return bool(names) and all(re.fullmatch(CATEGORY, name, re.IGNORECASE | re.ASCII) for name in names)


def new_field(choice: str) -> tuple[Field, bytes]:
    """The field that `--field` names, and its file."""
    if names_categories(choice) and choice.lower() not in built_in_fields() and not Path(choice).is_file():
        choice = f"arxiv:{choice}"
    service, colon, selection = choice.partition(":")
    service = service.lower()
    if not colon or service not in ("arxiv", "openalex"):
        path = locate_field(choice)
        return load_field(path), path.read_bytes()
    if not selection.strip(", "):
        raise QforecastError(f"{choice!r} does not say what to harvest. Write arxiv:cs.CL or openalex:T10028.")
    document = tomlkit.parse(locate_field("auto").read_text(encoding="utf-8"))
    document["name"] = re.sub(r"[^a-z0-9]+", "-", choice.lower())[:64].strip("-")
    if service == "arxiv":
        document["categories"] = selection.replace(",", " ").split()
    else:
        document["openalex"] = selection
    return validate(Field, document.unwrap(), choice), tomlkit.dumps(document).encode()


def field_name(field: Field, root: Path) -> str:
    """For readers. A field that is found in the papers has no name but its study's, and seals keep "auto"."""
    return root.resolve().name if field.name == "auto" else field.name


def with_subfields(path: Path, subfields: Mapping[str, Subfield], found_through: date) -> str:
    """The file's text, with these in place of its own."""
    document = tomlkit.parse(read_text(path, MAX_BYTES))
    document.pop("subfields", None)
    document["found_through"] = tomlkit.item(found_through).comment("no earlier cutoff can use these subfields")
    lines = [tomlkit.dumps(document).rstrip()]
    for name, subfield in subfields.items():
        lines += ["", f"[subfields.{name}]", f'topic = "{subfield.topic}"']
        for weight, phrases in subfield.phrases.items():
            lines += [f"phrases.{weight} = [", *(f"    '{phrase}'," for phrase in phrases), "]"]
    return "\n".join([*lines, ""])
