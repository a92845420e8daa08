"""The published study's FREEZE*.json: file names with their digests under the key `sha256`."""

import hashlib
import json
from collections.abc import Mapping
from pathlib import Path


def freeze_files(path: Path) -> list[Path]:
    return [path] if path.is_file() else sorted(path.glob("FREEZE*.json"))


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def digest_faults(folder: Path, digests: Mapping[str, str], listing: str) -> list[str]:
    faults = []
    for name, digest in digests.items():
        path = (folder / name).resolve()
        if not (path.is_relative_to(folder.resolve()) and path.is_file()):
            faults.append(f"{name} is listed in {listing}, but is not in the folder.")
        elif file_digest(path) != digest.lower():
            faults.append(f"{name} does not match its digest in {listing}.")
    return faults


def freeze_faults(path: Path) -> list[str]:
    faults = []
    for file in freeze_files(path):
        try:
            digests = {name: str(digest) for name, digest in json.loads(file.read_bytes())["sha256"].items()}
        except ValueError, LookupError, AttributeError, TypeError:
            digests = {}
        faults += (
            digest_faults(file.parent, digests, file.name)
            if digests
            else [f"{file.name} lists no digests under `sha256`."]
        )
    return faults
