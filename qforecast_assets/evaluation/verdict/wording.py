"""What a verdict says of its figures, and the cautions that go with it."""

from collections.abc import Iterator

from qforecast_assets.common.estimates import Estimate
from qforecast_assets.evaluation.metrics.results import Results
from qforecast_assets.evaluation.standing import Standing
from qforecast_assets.evaluation.verdict.figures import Figures
from qforecast_assets.evaluation.verdict.placebos import NEAR_CHANCE, UNMOVED, Placebos
from qforecast_assets.study.cohort import CENSUS, THEMES
from qforecast_assets.study.settings import MATCHING_BASELINES

RULES = {
    **dict.fromkeys(["persistence", *MATCHING_BASELINES], "that the recent past carries on"),
    "source_prior": "that questions of one kind fare alike",
}
# Intervals that are meant to hold 80% of the outcomes, and hold fewer than this, are too narrow.
FAIR_COVERAGE = 0.75
NOT_RUN = "The placebos, two checks for false skill, have not been run"
BORROWED = "The model starts from what it learnt in other fields, and this study has not yet tested it on its own."
SUPERSEDED = "Its backtest rests on a count that has been found faulty. `qforecast run` tests it under the new one."


def rule_in_words(baseline: str | None) -> str:
    return f"the simple rule {RULES.get(str(baseline), baseline)}"


def items_in(question_set: str | None) -> str:
    """What a reader calls the members of a set."""
    return {CENSUS: "problems", THEMES: "themes"}.get(question_set or "", "questions")


def times_right(auc: Estimate) -> str:
    return f"{100 * (auc.value or 0):.0f} times in 100"


def evidence(results: Results, figures: Figures) -> Iterator[str]:
    """The forecast's figure never stands without the simple rule's."""
    auc, baseline, gain = figures.auc, figures.baseline_auc, figures.gain
    if auc is None or auc.value is None:
        return
    cutoffs, items = len(results.cutoffs), items_in(results.question_set)
    rule = f" and the simple rule {100 * baseline.value:.0f}" if baseline and baseline.value is not None else ""
    yield f"It was tested on {figures.questions:,} {items} at {cutoffs} cutoff{'s' if cutoffs > 1 else ''}."
    pair = f"two {items}" if results.target.within_source or cutoffs == 1 else f"two {items} at one cutoff"
    yield (
        f"Of {pair}, only one of which {results.target.past_event}, it had ranked "
        f"that one higher {times_right(auc)}, where a coin would manage 50{rule}."
    )
    if gain and gain.low is not None:
        among = "Among questions of one kind, its" if results.target.within_source else "Its"
        interval = f"95% interval {gain.low:+z.2f} to {gain.high:+z.2f}"
        yield f"{among} gain in AUC over the rule is {gain.value:+z.2f} ({interval})."
    top, bottom = figures.top_tenth_ratio, figures.bottom_tenth_ratio
    if (above := figures.top_tenth_above_now) and figures.above_now and top and top.low is not None:
        yield (
            f"Of its top tenth, {above.value:.0%} ended above the share of the field's papers that they had at the "
            f"cutoff, as did {figures.above_now.value:.0%} of all."
        )
    if top and bottom and top.low is not None:
        yield (
            f"Its top tenth came to {top.value:.1f} times the share that they needed in order to rise, and its bottom "
            f"tenth to {bottom.value:.1f} times."
        )
    if figures.coverage:
        yield f"Its 80% intervals held {figures.coverage.value:.0%} of the outcomes."


def placebo_evidence(results: Results, placebos: Placebos | None) -> Iterator[str]:
    if placebos and not placebos.are_too_few:
        where = "" if placebos.question_set == results.question_set else f" on the set {placebos.question_set}"
        yield (
            f"With the papers' dates shuffled, its AUC{where} is {placebos.auc.value:.2f} at most, and cutting the "
            f"past's abstracts short moves the median ratio by {placebos.shift.value:+.1%}."
        )


def cautions_on_placebos(results: Results, model: str, figures: Figures, placebos: Placebos | None) -> Iterator[str]:
    if placebos is None:
        if model not in results.target.models.names:
            yield f"{NOT_RUN} on it: they test only the built-in models."
        elif any(entry.closed for entry in results.labellings):
            yield f"{NOT_RUN}. `qforecast report` runs them, and they may put this in doubt."
        else:
            yield f"{NOT_RUN}. They need an outcome window that has closed."
        return
    if placebos.are_too_few:
        yield f"There were too few {items_in(placebos.question_set)} to check it for false skill."
        return
    if round(placebos.auc.value or 0, 2) > NEAR_CHANCE:
        yield (
            f"With the papers' dates shuffled, where nothing can be foreseen, it still ranked rightly "
            f"{times_right(placebos.auc)}. {what_is_left(figures.auc, placebos.auc)}"
        )
    if abs(placebos.shift.value or 0) > UNMOVED:
        yield f"Shorter abstracts alone move its counts by over {UNMOVED:.0%}, so their length may pass for a trend."


def what_is_left(auc: Estimate | None, shuffled: Estimate) -> str:
    if auc and auc.low is not None and auc.low <= (shuffled.value or 0):
        return "Its real score is not clearly higher, so no foresight has been shown."
    return "So some of its skill is not foresight."


def cautions_on_figures(results: Results, model: str, figures: Figures) -> Iterator[str]:
    # What an outside forecast was trained on is not known here.
    is_outside = any(seal.trained_on.is_outside for seal in results.seals if seal.model == model)
    if (repeats := figures.questions - figures.new_questions) and not is_outside:
        items = items_in(results.question_set)
        words = f"{repeats:,} of the {figures.questions:,} tested {items} had also been used to train the model."
        if (new := figures.auc_new) and new.low is not None:
            rule = (
                f", and the simple rule {100 * (figures.baseline_auc_new.value or 0):.0f}"
                if figures.baseline_auc_new
                else ""
            )
            words += f" On the other {figures.new_questions:,} it ranked rightly {times_right(new)}{rule}."
        yield words
    if (blind := figures.blind_auc) and blind.low is not None and (blind.value or 0) > 0.5:
        yield f"Even without seeing any trend a model is right {times_right(blind)}, so part of the score comes easily."
    if (
        (coverage := figures.coverage)
        and figures.auc
        and figures.auc.low is not None
        and (coverage.value or 0) < FAIR_COVERAGE
    ):
        yield "Its ranges are too narrow: they are meant to hold 80% of the outcomes, and held fewer."
    if results.instrument.is_local:
        yield (
            "The outcome is decided by a small model that agrees only moderately with gpt-4o. It flatters forecasts "
            "that are also built on similarity, so a high AUC says little by itself."
        )
    elif results.instrument.is_judged:
        yield "The outcome is one judge's opinion. Another judge would give other rates."


def cautions_on_standing(standing: Standing) -> Iterator[str]:
    if "prospective" not in standing.kinds:
        yield "The test looked back: its forecasts used only earlier papers, but were made after the event."
    elif len(standing.kinds) > 1:
        yield "Some of the tested forecasts were made after the event, for earlier cutoffs."
    if "dev" in standing.kinds:
        yield "The outcomes were at hand when the model was designed or run, so the test may flatter it."
    yield from (caveat.value for caveat in standing.caveats)
