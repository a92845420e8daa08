"""The fixed rules that grade a forecast by its figures."""

from enum import StrEnum

from qforecast_assets.common.estimates import FEWEST_QUESTIONS, NO_SPREAD, Estimate
from qforecast_assets.evaluation.verdict.figures import Figures
from qforecast_assets.evaluation.verdict.placebos import Placebos


class Grade(StrEnum):
    UNTESTED = "Untested"
    SUPERSEDED = "Superseded"
    UNSCORABLE = "Cannot be scored"
    TOO_EARLY = "Too early to tell"
    WORSE = "Worse than a simple rule"
    CHANCE = "Not shown to beat chance"
    NOT_COMPARED = "Better than chance, but not compared"
    NO_GAIN = "No clear gain over a simple rule"
    IN_DOUBT = "In doubt"
    ROUGH = "A rough guide"
    USEFUL = "A useful guide"
    STRONG = "A strong guide"


# Chosen by the lower end of the AUC's interval.
GUIDES = {Grade.STRONG: 0.8, Grade.USEFUL: 0.7, Grade.ROUGH: 0.5}


def decide(figures: Figures, rule: str, placebos: Placebos | None = None) -> tuple[Grade, str]:
    """The grade and its reason. Trust is earned only by whole intervals that beat both chance and the simple `rule`."""
    auc, gain, blind = figures.auc, figures.gain, figures.blind_auc
    if auc is None:
        return Grade.UNTESTED, "None of its sealed forecasts has a known outcome yet, so it has not been tested here."
    if auc.value is None and figures.questions >= FEWEST_QUESTIONS:
        return Grade.UNSCORABLE, f"All {figures.questions:,} labelled questions had the same outcome."
    if auc.low is None:
        cases = "one case" if figures.questions == 1 else f"{figures.questions:,} cases"
        return Grade.TOO_EARLY, f"It has been tested on only {cases}, too few to judge by."
    low, high = (gain.low, gain.high) if gain else (None, None)
    if high is not None and high < 0:
        return Grade.WORSE, f"So far it has done worse than {rule}."
    if auc.low <= 0.5:
        beside = f", let alone {rule}" if gain and not (low and low > 0) else ""
        return Grade.CHANCE, f"So far it has not clearly beaten a coin{beside}."
    if gain is None:
        return Grade.NOT_COMPARED, "There is no baseline to hold it against."
    # A model that ranks the questions just as the rule does has no interval either, however many they are.
    if low is None and gain != Estimate(0, note=NO_SPREAD):
        return Grade.TOO_EARLY, f"It beat chance, but too few questions tell whether it beats {rule}."
    if low is None or low <= 0:
        return Grade.NO_GAIN, f"So far it has beaten chance, but not clearly {rule}."
    # What is left may be mere regression to the mean.
    placebos = None if placebos and placebos.are_too_few else placebos
    if placebos and (placebos.shows_skill or auc.low <= (placebos.auc.value or 0)):
        doubt = "it also shows skill on papers whose dates were shuffled, where there can be none"
        return Grade.IN_DOUBT, f"It beat {rule}, but {doubt}."
    if placebos and placebos.moves_the_count:
        return Grade.IN_DOUBT, f"It beat {rule}, but in this corpus the count moves with the length of abstracts."
    if blind and blind.value and auc.low <= blind.value:
        return Grade.IN_DOUBT, f"It beat {rule}, but a model that sees no dates did about as well."
    return next(
        grade for grade, bar in GUIDES.items() if auc.low > bar
    ), f"So far it has beaten both chance and {rule}."
