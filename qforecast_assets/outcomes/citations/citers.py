"""What is known about who cites one paper."""

from datetime import date
from typing import Literal

from pydantic import BaseModel


class Citers(BaseModel):
    state: Literal["found", "no_citers", "not_found", "truncated", "withheld", "unlisted"]
    fetched_on: date
    paper_ids: list[str] = []

    @property
    def whole(self) -> bool:
        return self.state in ("found", "no_citers")
