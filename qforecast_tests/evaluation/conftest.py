import pytest

from qforecast_tests.helpers import LAST, add_papers, new_study, papers, qf


@pytest.fixture
def both(template):
    """A reported study with a backtest of uptake and of attention, and an embargoed forecast of each."""

    def build(root):
        add_papers(new_study(root, attention=True, models=["v4"]), papers(), LAST)
        qf(root, "run")
        qf(root, "report")

    return template("both", build)
