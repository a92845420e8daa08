"""Which columns a kind of file has, however its header spells them."""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from qforecast_assets.common.errors import QforecastError, WrongKindError


def tidy_name(name: str) -> str:
    return re.sub(r"[^\w.:+-]+", "_", unicodedata.normalize("NFKC", name).strip().lower()).strip("_")


def squash(name: str) -> str:
    return re.sub(r"[\W_]+", "", tidy_name(name))


@dataclass(frozen=True)
class Layout:
    # Our name for each column, and others it goes by, most telling first.
    columns: dict[str, Sequence[str]]
    required: Sequence[str]
    keep_others: bool = False
    # Whether a tab or line break may be what a JSON writer left of \text or \nu.
    restores_latex: bool = True
    # Whether its writer may leave tab-separated cells unquoted, so that a quotation mark is only text.
    bare_tabs: bool = False
    # What the cells of some of our columns look like. By these, a row with too many or too few cells is lined up.
    shapes: Mapping[str, str] = field(default_factory=dict)
    # Columns of free text in which a paragraph would be out of place.
    short: Sequence[str] = ()
    # The start of the name of the columns to which its writer gives more or fewer cells than the header has.
    uneven: str | None = None
    # The user's own choice of a header name for some of our columns.
    chosen: Mapping[str, str] = field(default_factory=dict)
    # Added to the complaint about a missing column.
    advice: str = ""
    max_bytes: int = 500_000_000
    max_rows: int = 200_000
    _renamed: dict[tuple[str, ...], dict[str, str]] = field(default_factory=dict, init=False)

    def choosing(self, chosen: Mapping[str, str]) -> Layout:
        return replace(self, chosen=chosen)

    @cached_property
    def spellings(self) -> dict[str, list[str]]:
        taken = set(map(squash, self.chosen.values()))
        usual = {
            ours: [name for name in map(squash, (ours, *others)) if name not in taken]
            for ours, others in self.columns.items()
        }
        return usual | {ours: [squash(name)] for ours, name in self.chosen.items()}

    def rename(self, header: Iterable[str]) -> dict[str, str]:
        """Header name -> our name, for the columns to keep."""
        names = tuple(header)
        if names not in self._renamed:
            present = {squash(name): name for name in names}
            renamed = {name: tidy_name(name) for name in names if self.keep_others and tidy_name(name)}
            for ours, spellings in self.spellings.items():
                if found := [present[spelling] for spelling in spellings if spelling in present]:
                    renamed[found[0]] = ours
            self._renamed[names] = renamed
        return self._renamed[names]

    def missing(self, header: Iterable[str]) -> list[str]:
        found = self.rename(header).values()
        return [name for name in self.required if not any(option in found for option in name.split(" or "))]

    def require_columns(self, header: Sequence[str], path: Path | str) -> None:
        absent = [name for name in self.chosen.values() if squash(name) not in map(squash, header)]
        if missing := absent or self.missing(header):
            seen = ", ".join(name[:30] for name in header[:12] if name) or "none"
            raise WrongKindError(
                f"{path} has no column for {', '.join(missing)}. Its columns are: {seen}.{self.advice}"
            )
        kept = [squash(name) for name in self.rename(header)]
        everything = [squash(name) for name in header]
        if twice := [name for name in kept if everything.count(name) > 1]:
            raise QforecastError(f"{path} has two columns called {twice[0]}. Rename or remove one.")
