"""Citers from Semantic Scholar. Each paper's list is cached as soon as it is whole."""

from collections.abc import Iterator, Sequence
from datetime import date, timedelta
from typing import Any
from urllib.parse import quote

import httpx
from tqdm import tqdm

from qforecast_assets.common.cache import Cache
from qforecast_assets.common.dates import today
from qforecast_assets.common.http import Service, json_body, read_key
from qforecast_assets.outcomes.citations.citers import Citers
from qforecast_assets.study.settings import Services

KEY_VARIABLE = "SEMANTIC_SCHOLAR_API_KEY"
PAUSE_SECONDS = 1.05
PAGE, CEILING, IDS_PER_BATCH = 1000, 9999, 500
INDEXING_DELAY = timedelta(days=14)
# The advertised count runs a little ahead of the list. Much less than it means that the list is cut short.
LISTED_SHARE = 0.9
TRIES = 3


class SemanticScholar(Service):
    key_variable = KEY_VARIABLE

    def __init__(self, settings: Services) -> None:
        headers = {"x-api-key": key} if (key := read_key(KEY_VARIABLE)) else None
        remedy = "Run again later."
        super().__init__("Semantic Scholar", settings.semantic_scholar_url, settings, PAUSE_SECONDS, remedy, headers)


def citers_from_service(settings: Services, papers: Sequence[str], through: date) -> Iterator[tuple[str, Citers]]:
    """Cached papers first. A ServiceError part of the way leaves the rest for the next run."""
    cache = Cache(f"citers-{settings.semantic_scholar_url}")
    known = {paper: Citers.model_validate_json(entry) for paper, entry in cache.get_many(papers).items()}
    recent_enough = min(through + INDEXING_DELAY, today())
    known = {paper: citers for paper, citers in known.items() if citers.whole and citers.fetched_on >= recent_enough}
    yield from known.items()

    missing = [paper for paper in papers if paper not in known]
    with (
        SemanticScholar(settings) as service,
        tqdm(total=len(missing), desc="Fetching citers", disable=None, leave=False, delay=1) as bar,
    ):
        for start in range(0, len(missing), IDS_PER_BATCH):
            batch = missing[start : start + IDS_PER_BATCH]
            counts = confirmed_counts(service, batch)
            for paper in batch:
                citers = look_up(service, paper, counts.get(paper))
                cache.put(paper, citers.model_dump_json().encode())
                bar.update()
                yield paper, citers


def confirmed_counts(service: Service, papers: Sequence[str]) -> dict[str, int]:
    """A paper is unknown only if every try says so."""
    counts: dict[str, int] = {}
    for _ in range(TRIES):
        if unknown := [paper for paper in papers if paper not in counts]:
            counts |= citation_counts(service, unknown)
    return counts


def citation_counts(service: Service, papers: Sequence[str]) -> dict[str, int]:
    """Of the papers that it finds. Lists nested in a batch are capped, so only counts are asked for."""

    def read(response: httpx.Response) -> dict[str, int]:
        if response.status_code == 400:
            # Its answer to a batch of only unknown ids.
            if b"no valid paper ids" in response.read().lower():
                return {}
            raise service.fail("refused the request (HTTP 400)")
        items = json_body(response)
        if not isinstance(items, list) or len(items) != len(papers):
            raise ValueError("wrong number of papers")
        found = {paper: item.get("citationCount") for paper, item in zip(papers, items, strict=True) if item}
        # With no count, the list has to speak for itself.
        return {paper: 1 if count is None else count for paper, count in found.items()}

    ids = [f"ARXIV:{paper}" for paper in papers]
    return service.request(read, "/paper/batch", "POST", 400, params={"fields": "citationCount"}, json={"ids": ids})


def look_up(service: Service, paper: str, count: int | None) -> Citers:
    if not count:
        return Citers(state="not_found" if count is None else "no_citers", fetched_on=today())
    for _ in range(TRIES):
        citers = page_through(service, paper, count)
        if citers.whole or count > CEILING:
            break
    return citers


def read_page(response: httpx.Response) -> Any:
    page = json_body(response)
    if not isinstance(page, dict) or ("error" if response.status_code == 404 else "data") not in page:
        raise ValueError("it is not a page of citations")
    return page


def page_through(service: Service, paper: str, count: int) -> Citers:
    citing: list[Any] = []
    offset: int | None = 0
    path = f"/paper/ARXIV:{quote(paper)}/citations"
    while offset is not None and offset < CEILING:
        query = {"fields": "externalIds", "offset": offset, "limit": min(PAGE, CEILING - offset)}
        page = service.request(read_page, path, allow=404, params=query)
        if page.get("data") is None:
            return Citers(state="not_found" if "error" in page else "withheld", fetched_on=today())
        citing += [item.get("citingPaper") or {} for item in page["data"]]
        offset = page.get("next") if page["data"] else None
    cut_short = offset is not None or count > CEILING or len(citing) < max(1, int(LISTED_SHARE * count))
    ids = {(item.get("externalIds") or {}).get("ArXiv") for item in citing}
    return Citers(state="truncated" if cut_short else "found", fetched_on=today(), paper_ids=sorted(filter(None, ids)))
