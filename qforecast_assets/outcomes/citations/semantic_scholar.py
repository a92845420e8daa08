"""Citers from Semantic Scholar. Each paper's list is cached as soon as it is whole."""

import re
from collections.abc import Iterator, Mapping, Sequence
from datetime import date, timedelta
from itertools import batched
from typing import Any, NamedTuple
from urllib.parse import quote

import httpx
from tqdm import tqdm

from qforecast_assets.common.cache import Cache
from qforecast_assets.common.dates import today
from qforecast_assets.common.http import Service, json_body, read_key
from qforecast_assets.literature.papers.history import current_between
from qforecast_assets.literature.papers.identifiers import ARXIV
from qforecast_assets.literature.papers.stored_history import read_history
from qforecast_assets.outcomes.citations.citers import Citers
from qforecast_assets.outcomes.citations.scholar_ids import BY_ARXIV, ids_of_citers, require_enough_ids, scholar_ids
from qforecast_assets.study.folder import StudyFolder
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


class Record(NamedTuple):
    """The service's record of a paper. Several ids may lead to one."""

    name: str
    citations: int


class Reply(Citers):
    """As the service gave it, and so the same for every study."""

    asked_as: list[str] = []
    # Every id of each citing paper.
    citing: list[list[str]] = []


def citers_from_service(
    study: StudyFolder, papers: Sequence[str], after: date, through: date
) -> Iterator[tuple[str, Citers]]:
    """Only the citers within the window."""
    in_window = read_history(study).filter(current_between(after, through))["paper_id"].unique().sort().to_list()
    ids = scholar_ids(study, list({*papers, *in_window}))
    require_enough_ids(sum(paper in ids for paper in in_window), len(in_window))
    window = {name: paper for paper in in_window for name in ids.get(paper, [])}
    yield from ((paper, Citers(state="no_id", fetched_on=today())) for paper in papers if paper not in ids)
    wanted = {paper: ids[paper] for paper in papers if paper in ids}
    for paper, reply in replies(study.settings.services, wanted, through):
        matches = [papers_named(citer, window, reply.asked_as) for citer in reply.citing]
        citing, others = sorted(set[str]().union(*matches)), matches.count(set())
        yield paper, Citers(state=reply.state, fetched_on=reply.fetched_on, paper_ids=citing, others=others)


def papers_named(citer: Sequence[str], window: Mapping[str, str], asked_as: Sequence[str]) -> set[str]:
    """Between two arXiv papers only arXiv ids count, since sealed instruments were defined so."""
    source_is_on_arxiv = any(name.startswith(BY_ARXIV) for name in asked_as)

    def counts(name: str) -> bool:
        return name.startswith(BY_ARXIV) or not (source_is_on_arxiv and re.fullmatch(ARXIV, window[name]))

    return {window[name] for name in citer if name in window and counts(name)}


def replies(settings: Services, ids: Mapping[str, Sequence[str]], through: date) -> Iterator[tuple[str, Reply]]:
    """Cached papers first. A ServiceError part of the way leaves the rest for the next run."""
    cache, keys = Cache(f"citers-{settings.semantic_scholar_url}"), {paper: " ".join(ids[paper]) for paper in ids}
    cached = {key: Reply.model_validate_json(entry) for key, entry in cache.get_many(list(keys.values())).items()}
    recent_enough = min(through + INDEXING_DELAY, today())
    missing = []
    for paper, key in keys.items():
        if (reply := cached.get(key)) and reply.is_complete and reply.fetched_on >= recent_enough:
            yield paper, reply
        else:
            missing.append(paper)

    with (
        SemanticScholar(settings) as service,
        tqdm(total=len(missing), desc="Fetching citers", disable=None, leave=False, delay=1) as bar,
    ):
        for batch in batched(missing, IDS_PER_BATCH, strict=False):
            records = find_papers(service, [ids[paper] for paper in batch])
            for paper in batch:
                reply = look_up(service, {name: records[name] for name in ids[paper] if name in records})
                cache.put(keys[paper], reply.model_dump_json().encode())
                bar.update()
                yield paper, reply


def find_papers(service: Service, papers: Sequence[Sequence[str]]) -> dict[str, Record]:
    """By arXiv id or, for a paper that is not found so, by all its other ids."""
    records = confirmed_records(service, [name for ids in papers for name in ids if name.startswith(BY_ARXIV)])
    others = [name for ids in papers if records.keys().isdisjoint(ids) for name in ids if not name.startswith(BY_ARXIV)]
    return records | confirmed_records(service, others)


def confirmed_records(service: Service, ids: Sequence[str]) -> dict[str, Record]:
    """An id is unknown only if every try says so."""
    records: dict[str, Record] = {}
    for _ in range(TRIES):
        for batch in batched([name for name in ids if name not in records], IDS_PER_BATCH, strict=False):
            records |= fetch_records(service, batch)
    return records


def fetch_records(service: Service, ids: Sequence[str]) -> dict[str, Record]:
    """For the ids that it knows. Lists nested in a batch are capped, so only counts are asked for."""

    def read(response: httpx.Response) -> dict[str, Record]:
        if response.status_code == 400:
            # Its answer to a batch of only unknown ids.
            if b"no valid paper ids" in response.read().lower():
                return {}
            raise service.fail("refused the request (HTTP 400)")
        items = json_body(response)
        if not isinstance(items, list) or len(items) != len(ids):
            raise ValueError("wrong number of papers")
        return {name: as_record(name, item) for name, item in zip(ids, items, strict=True) if item}

    return service.request(read, "/paper/batch", "POST", 400, params={"fields": "citationCount"}, json={"ids": ids})


def as_record(name: str, item: Mapping[str, Any]) -> Record:
    count = item.get("citationCount")
    # With no count, the list has to speak for itself.
    return Record(item.get("paperId") or name, 1 if count is None else count)


def look_up(service: Service, records: Mapping[str, Record]) -> Reply:
    """The service may hold a preprint and its article apart, each with some of the citers."""
    if not records:
        return Reply(state="not_found", fetched_on=today())
    citing: list[list[str]] = []
    for record, name in {record: name for name, record in records.items()}.items():
        if record.citations:
            if not (reply := citers_of(service, name, record.citations)).is_complete:
                return reply
            citing += reply.citing
    return Reply(state="found" if citing else "no_citers", fetched_on=today(), asked_as=list(records), citing=citing)


def citers_of(service: Service, name: str, count: int) -> Reply:
    for _ in range(TRIES):
        reply = page_through(service, name, count)
        if reply.is_complete or count > CEILING:
            break
    return reply


def read_page(response: httpx.Response) -> Any:
    page = json_body(response)
    if not isinstance(page, dict) or ("error" if response.status_code == 404 else "data") not in page:
        raise ValueError("it is not a page of citations")
    return page


def page_through(service: Service, name: str, count: int) -> Reply:
    citing: list[Any] = []
    offset: int | None = 0
    path = f"/paper/{quote(name, safe=':/')}/citations"
    while offset is not None and offset < CEILING:
        query = {"fields": "externalIds", "offset": offset, "limit": min(PAGE, CEILING - offset)}
        page = service.request(read_page, path, allow=404, params=query)
        if page.get("data") is None:
            return Reply(state="not_found" if "error" in page else "withheld", fetched_on=today())
        citing += [item.get("citingPaper") or {} for item in page["data"]]
        offset = page.get("next") if page["data"] else None
    cut_short = offset is not None or count > CEILING or len(citing) < max(1, int(LISTED_SHARE * count))
    return Reply(state="truncated" if cut_short else "found", fetched_on=today(), citing=ids_of_citers(citing))
