"""A row with more or fewer cells than the header, lined up with it where its cells show how."""

import re
from collections.abc import Sequence

from qforecast_assets.common.reading.layout import Layout, squash

Cells = dict[str, str | None]
MAX_SHORT_CELL = 300
MORE = "it has more cells than the header; put quotes around text with separators"
FEWER = "it has fewer cells than the header, and which are missing cannot be told"


class Aligner:
    """Tries every column as the place of the fault, and keeps what the readings that fit best agree on."""

    def __init__(self, header: Sequence[str], layout: Layout) -> None:
        renamed = layout.rename(header)
        self.width, self.layout = len(header), layout
        self.places = {renamed[name]: place for place, name in enumerate(header) if name in renamed}
        self.shapes = {
            name: re.compile(shape, re.DOTALL) for name, shape in layout.shapes.items() if name in self.places
        }
        self.required = [[name for name in names.split(" or ") if name in self.places] for names in layout.required]
        self.likely = [place for place, name in enumerate(header) if squash(name).startswith(layout.uneven or " ")]

    def __call__(self, cells: Sequence[str]) -> Cells:
        from_left: Cells = {name: cells[place] if place < len(cells) else None for name, place in self.places.items()}
        if len(cells) == self.width:
            return from_left
        overflows = any(cell.strip() for cell in cells[self.width :])
        refused = from_left | {"_problem": MORE if len(cells) > self.width else FEWER}
        if not self.shapes:
            return refused if overflows else from_left
        # Many writers leave out empty cells at the end of a row, or add one.
        if not overflows and not self.misfits(from_left):
            return from_left
        readings = {place: found for place in range(self.width) if (found := self.with_fault_at(place, cells))}
        misfits = {place: self.misfits(found) for place, found in readings.items()}
        if not overflows and self.misfits(from_left) <= min(misfits.values(), default=self.width):
            return from_left
        fitting = [place for place in readings if not misfits[place]]
        chosen = [place for place in fitting if place in self.likely] or fitting
        agreed = {name: sole({readings[place][name] for place in chosen}) for name in self.places}
        # Text that was cut at a separator cannot be put together again as it was.
        cut = {name for name, place in self.places.items() if place in chosen and len(cells) > self.width}
        agreed |= dict.fromkeys(cut)
        lacks_id = "paper_id" in agreed and not agreed["paper_id"]
        return refused if lacks_id or self.lacking(agreed) else agreed

    def with_fault_at(self, place: int, cells: Sequence[str]) -> Cells | None:
        """None if it cannot be there."""
        surplus = len(cells) - self.width
        if surplus < 0:
            if place > len(cells):
                return None
            row = [*cells[:place], *[""] * -surplus, *cells[place:]]
        else:
            # A cell that has its column's shape is whole.
            if any(self.places[name] == place and shape.fullmatch(cells[place]) for name, shape in self.shapes.items()):
                return None
            row = [*cells[:place], ", ".join(cells[place : place + surplus + 1]), *cells[place + surplus + 1 :]]
        return {name: row[position] for name, position in self.places.items()}

    def misfits(self, row: Cells) -> int:
        odd = sum(not shape.fullmatch((row[name] or "").strip()) for name, shape in self.shapes.items())
        too_long = sum(len(row[name] or "") > MAX_SHORT_CELL for name in self.layout.short if name in row)
        return odd + too_long + self.lacking(row)

    def lacking(self, row: Cells) -> int:
        return sum(not any(row[name] for name in names) for names in self.required)


def sole(values: set[str | None]) -> str | None:
    return values.pop() if len(values) == 1 else None
