"""Keeping within a model's requests and tokens a minute, as its server reports them in `x-ratelimit-*` headers."""

import logging
import re
import threading
import time
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache

log = logging.getLogger("qforecast")
MINUTE = 60
# For a server that reports no limit, if the settings give none.
DEFAULTS = {"requests": 500, "tokens": 2_000_000}
SECONDS = {"ms": 0.001, "s": 1, "": 1, "m": 60, "h": 3600}


@dataclass(eq=False)
class Turn:
    at: float
    amounts: dict[str, int]


@dataclass(frozen=True)
class Report:
    """What the server said of one allowance, in its reply to the request sent at `as_of`."""

    limit: int
    remaining: int | None
    as_of: float
    refilled_at: float


def seconds_in(duration: str) -> float:
    """Written as `6m0s`, `20ms` or `1.5`."""
    return sum(float(count) * SECONDS[unit] for count, unit in re.findall(r"(\d+(?:\.\d+)?)(ms|s|m|h|)", duration))


class Rate:
    """The `limits` package cannot follow a limit that changes, or give back the share of a refused request."""

    def __init__(self, model: str) -> None:
        self.model, self.lock = model, threading.Lock()
        self.turns: list[Turn] = []
        self.reports: dict[str, Report] = {}
        self.has_waited = False

    def take_turn(self, tokens: int, caps: Mapping[str, int], stopped: threading.Event) -> Turn:
        """Waits for room, or until stopped. `caps` are the user's own limits, with 0 for none."""
        while True:
            with self.lock:
                turn = Turn(time.monotonic(), {"requests": 1, "tokens": tokens})
                self.turns = [earlier for earlier in self.turns if earlier.at > turn.at - MINUTE]
                if all(self.has_room(kind, turn, caps[kind]) for kind in DEFAULTS):
                    self.turns.append(turn)
                    return turn
                if self.reports and not self.has_waited:
                    log.info("%s allows %s, so requests wait their turn.", self.model, self.describe())
                    self.has_waited = True
            if stopped.wait(0.2):
                return turn

    def has_room(self, kind: str, turn: Turn, cap: int) -> bool:
        amount, report = turn.amounts[kind], self.reports.get(kind)
        used = sum(earlier.amounts[kind] for earlier in self.turns)
        cap = cap or (0 if report else DEFAULTS[kind])
        if cap and used and used + amount > cap:
            return False
        # No wait makes room for more than the whole limit. The server will say whether it is too large.
        if report is None or amount > report.limit:
            return True
        if report.remaining is None:
            return used + amount <= report.limit
        since = sum(earlier.amounts[kind] for earlier in self.turns if earlier.at > report.as_of)
        if since + amount <= report.remaining:
            return True
        # Servers refill in different ways, so one request goes ahead and brings a new report.
        return turn.at >= report.refilled_at and (not since or used + amount <= report.limit)

    def note(self, turn: Turn, headers: Mapping[str, str], refused: bool = False) -> None:
        with self.lock:
            if refused and turn in self.turns:
                self.turns.remove(turn)
            for kind in DEFAULTS:
                limit, left, reset = (
                    headers.get(f"x-ratelimit-{part}-{kind}", "") for part in ("limit", "remaining", "reset")
                )
                is_latest = kind not in self.reports or self.reports[kind].as_of <= turn.at
                if limit.isdecimal() and int(limit) and is_latest:
                    refilled_at = time.monotonic() + min(seconds_in(reset) if reset else MINUTE, MINUTE)
                    self.reports[kind] = Report(
                        int(limit), int(left) if left.isdecimal() else None, turn.at, refilled_at
                    )

    def describe(self) -> str:
        limits = " and ".join(f"{report.limit:,} {kind}" for kind, report in self.reports.items())
        return limits and f"{limits} a minute"


@cache
def rate_of(url: str, model: str) -> Rate:
    """One for all of this process's requests to a model."""
    return Rate(model)
