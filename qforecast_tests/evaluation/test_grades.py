import pytest

from qforecast_assets.common.estimates import NO_SPREAD, TOO_FEW, Estimate
from qforecast_assets.evaluation.verdict.figures import Figures
from qforecast_assets.evaluation.verdict.grades import decide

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
    assert decide(Figures(questions=9, auc=auc, gain=gain), "the rule")[0] == grade


@pytest.mark.parametrize(
    ("blind", "failed_placebo", "grade"),
    [(0.6, False, "A useful guide"), (0.78, False, "In doubt"), (0.6, True, "In doubt")],
)
def test_skill_that_needs_no_dates_is_doubted(blind, failed_placebo, grade):
    figures = Figures(auc=Estimate(0.8, 0.75, 0.85), gain=CLEAR, blind_auc=Estimate(blind))
    assert decide(figures, "the rule", failed_placebo)[0] == grade
