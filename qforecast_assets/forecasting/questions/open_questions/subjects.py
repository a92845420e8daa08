"""What a question is about, without the words that make it a question."""

import re

import polars as pl

from qforecast_assets.common.text import sentences
from qforecast_assets.common.text.cleaning import fast
from qforecast_assets.common.text.terms import STOP_WORDS, TOKEN
from qforecast_assets.forecasting.questions import templates
from qforecast_assets.forecasting.questions.open_questions import markers

QUOTING_FRAMES = [re.escape(frame.split('"')[0].lower()) for frame in templates.FRAMES.values()]
FRAME_WORDS = (
    r"^(?:is it (?:true|the case) that|can we tell|what (?:governs|explains|is known about|is the best way)"
    r"|how can the challenge of)\b|\b(?:be (?:overcome|resolved|explained)|hold)\?$"
)
# Longer markers come first, as the first that fits is taken.
MARKER_WORDS = (
    rf"{markers.OPEN_PROBLEM}|{markers.CONFLICT}|\b(?:{sentences.OPEN_PROBLEM}|{sentences.CONFLICT})\w*"
    rf"|\b(?:{markers.UNKNOWN}|long[- ]?standing|conjectur\w+|remains?)\b"
)


def subject_of(questions: pl.Series) -> pl.Series:
    """The topic words in their order, in lower case. A question with none gives an empty text."""
    unframed = (
        questions.cast(pl.String)
        .str.to_lowercase()
        .str.replace_all(fast("|".join([*QUOTING_FRAMES, FRAME_WORDS])), " ")
    )
    words = unframed.str.replace_all(fast(MARKER_WORDS), " ").str.extract_all(TOKEN)
    return words.list.eval(pl.element().filter(~pl.element().is_in(STOP_WORDS))).list.join(" ")
