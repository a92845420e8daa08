"""Bringing the corpus up to date: the snapshot once, then OAI-PMH from the last edit seen."""

import logging
from datetime import date, timedelta

import httpx
from tqdm import tqdm

from qforecast_assets.common.dates import today
from qforecast_assets.common.errors import QforecastError
from qforecast_assets.common.reading.reader import clean
from qforecast_assets.literature.papers.arxiv.oai import Page, parse_page, set_of
from qforecast_assets.literature.papers.arxiv.service import Arxiv
from qforecast_assets.literature.papers.arxiv.snapshot import load_snapshot
from qforecast_assets.literature.papers.categories import other_names
from qforecast_assets.literature.papers.columns import LAYOUT
from qforecast_assets.literature.papers.completeness import advance_complete_day
from qforecast_assets.literature.papers.ingest import Tally, ingest_rows
from qforecast_assets.study.folder import StudyFolder
from qforecast_assets.study.storage.tables import PAPER_VERSIONS

log = logging.getLogger("qforecast")
EARLIEST_DATESTAMP = date(2005, 9, 16)
RESTARTS_WITHOUT_PROGRESS = 3
REMEDY = "What was harvested is kept. Run again later, or use `qforecast ingest FILE`."


def harvest(study: StudyFolder) -> Tally:
    """The completeness day moves only when the snapshot, or every set, has been read to its end."""
    if study.field.simulated:
        raise QforecastError("A simulated field has no papers on arXiv. Use `qforecast ingest FILE`.")
    if not study.field.categories:
        raise QforecastError("The field names no arXiv categories to harvest. Use `qforecast ingest FILE`.")
    settings, state, tally = study.settings.services, study.corpus_state, Tally()
    sets = sorted(set(map(set_of, study.field.categories)))
    # Papers under a name that an earlier harvest did not keep are found only by starting again.
    kept = sets + other_names(study.field.categories, with_subcategories=True)
    if state.harvested_sets != kept:
        study.update_corpus_state(harvested_sets=kept, snapshot_files={}, snapshot_last_edit=None, harvest_from={})
    state = study.corpus_state
    if settings.use_snapshot and not (state.snapshot_last_edit or state.harvest_from):
        load_snapshot(study, tally)
    delay = timedelta(days=settings.announcement_delay_days)
    try:
        with Arxiv(settings.oai_url, settings, REMEDY) as arxiv:
            began = min(harvest_set(study, arxiv, name, tally) for name in sets)
    except QforecastError:
        # The snapshot is a finished harvest of its own day, whatever becomes of the top-up.
        if (edited := study.corpus_state.snapshot_last_edit) and study.store.parts(PAPER_VERSIONS):
            advance_complete_day(study, edited - delay)
        raise
    if not study.store.parts(PAPER_VERSIONS):
        raise QforecastError(f"arXiv has no papers in {', '.join(sets)}. Check the field file's categories.")
    advance_complete_day(study, min(began, today()) - delay)
    return tally


def read_page(response: httpx.Response) -> Page:
    page = parse_page(response.read())
    # A list that is truly empty is an error, noRecordsMatch.
    if page.error is None and page.rows.is_empty():
        raise ValueError("the page is empty")
    return page


def harvest_set(study: StudyFolder, arxiv: Arxiv, name: str, tally: Tally) -> date:
    """Returns the day up to which the set is known to be whole."""

    def resume_from() -> date | None:
        return study.corpus_state.harvest_from.get(name, study.corpus_state.snapshot_last_edit)

    def checkpoint(day: date) -> None:
        study.update_corpus_state(source="arxiv", harvest_from=study.corpus_state.harvest_from | {name: day})

    def fetch(**query: object) -> Page:
        return arxiv.request(read_page, params={"verb": "ListRecords", **query})

    starts: list[date | None] = []
    empty_lists = 0
    with tqdm(desc=f"Harvesting {name}", unit=" records", disable=None, leave=False) as bar:
        # Records come in order of their last edit, so a dead token is survived by asking again from that day.
        while starts.count(start := resume_from()) < RESTARTS_WITHOUT_PROGRESS:
            starts.append(start)
            if not empty_lists:
                log.info("Harvesting %s from %s", name, start or "its beginning")
            since = {"from": str(max(start, EARLIEST_DATESTAMP))} if start else {}
            first = page = fetch(metadataPrefix="arXivRaw", set=name, **since)
            while page.error is None:
                study.update_corpus_state(source="arxiv")
                ingest_rows(study, [clean(page.rows, LAYOUT)], f"arXiv {name}", tally)
                checkpoint(date.fromisoformat(page.rows["last_edit"][-1].strip()[:10]))
                bar.update(len(page.rows))
                if page.token is None:
                    break
                page = fetch(resumptionToken=page.token)
            if page.error is None:
                checkpoint(first.responded_on)
                return first.responded_on
            if first.error == "noRecordsMatch":
                # Believed only if it is repeated. Even then, the next harvest asks for these days again.
                if (empty_lists := empty_lists + 1) == RESTARTS_WITHOUT_PROGRESS:
                    return first.responded_on
            elif first.error:
                raise arxiv.fail(f"answered {first.error} for the set {name}")
    raise arxiv.fail("keeps rejecting its own resumption tokens")
