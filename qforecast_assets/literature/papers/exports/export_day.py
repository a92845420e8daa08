"""When a file of papers was made."""

import re
from collections.abc import Iterable
from datetime import date

from qforecast_assets.common.reading.values import whole_day

# Journals date papers into next year, but not beyond it.
YEARS_AHEAD = 1


def export_day(notes: str) -> str | None:
    """Scopus's RIS and BibTeX say it in a note, which reference managers keep."""
    found = re.search(r"Export Date: (\d\d? \w+ \d{4})", notes)
    return found[1] if found else None


def day_made(exported: Iterable[str], saved: date, newest: date) -> date:
    """By what its records say, and by the day on which it was last saved.

    A day long before its `newest` paper is not believed: a clock was wrong, or only the older records name one.
    """
    readings = (whole_day(text, day_first) for text in exported for day_first in (False, True))
    stated = max(filter(None, readings), default=date.max)
    return min((day for day in (stated, saved) if day.year >= newest.year - YEARS_AHEAD), default=date.max)
