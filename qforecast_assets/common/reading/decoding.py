"""Bytes into text."""

from pathlib import Path

from qforecast_assets.common.errors import QforecastError


def decode(content: bytes) -> str:
    """By the byte-order mark, else as UTF-8, else as Windows saves it."""
    from bs4.dammit import UnicodeDammit

    text = UnicodeDammit(content, user_encodings=["utf-8", "cp1252"]).unicode_markup if content else ""
    return (text or "").replace("\r\n", "\n").replace("\r", "\n")


def require_file(path: Path, max_bytes: int) -> None:
    if not path.is_file():
        raise QforecastError(f"There is no file {path}.")
    if path.stat().st_size > max_bytes:
        raise too_large(path, max_bytes)


def too_large(path: Path, max_bytes: int) -> QforecastError:
    return QforecastError(f"{path} is larger than the limit of {max_bytes / 1e6:,.0f} MB. Split it.")


def read_text(path: Path, max_bytes: int) -> str:
    require_file(path, max_bytes)
    return decode(path.read_bytes())
