"""How far a run has come, and how long the rest may take."""

from collections import defaultdict
from collections.abc import Sequence
from statistics import fmean

from qforecast_assets.planning.agenda import Step

# The first step of a job also prepares what its later ones share, so only the last few count.
RECENT_STEPS = 3


class Progress:
    def __init__(self) -> None:
        self.seconds = defaultdict[str, list[float]](list)

    def note(self, step: Step, seconds: float) -> None:
        self.seconds[step.job].append(seconds)

    def seconds_left(self, steps: Sequence[Step]) -> float | None:
        """None until each of their jobs has been timed."""
        times = [self.seconds[step.job] for step in steps]
        return sum(fmean((taken[1:] or taken)[-RECENT_STEPS:]) for taken in times) if all(times) else None

    def describe(self, steps: Sequence[Step]) -> str:
        done = sum(map(len, self.seconds.values()))
        minutes = round((self.seconds_left(steps) or 0) / 60)
        return f"step {done} of {done + len(steps)}" + (f", about {minutes} min left" if minutes else "")
