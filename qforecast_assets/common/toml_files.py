"""Reading the TOML files that users edit."""

import tomllib
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, ValidationError

from qforecast_assets.common.errors import QforecastError, describe_invalid
from qforecast_assets.common.reading.decoding import read_text

MAX_BYTES = 1_000_000


class Section(BaseModel):
    """A misspelt key is an error, never a silent default."""

    model_config = ConfigDict(extra="forbid", frozen=True, str_strip_whitespace=True, allow_inf_nan=False)


def read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(read_text(path, MAX_BYTES))
    except tomllib.TOMLDecodeError as error:
        raise QforecastError(f"{path} is not valid TOML: {error}.") from None


def validate[S: Section](section: type[S], values: dict[str, Any], origin: object) -> S:
    try:
        return section.model_validate(values)
    except ValidationError as error:
        raise QforecastError(f"{origin}: {describe_invalid(error)}.") from None
