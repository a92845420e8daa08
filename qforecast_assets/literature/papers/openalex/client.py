"""Pages of works from OpenAlex's API, within its daily budget."""

import math
import re
from dataclasses import dataclass
from typing import Any

import httpx

from qforecast_assets.common.errors import QforecastError, ServiceError
from qforecast_assets.common.http import Service, json_body, read_key
from qforecast_assets.literature.papers.exports.formats.openalex import Work
from qforecast_assets.study.settings import Services

KEY_VARIABLE = "OPENALEX_API_KEY"
PAUSE_SECONDS = 0.1
PER_PAGE = 100
# Works are merged and deleted while a list is read. Much fewer than it promised means that it was cut short.
LISTED_SHARE = 0.99
EARLY_ENDS_TO_BELIEVE = 3
FILTERS = {
    r"(T\d+)": "primary_topic.id",
    r"(?:SUBFIELDS/)?(\d{4})": "primary_topic.subfield.id",
    r"(?:FIELDS/)?(\d\d)": "primary_topic.field.id",
    r"(S\d+)": "primary_location.source.id",
}


def filter_for(ids: str) -> str:
    """For a topic, a subfield, a field or a source, or for several of one kind."""
    names = [re.sub(r"(?i)^https?://openalex\.org/((topics|sources)/)?", "", n).upper() for n in re.split("[|,]", ids)]
    for pattern, attribute in FILTERS.items():
        found = [match[1] for name in names if (match := re.fullmatch(pattern, name, re.ASCII))]
        if len(found) == len(names) <= 100:
            return f"{attribute}:{'|'.join(found)}"
    raise QforecastError(
        f"{ids!r} is not an OpenAlex topic (T10181), subfield (3103), field (31) or source (S1980519). "
        "Give one, or up to 100 of one kind with commas between."
    )


@dataclass(frozen=True)
class Page:
    works: list[Any]
    count: int
    # None at the end of the list.
    next_cursor: str | None


class OpenAlex(Service):
    key_variable = KEY_VARIABLE

    def __init__(self, settings: Services) -> None:
        # In a header, the key is in no address that could be logged.
        headers = {"Authorization": f"Bearer {key}"} if (key := read_key(KEY_VARIABLE)) else None
        remedy = "What was harvested is kept. Run again later."
        super().__init__("OpenAlex", settings.openalex_url, settings, PAUSE_SECONDS, remedy, headers)
        self.spent: ServiceError | None = None

    def raise_for_status(self, response: httpx.Response, allow: int) -> None:
        """A 429 means either too fast, which a pause mends, or nothing left today."""
        if re.fullmatch(r"0(\.0*)?|-.+", response.headers.get("X-RateLimit-Remaining", "")):
            seconds = response.headers.get("X-RateLimit-Reset", "")
            hours = f", in about {math.ceil(int(seconds) / 3600)} hour(s)" if seconds.isdecimal() else ""
            problem = f"says that today's budget is spent. It is renewed at midnight UTC{hours}"
            self.spent = self.fail(problem, self.advice_on_limits)
            if response.status_code == 429:
                raise self.spent
        super().raise_for_status(response, allow)

    def page(self, filters: str, cursor: str, seen: int, promised: int | None) -> Page | None:
        """None if it does not accept the query or the cursor. A list that ends too soon is asked for again."""

        def read(response: httpx.Response) -> Page | None:
            if response.status_code == 400:
                return None
            match json_body(response):
                case {"meta": {"count": int(count)} as meta, "results": list(works)}:
                    page = Page(works, count, (meta.get("next_cursor") or None) if works else None)
                case _:
                    raise ValueError("it is not a page of works")
            due = min(promised, count) if promised and count else promised or count
            if page.next_cursor == cursor or (not page.next_cursor and seen + len(works) < LISTED_SHARE * due):
                raise ValueError("the list is cut short")
            return page

        query = {"filter": filters, "cursor": cursor, "per_page": PER_PAGE, "select": ",".join(Work.__annotations__)}
        for _ in range(EARLY_ENDS_TO_BELIEVE):
            if self.spent:
                raise self.spent
            page = self.request(read, "/works", allow=400, params=query)
            if page is None or page.works or seen >= (page.count or promised or 1):
                break
        return page
