"""What is known about who cites one paper."""

from datetime import date
from typing import Literal

from pydantic import BaseModel


class Citers(BaseModel):
    state: Literal["found", "no_citers", "not_found", "truncated", "withheld", "unlisted", "no_id"]
    fetched_on: date
    paper_ids: list[str] = []
    # How many more were listed, that are not papers of the window.
    others: int = 0

    @property
    def count(self) -> int:
        return len(self.paper_ids) + self.others

    @property
    def is_complete(self) -> bool:
        return self.state in ("found", "no_citers")
