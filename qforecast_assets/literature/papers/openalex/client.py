"""Pages of works from OpenAlex's API, within its daily budget."""

import math
import re
from dataclasses import dataclass
from typing import Any

import httpx

from qforecast_assets.common.errors import QforecastError
from qforecast_assets.common.http import LONGEST_WAIT_SECONDS, Service, Transient, json_body, read_key, seconds_in
from qforecast_assets.literature.papers.exports.formats.openalex import Work
from qforecast_assets.study.settings import Services

KEY_VARIABLE = "OPENALEX_API_KEY"
PAUSE_SECONDS = 0.1
PER_PAGE = 100
# Works are merged and deleted while a list is read. Much fewer than it promised means that it was cut short.
LISTED_SHARE = 0.99
EARLY_ENDS_TO_BELIEVE = 3
# With no order given, works come by their citations, which move under a cursor. An id never moves. That OpenAlex
# sorts by it is unconfirmed, so a list that it refuses is asked for by date, which seldom moves.
BY_ID, BY_DATE = ORDERS = "id", "publication_date"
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


def is_used_up(remaining: str) -> bool:
    return bool(re.fullmatch(r"0(\.0*)?|-.+", remaining))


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

    def raise_for_status(self, response: httpx.Response, allow: int) -> None:
        """A 429 means either too fast, which a pause mends, or nothing left today. Both say that none remain."""
        headers = response.headers
        if response.status_code == 429 and is_used_up(headers.get("X-RateLimit-Remaining", "")):
            seconds = headers.get("X-RateLimit-Reset", "")
            hours = f", in about {math.ceil(int(seconds) / 3600)} hour(s)" if seconds.isdecimal() else ""
            spent = f"says that today's budget is spent. It is renewed at midnight UTC{hours}"
            if seconds_in(headers.get("Retry-After", "0")) > LONGEST_WAIT_SECONDS:
                raise self.fail(spent, self.advice_on_limits)
            if "Retry-After" not in headers and is_used_up(headers.get("X-RateLimit-Onetime-Remaining", "0")):
                # It is the budget if no pause helps.
                raise Transient(spent, advice=self.advice_on_limits)
        super().raise_for_status(response, allow)

    def first_page(self, filters: str) -> Page | None:
        return self.page(filters, BY_ID, "*", 0, None) or self.page(filters, BY_DATE, "*", 0, None)

    def page(self, filters: str, order: str, cursor: str, seen: int, promised: int | None) -> Page | None:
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

        selected = ",".join(Work.__annotations__)
        query = {"filter": filters, "sort": order, "cursor": cursor, "per_page": PER_PAGE, "select": selected}
        for _ in range(EARLY_ENDS_TO_BELIEVE):
            page = self.request(read, "/works", allow=400, params=query)
            if page is None or page.works or seen >= (page.count or promised or 1):
                break
        return page
