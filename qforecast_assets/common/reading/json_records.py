"""The records of a JSON export of any size: one to a line, in an array, or in a service's reply."""

import codecs
import json
from collections.abc import Iterator, Set
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace
from typing import IO, Any

import ijson
import msgspec
from xopen import xopen

from qforecast_assets.common.errors import QforecastError

# Where records are kept, in ijson's notation. A saved list of replies has `item` in front.
PLACES = {"", "item", "results.item", "item.results.item", "docs.item", "response.docs.item", "item.response.docs.item"}
RECORD_KEYS = {"title", "display_name", "bibcode"}
# A paper with thousands of authors takes several megabytes.
MAX_LINE_BYTES = 50_000_000


@contextmanager
def open_as_utf8(path: Path) -> Iterator[Any]:
    with xopen(path, "rb", threads=0) as file:
        encoding = json.detect_encoding(file.read(4))
    with xopen(path, "rb", threads=0) as file:
        # Only `read` recodes, and ijson would rather use `readinto`.
        yield file if encoding == "utf-8" else SimpleNamespace(read=codecs.EncodedFile(file, "utf-8", encoding).read)


def place_of_records(file: IO[bytes]) -> str | None:
    events = ijson.parse(file, multiple_values=True)
    return next((at for at, event, key in events if event == "map_key" and at in PLACES and key in RECORD_KEYS), None)


def json_records(path: Path, shape: Any = Any) -> Iterator[Any]:
    """None stands for a broken line. A TypedDict as `shape` saves the time of parsing what it leaves out."""
    with naming_json_faults(path):
        with open_as_utf8(path) as file:
            place = place_of_records(file)
        if place is None:
            yield from nested_records(path, {*RECORD_KEYS, "id", "doi"})
        elif place == "" and has_object_lines(path):
            yield from json_lines(path, shape)
        else:
            with open_as_utf8(path) as file:
                yield from ijson.items(file, place, multiple_values=True, use_float=True)


def nested_records(path: Path, keys: Set[str]) -> Iterator[Any]:
    """The outermost objects that have one of these keys, however they are wrapped. One reply at a time is in memory."""

    def within(value: Any) -> Iterator[Any]:
        if isinstance(value, dict) and not keys.isdisjoint(value):
            yield value
        elif isinstance(value, dict | list):
            for part in value.values() if isinstance(value, dict) else value:
                yield from within(part)

    if has_object_lines(path):
        for line in json_lines(path, Any):
            yield from [None] if line is None else within(line)
        return
    with naming_json_faults(path):
        with open_as_utf8(path) as file:
            _, event, _ = next(ijson.parse(file, multiple_values=True))
        with open_as_utf8(path) as file:
            place = "item" if event == "start_array" else ""
            for value in ijson.items(file, place, multiple_values=True, use_float=True):
                yield from within(value)


def has_object_lines(path: Path) -> bool:
    """Whether its first line is one whole object."""
    with xopen(path, "rb", threads=0) as file:
        first = file.readline(MAX_LINE_BYTES).removeprefix(codecs.BOM_UTF8)
    try:
        msgspec.json.decode(first, type=dict[str, msgspec.Raw])
    except msgspec.DecodeError, UnicodeError, RecursionError:
        return False
    return True


@contextmanager
def naming_json_faults(path: Path) -> Iterator[None]:
    try:
        yield
    except ijson.JSONError as error:
        cause = error.args[0].decode(errors="replace") if isinstance(error.args[0], bytes) else str(error)
        raise QforecastError(
            f"{path} is not valid JSON: {cause.splitlines()[0].rstrip('.')}. Export it again."
        ) from None


def json_lines(path: Path, shape: Any) -> Iterator[Any]:
    parse = msgspec.json.Decoder(shape).decode
    with xopen(path, "rb", threads=0) as file:
        for number, line in enumerate(iter(lambda: file.readline(MAX_LINE_BYTES), b""), start=1):
            if len(line) == MAX_LINE_BYTES:
                raise QforecastError(f"{path}, line {number} is over {MAX_LINE_BYTES:,} bytes long.")
            try:
                if not line.isspace():
                    yield parse(line.removeprefix(codecs.BOM_UTF8))
            except msgspec.DecodeError, UnicodeError, RecursionError:
                yield None
