import pytest

from qforecast_assets.common.estimates import NO_SPREAD, TOO_FEW, Estimate
from qforecast_assets.evaluation.verdict.figures import Figures
from qforecast_assets.evaluation.verdict.grades import decide
from qforecast_assets.evaluation.verdict.placebos import Placebos
from qforecast_assets.evaluation.verdict.wording import what_is_left

HIGH, CLEAR = Estimate(0.98, 0.9, 1), Estimate(0.1, 0.01, 0.2)


@pytest.mark.parametrize(
    ("auc", "gain", "grade"),
    [
        (None, None, "Untested"),
        (Estimate(None), None, "Cannot be scored"),
        (Estimate(0.99, note=TOO_FEW), Estimate(0.4, note=TOO_FEW), "Too early to tell"),
        (Estimate(0.7, 0.5, 0.9), Estimate(0.2, 0.1, 0.3), "Not shown to beat chance"),
        (HIGH, None, "Better than chance, but not compared"),
        (HIGH, Estimate(0.03, note=TOO_FEW), "Too early to tell"),
        (HIGH, Estimate(0.0, note=NO_SPREAD), "No clear gain over a simple rule"),
        (HIGH, Estimate(0.03, 0, 0.1), "No clear gain over a simple rule"),
        (Estimate(0.8, 0.7, 0.9), Estimate(-0.1, -0.2, -0.01), "Worse than a simple rule"),
        (Estimate(0.75, 0.65, 0.85), CLEAR, "A rough guide"),
        (Estimate(0.8, 0.75, 0.85), CLEAR, "A useful guide"),
        (HIGH, CLEAR, "A strong guide"),
    ],
)
def test_the_grade_goes_by_the_intervals(auc, gain, grade):
    assert decide(Figures(questions=29, auc=auc, gain=gain), "the rule")[0] == grade


def test_a_single_outcome_is_too_early_to_tell():
    grade, reason = decide(Figures(questions=1, auc=Estimate(None)), "the rule")
    assert grade == "Too early to tell" and "only one case" in reason


CHANCE, STILL = Estimate(0.52, 0.47, 0.57), Estimate(0.01, -0.01, 0.04)


@pytest.mark.parametrize(
    ("blind", "shuffled", "shift", "grade"),
    [
        (0.6, CHANCE, STILL, "A useful guide"),
        (0.78, CHANCE, STILL, "In doubt"),
        (0.6, Estimate(0.58, 0.53, 0.63), STILL, "A useful guide"),
        (0.6, Estimate(0.62, 0.57, 0.67), STILL, "In doubt"),
        (0.6, Estimate(0.76, 0.55, 0.9), STILL, "In doubt"),
        (0.6, Estimate(0.9, note="too few"), STILL, "A useful guide"),
        (0.6, CHANCE, Estimate(0.08, 0.05, 0.1), "In doubt"),
        (0.6, CHANCE, Estimate(-0.16, -0.2, -0.12), "In doubt"),
    ],
)
def test_skill_that_needs_no_dates_is_doubted(blind, shuffled, shift, grade):
    figures = Figures(auc=Estimate(0.8, 0.75, 0.85), gain=CLEAR, blind_auc=Estimate(blind))
    assert decide(figures, "the rule", Placebos("census", shuffled, shift))[0] == grade


@pytest.mark.parametrize(("low", "is_shown"), [(0.58, False), (0.66, True)])
def test_a_score_that_shuffled_dates_reach_shows_no_foresight(low, is_shown):
    said = what_is_left(Estimate(0.7, low, 0.8), Estimate(0.62, 0.55, 0.69))
    assert ("no foresight has been shown" not in said) == is_shown
