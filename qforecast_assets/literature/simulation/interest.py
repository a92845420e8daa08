"""How interest in a subject rises and falls: it has momentum, catches its neighbours' booms, and tires."""

import math
import random
from collections.abc import Iterator
from itertools import islice

# The shares of last year's growth that a subject keeps, and that it takes from its two neighbours.
MOMENTUM, CONTAGION = 0.55, 0.3
# How strongly a subject is drawn back to the usual level, and how large a year's surprise is.
FATIGUE, SURPRISE = 0.06, 0.2
# All subjects start alike, so the first years are thrown away.
WARM_UP_YEARS = 30


def yearly_interest(chance: random.Random, subjects: int) -> Iterator[list[float]]:
    """For one year after another, a weight for each subject of an area. The subjects stand in a ring."""
    return islice(from_rest(chance, subjects), WARM_UP_YEARS, None)


def from_rest(chance: random.Random, subjects: int) -> Iterator[list[float]]:
    levels, growth = [0.0] * subjects, [0.0] * subjects
    while True:
        nearby = [(growth[place - 1] + growth[(place + 1) % subjects]) / 2 for place in range(subjects)]
        growth = [
            MOMENTUM * own + CONTAGION * neighbours - FATIGUE * level + chance.gauss(0, SURPRISE)
            for own, neighbours, level in zip(growth, nearby, levels, strict=True)
        ]
        levels = [level + step for level, step in zip(levels, growth, strict=True)]
        yield [math.exp(level) for level in levels]
