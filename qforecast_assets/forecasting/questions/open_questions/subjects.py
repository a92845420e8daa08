"""What a question is about, without the words that make it a question."""

import re

import polars as pl

from qforecast_assets.common.text import sentences
from qforecast_assets.common.text.cleaning import with_ascii_boundaries
from qforecast_assets.forecasting.questions import templates
from qforecast_assets.forecasting.questions.open_questions import markers

QUOTING_FRAMES = "|".join(re.escape(frame.split('"')[0].lower()) for frame in templates.FRAMES.values())
PLAIN_FRAMES = (
    r"^(?:is it (?:true that|possible to)|can we tell|what (?:governs|explains|is known about))\b"
    r"|\b(?:be (?:achieved|(?:re)?solved|explained)|hold)\?$"
)
# "Anomalous" is as often part of a name.
QUOTED_MARKERS = f"{sentences.OPEN_PROBLEM}|{sentences.CONFLICT}".replace("|anomalous", "")
# The first that fits is taken, so whole phrases come before single words.
MARKER_WORDS = (
    rf"\b(?:{markers.IS_OPEN}|{markers.OPEN_QUESTION}|{markers.LITTLE_IS_KNOWN}|{markers.AT_ODDS}|{markers.DISCREPANCY}"
    rf"|{markers.UNKNOWN}|(?:{QUOTED_MARKERS})\w*|long[- ]?standing|conjectur\w+|remains?)\b"
)


def unframed(questions: pl.Series) -> pl.Series:
    plain = (
        questions.cast(pl.String)
        .str.to_lowercase()
        .str.replace_all(with_ascii_boundaries(f"{QUOTING_FRAMES}|{PLAIN_FRAMES}"), " ")
    )
    return plain.str.replace_all(with_ascii_boundaries(MARKER_WORDS), " ")
