"""What a study has spent, and may still spend."""

import json
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from qforecast_assets.common.dates import now
from qforecast_assets.common.errors import ServiceError


def total_spent(path: Path) -> float:
    total = 0.0
    for line in path.read_bytes().splitlines() if path.exists() else []:
        # A kill can leave half a line.
        with suppress(ValueError):
            total += json.loads(line)["dollars"]
    return total


class Budget:
    """A request is sent only if its greatest possible cost, and that of all in flight, still fits."""

    def __init__(self, path: Path, limit: float) -> None:
        self.path, self.limit = path, limit
        self.spent, self.reserved, self.in_flight = total_spent(path), 0.0, 0
        self.changed = threading.Condition()

    @contextmanager
    def reserve(self, dollars: float) -> Iterator[None]:
        with self.changed:
            self.changed.wait_for(lambda: not self.in_flight or self.spent + self.reserved + dollars <= self.limit)
            if dollars and self.spent + dollars > self.limit:
                raise ServiceError(
                    f"The study's budget of ${self.limit:g} is used up (${self.spent:.2f} spent, and the next "
                    f"request could cost ${dollars:.2g}). Raise budget_dollars in qforecast.toml to go on."
                )
            self.reserved, self.in_flight = self.reserved + dollars, self.in_flight + 1
        try:
            yield
        finally:
            with self.changed:
                self.reserved, self.in_flight = self.reserved - dollars, self.in_flight - 1
                self.changed.notify_all()

    def record(self, dollars: float, **details: object) -> None:
        line = json.dumps({"at": now().replace(tzinfo=None).isoformat(), "dollars": dollars, **details})
        with self.changed, self.path.open("a", encoding="utf-8") as file:
            file.write(f"\n{line}")
            self.spent += dollars
