"""The demo's invented literature."""

import random
from itertools import islice

import numpy as np

from qforecast_assets.forecasting.questions.problems.wording import unknown
from qforecast_assets.literature.simulation.interest import yearly_interest
from qforecast_assets.literature.simulation.papers import AREAS, simulate_papers

YEARS = range(2011, 2014)


def test_the_seed_decides_the_papers():
    papers = simulate_papers(YEARS, 100)
    assert papers.equals(simulate_papers(YEARS, 100)) and not papers.equals(simulate_papers(YEARS, 100, seed=1))
    assert papers["abstract"].n_unique() == papers["id"].n_unique() == 300
    assert papers["authors"].str.contains(r"^Simulated group \d+$").all()


def test_growth_carries_on_and_spreads_to_neighbours_alone():
    growth = np.diff(np.log(list(islice(yearly_interest(random.Random(0), 15), 1000))), axis=0)
    before, after = growth[:-1], growth[1:]
    causes = np.column_stack([np.roll(before, distance, axis=1).ravel() for distance in (0, 1, 7)])
    own, neighbours, strangers = np.linalg.lstsq(causes, after.ravel())[0]
    assert own > 0.4 and neighbours > 0.1 and abs(strangers) < 0.03


def test_every_problem_names_its_subject_and_can_be_put_as_a_question():
    for area in AREAS.values():
        for subject, problem in area["subjects"].items():
            assert subject in problem and unknown(problem), problem
