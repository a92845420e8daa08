"""Text cells into dates, yes/no answers and probabilities. What is unreadable becomes null."""

import logging
import re
import warnings
from collections.abc import Sequence
from datetime import UTC, date, datetime
from functools import lru_cache
from pathlib import Path

import polars as pl
from dateutil import parser

from qforecast_assets.common.errors import QforecastError
from qforecast_assets.common.reading.reader import refuse_rows

log = logging.getLogger("qforecast")
YES_NO = {
    # As people and their spreadsheets write them in other languages.
    **dict.fromkeys(["ja", "oui", "sí", "si", "sì", "sim", "wahr", "vrai", "verdadero", "vero", "waar"], True),
    **dict.fromkeys(["nein", "nee", "nej", "non", "não", "falsch", "faux", "falso", "onwaar"], False),
    **dict.fromkeys(["true", "t", "yes", "y", "1", "1.0", "1,0", "addressed"], True),
    **dict.fromkeys(["false", "f", "no", "n", "0", "0.0", "0,0", "not addressed", "not_addressed"], False),
}
YEAR_LAST = r"^(\d{1,2})[./ -]+(\d{1,2})[./ -]+\d{4}"


@lru_cache(maxsize=50_000)
def whole_day(text: str, day_first: bool) -> date | None:
    """Null unless the text gives day, month and a four-digit year."""
    if not re.search(r"(?<!\d)(\d{4}|\d{8})(?!\d)", text):
        return None
    day_first = day_first and re.match(YEAR_LAST, text) is not None
    try:
        with warnings.catch_warnings(action="ignore"):
            one, other = (
                parser.parse(text, dayfirst=day_first, default=default)
                for default in (datetime(2000, 1, 1), datetime(2004, 3, 3))
            )
        return None if one != other else (one.astimezone(UTC) if one.tzinfo else one).date()
    except ValueError, OverflowError:
        return None


class DateReader:
    """Reads one file's dates, and remembers whether it puts the day or the month first."""

    def __init__(self, path: Path | str) -> None:
        self.path = path
        self.orders: set[str] = set()

    def __call__(self, cells: pl.Series) -> pl.Series:
        cells = cells.str.normalize("NFKC")
        plain = cells.str.extract(r"^(\d{4}-\d\d-\d\d)(?:[T ][\d:.]+Z?)?$").str.to_date("%F", strict=False)
        others = cells.filter(plain.is_null()).drop_nulls().unique().sort()
        day_first = self.day_first(others)
        spelt = {text: whole_day(text, day_first) for text in others}
        return plain.fill_null(cells.replace_strict(spelt, default=None, return_dtype=pl.Date))

    def day_first(self, cells: pl.Series) -> bool:
        pairs = [(int(m[1]), int(m[2]), text) for text in cells if (m := re.match(YEAR_LAST, text))]
        self.orders |= {"day" for first, second, _ in pairs if first > 12 >= second}
        self.orders |= {"month" for first, second, _ in pairs if second > 12 >= first}
        unclear = [text for first, second, text in pairs if first != second and max(first, second) <= 12]
        if unclear and len(self.orders) != 1:
            raise QforecastError(
                f"{self.path}: the date {unclear[0]!r} could put the day or the month first. Write dates as YYYY-MM-DD."
            )
        return self.orders == {"day"}


def as_yes_no(column: str) -> pl.Expr:
    spelt = pl.col(column).str.normalize("NFKC").str.to_lowercase().str.strip_suffix(".")
    return spelt.replace_strict(YES_NO, default=None, return_dtype=pl.Boolean)


def yes_no(table: pl.DataFrame, column: str, path: Path) -> pl.DataFrame:
    """The column as booleans. Blank cells stay null; anything else is refused."""
    value = as_yes_no(column)
    refuse_rows(table, path, pl.col(column).is_not_null() & value.is_null(), column, "Write true or false.")
    return table.with_columns(value)


def number(column: str) -> pl.Expr:
    """Read with a decimal point or comma, or as a percentage."""
    text = pl.col(column).str.normalize("NFKC").str.replace(",", ".").str.replace("−", "-")
    value = text.str.strip_suffix("%").str.strip_chars().cast(pl.Float64, strict=False)
    return pl.when(text.str.ends_with("%")).then(value / 100).otherwise(value).alias(column)


def probabilities(table: pl.DataFrame, column: str, path: Path) -> pl.DataFrame:
    wrong = pl.col(column).is_not_null() & ~number(column).is_between(0, 1).fill_null(False)
    refuse_rows(table, path, wrong, column, "A probability lies between 0 and 1.")
    return table.with_columns(number(column))


def probability_columns(table: pl.DataFrame, names: Sequence[str]) -> list[str]:
    """Those in which most cells read as probabilities. The rest of their cells then have to."""
    return [
        name for name in names if table.select(number(name).is_between(0, 1).sum() > pl.col(name).count() / 2).item()
    ]


def slug(cell: pl.Expr) -> pl.Expr:
    """`Future Work` and `future_work` are one name."""
    words = cell.str.normalize("NFKC").str.to_lowercase()
    return words.str.replace_all(r"[\W_]+", "_").str.strip_chars("_")


def warn_of_unused(table: pl.DataFrame, names: Sequence[str], path: Path, advice: str) -> None:
    """A column that was meant to count must not vanish without a word."""
    if shown := [f"{name} (such as {table[name].drop_nulls()[0][:20]!r})" for name in names if table[name].count()]:
        log.warning("%s: columns not used: %s. %s", path, ", ".join(shown), advice)
