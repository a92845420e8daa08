"""How far to trust a forecast, decided from its figures by fixed rules."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date
from typing import Any

import polars as pl

from qforecast_assets.study.folder import StudyFolder

Estimate = Mapping[str, Any]
# The word is chosen by the lower end of the AUC's interval.
GUIDES = {0.8: "A strong guide", 0.7: "A useful guide", 0.5: "A rough guide"}
# Intervals that are meant to hold 80% of the outcomes, and hold fewer than this, are too narrow.
FAIR_COVERAGE = 0.75
# A field seldom grows or shrinks by this much within a past window, but a sample of it may.
UNEVEN_YEARS = 2.5


@dataclass(frozen=True)
class Verdict:
    headline: str
    reason: str
    earned: bool = False


UNTESTED = Verdict("Untested", "No sealed forecast of this kind has labels yet, so there is no result.")


def decide(auc: Estimate | None, gain: Estimate | None, rule: str | None, doubt: str | None = None) -> Verdict:
    """A forecast has earned trust only if its whole interval beats both chance and the baseline's `rule`."""
    if not auc:
        return UNTESTED
    if auc["value"] is None:
        return Verdict("Cannot be scored", f"All {auc['n']} labelled questions had the same outcome.")
    if auc["low"] is None:
        return Verdict("Too early to tell", f"The {auc['n']} labelled questions are too few for an interval.")
    low, high = (gain["low"], gain["high"]) if gain else (None, None)
    baseline = f"the simple rule that {rule}"
    if high is not None and high < 0:
        return Verdict("Worse than a simple rule", f"So far it has done worse than {baseline}.")
    if auc["low"] <= 0.5:
        beside = f", let alone {baseline}" if rule and not (low and low > 0) else ""
        return Verdict("Not shown to beat chance", f"So far it has not clearly beaten a coin{beside}.")
    if not rule:
        return Verdict("Better than chance, but not compared", "There is no baseline to hold it against.")
    if low is None:
        return Verdict("Too early to tell", f"It beat chance, but too few questions tell whether it beats {baseline}.")
    if low <= 0:
        return Verdict("No clear gain over a simple rule", f"So far it has beaten chance, but not clearly {baseline}.")
    if doubt:
        return Verdict("In doubt", f"It beat {baseline}, but {doubt}.")
    headline = next(words for bar, words in GUIDES.items() if auc["low"] > bar)
    return Verdict(headline, f"So far it has beaten both chance and {baseline}.", earned=True)


def doubt_about_dates(auc: Estimate, date_blind: Estimate, checked: pl.DataFrame) -> str | None:
    """Why skill at attention may be mere regression to the mean."""
    if len(checked.filter(pl.col("low") > 0, check="placebo_check", metric="difference")):
        return "it also shows skill on papers whose dates were shuffled, where there can be none"
    if date_blind and auc.get("low") and auc["low"] <= date_blind["value"]:
        return "a model that sees no dates did about as well"
    return None


def standing_cautions(standing: str) -> list[str]:
    kinds, cautions = standing.partition(";")[0].split("+"), []
    if "prospective" not in kinds:
        cautions.append("This is a backtest: the forecasts saw only earlier papers, but were made after the event.")
    elif len(kinds) > 1:
        cautions.append("Some of these forecasts are backtests, made after the event from earlier papers.")
    if "dev" in kinds:
        cautions.append("Some were made after their labels, or by a model designed on them, so they may look too good.")
    if " provisional (" in standing:
        cautions.append("Some outcomes are provisional: their window has not closed, and they may change.")
    if "exposed to" in standing:
        cautions.append("A language model that was used has read papers from after the cutoff.")
    return cautions


def coverage_cautions(coverage: Estimate) -> list[str]:
    if not coverage or coverage["value"] >= FAIR_COVERAGE:
        return []
    return [f"Its intervals are too narrow: meant to hold 80% of the outcomes, they held {coverage['value']:.0%}."]


def corpus_cautions(study: StudyFolder, years: pl.DataFrame, cutoff: date) -> list[str]:
    """From the field's papers in each year. A harvest of arXiv is no sample, so its growth is the field's."""
    if study.field.simulated or study.corpus_state.source == "arxiv" or "papers" not in years.columns:
        return []
    past = years.filter(pl.col("end") <= cutoff, pl.col("papers") > 0).sort("papers").rows()
    if not past or past[-1][1] < UNEVEN_YEARS * past[0][1]:
        return []
    counts = " and ".join(f"{papers:,} from {end.year}" for end, papers in sorted([past[0], past[-1]]))
    return [
        f"The study holds very different numbers of papers a year: {counts}. If that is a change in what was "
        "collected, and not in the field, it is counted as attention."
    ]
