"""Names for ways of labelling: candidates, judge with its version, and horizon."""

import re
import unicodedata

from qforecast_assets.common.errors import QforecastError
from qforecast_assets.study.folder import StudyFolder
from qforecast_assets.study.ledger.entries import Labelling
from qforecast_assets.study.ledger.instrument import CANDIDATES_MARK, Instrument
from qforecast_assets.study.settings import LOCAL_V1, Settings, matching_baseline, openai_model

RUBRIC_VERSION = "r1"
HUMAN = "human/"
# Begins the name of an imported forecast.
OUTSIDE = "outside"


def judge_name(settings: Settings) -> str:
    model = openai_model(settings.judge)
    if model is None:
        return LOCAL_V1 if settings.judge == "local" else settings.judge
    limit, effort = settings.llm.abstract_characters, settings.llm.effort_of(model)
    return f"{model}@{RUBRIC_VERSION}" + (f"-{limit}c" if limit else "") + (f"-{effort}" if effort else "")


def own_instrument(settings: Settings, outcome: str, measure: str | None = None) -> Instrument:
    maker = measure or judge_name(settings)
    if outcome == "retrieval":
        maker += CANDIDATES_MARK[settings.candidates]
    return Instrument(f"{outcome}/{maker}/{settings.horizon_years}y")


def is_own_instrument(settings: Settings, instrument: Instrument) -> bool:
    """Whether the study, as it is set up now, makes these labels."""
    return instrument.kind is not None and instrument == own_instrument(settings, instrument.kind)


def retrieval_instrument(settings: Settings) -> Instrument:
    return own_instrument(settings, "retrieval")


def training_instrument(settings: Settings) -> Instrument:
    return retrieval_instrument(settings) if settings.train_on == "own" else Instrument(settings.train_on)


def persistence_for(instrument: Instrument) -> str:
    return matching_baseline(instrument.maker, instrument.is_judged and instrument.is_over_field)


def validate_name(name: str) -> str:
    """Names that users give hold no slash, so they cannot pass for an instrument of ours."""
    name = " ".join(unicodedata.normalize("NFKC", name).split())
    if (
        not re.fullmatch(r"\w[\w\u0300-\u0dff .:+'’-]*", name)
        or len(name.encode()) > 50
        or name.lower() in ("own", OUTSIDE)
    ):
        raise QforecastError(f"{name!r} cannot name a rater. Use a short name of letters, digits, spaces and . : + - _")
    return name


def known_spelling(study: StudyFolder, name: str) -> str:
    """`Alice` and `alice` are one rater, spelt as the study first had it."""

    def folded(text: str) -> str:
        return unicodedata.normalize("NFKC", text).casefold()

    known = [*(entry.instrument for entry in study.ledger.entries(Labelling)), study.settings.train_on]
    return name if name in known else next((other for other in known if folded(other) == folded(name)), name)


def given_instrument(study: StudyFolder, name: str, prefix: str = "") -> str:
    """The instrument under which a rater's labels are stored."""
    instrument = known_spelling(study, prefix + validate_name(name))
    if any(entry.instrument == instrument for entry in study.ledger.withdrawals()):
        raise QforecastError(f"The labels of {instrument} were withdrawn. Give another name, or use `withdraw --undo`.")
    return instrument


def find_instrument(wanted: str, known: list[str]) -> str:
    """The instrument with this name, or the only one whose name contains it."""
    matches = [wanted] if wanted in known else [name for name in known if wanted.lower() in name.lower()]
    if len(matches) > 1:
        matches = [name for name in matches if name.startswith("retrieval/")]
    if len(matches) != 1:
        raise QforecastError(
            f"{wanted!r} does not name one instrument. This study has: {', '.join(known) or 'none yet'}."
        )
    return matches[0]


def labelled_instrument(study: StudyFolder, wanted: str | None) -> str:
    known = sorted({name for _, name in study.ledger.judged_labellings()})
    return find_instrument(wanted, known) if wanted else retrieval_instrument(study.settings)
