"""Bringing the corpus up to date: every work of the field once, and then its recent works again."""

import logging
from collections.abc import Sequence
from datetime import date, timedelta
from typing import Any

import polars as pl
from tqdm import tqdm

from qforecast_assets.common.dates import today
from qforecast_assets.common.errors import QforecastError, ServiceError
from qforecast_assets.literature.papers.completeness import advance_complete_day
from qforecast_assets.literature.papers.exports.export import record_rows
from qforecast_assets.literature.papers.exports.formats.openalex import EXPORT, fields
from qforecast_assets.literature.papers.exports.reading import as_exported
from qforecast_assets.literature.papers.ingest import Tally, ingest_rows
from qforecast_assets.literature.papers.openalex.client import BY_DATE, BY_ID, ORDERS, OpenAlex, filter_for
from qforecast_assets.literature.papers.versions import last_batch, query_versions
from qforecast_assets.study.folder import Listing, StudyFolder

log = logging.getLogger("qforecast")
WORKS_PER_BATCH = 5_000
STARTS = 3


def harvest(study: StudyFolder) -> Tally:
    """The completeness day moves only when the list has been read to its end."""
    if not study.field.openalex:
        raise QforecastError(
            'field.toml names nothing to harvest from OpenAlex. Add a line such as openalex = "T10181".'
        )
    field, tally = filter_for(study.field.openalex), Tally()
    filters, first_day = f"{field},has_abstract:true", date.min
    if last := study.corpus_state.harvest_from.get(field):
        # Works arrive late, and asking for what has changed needs a paid plan. A bare year is filed under 1 January.
        since = last - timedelta(days=study.settings.services.openalex_look_back_days)
        first_day = date(since.year, 1, 1)
        filters += f",from_publication_date:{first_day}"
    with OpenAlex(study.settings.services) as service:
        listing = read_list(study, service, filters, tally)
    began = listing.began
    if not listing.seen and last and holds_works_since(study, first_day):
        raise service.fail(f"lists no works since {first_day}, although it has before")
    if not (last_batch(study) and (listing.seen or last)):
        raise QforecastError(f"OpenAlex has no works with abstracts for {study.field.openalex}. Check that id.")
    advance_complete_day(study, began - timedelta(days=study.settings.services.openalex_delay_days))
    study.update_corpus_state(harvest_from=study.corpus_state.harvest_from | {field: began}, listing=None)
    return tally


def holds_works_since(study: StudyFolder, day: date) -> bool:
    newest = query_versions(study, "SELECT max(published) FROM stored WHERE origin LIKE 'openalex %'").item()
    return newest is not None and newest >= day


def read_list(study: StudyFolder, service: OpenAlex, filters: str, tally: Tally) -> Listing:
    """To its end. A cursor that is refused starts it again, and so does one that was saved in an order that moves."""
    order = BY_ID
    for _ in range(STARTS):
        listing = study.corpus_state.listing
        if not (listing and listing.filters == filters and listing.order in ORDERS):
            listing = Listing(filters=filters, order=order, began=today())
        log.info("Harvesting %s from OpenAlex, after %s works", study.field.openalex, f"{listing.seen:,}")
        if not (listing := read_on(study, service, listing, tally)).cursor:
            return listing
        study.update_corpus_state(listing=None)
        if not listing.seen:
            order = BY_DATE
    raise service.fail(f"keeps refusing our query or its own cursor (HTTP 400) for {study.field.openalex}")


def read_on(study: StudyFolder, service: OpenAlex, listing: Listing, tally: Tally) -> Listing:
    """Returns how far it got. The cursor is saved only after the works before it."""
    works: list[Any] = []

    def save() -> None:
        if works:
            study.update_corpus_state(source="openalex")
            ingest_works(study, works, tally)
            study.update_corpus_state(listing=listing)
            works.clear()

    with tqdm(desc="Harvesting", total=listing.count, initial=listing.seen, disable=None, leave=False) as bar:
        while listing.cursor:
            try:
                page = service.page(listing.filters, listing.order, listing.cursor, listing.seen, listing.count)
            except ServiceError, KeyboardInterrupt:
                save()
                raise
            if page is None:
                break
            works += page.works
            progress = {"cursor": page.next_cursor, "seen": listing.seen + len(page.works)}
            listing = listing.model_copy(update=progress | {"count": listing.count or page.count})
            bar.total = listing.count
            bar.update(len(page.works))
            if len(works) >= WORKS_PER_BATCH:
                save()
    save()
    return listing


def ingest_works(study: StudyFolder, works: Sequence[Any], tally: Tally) -> None:
    # A work whose date or text has changed is another record of its paper, so that the earlier one stands.
    origin = pl.concat_str(pl.lit(f"openalex {last_batch(study)}"), "published", separator=" ", ignore_nulls=True)
    batches = (as_exported(rows, "", EXPORT).with_columns(origin=origin) for rows in record_rows(works, fields, {}))
    ingest_rows(study, batches, "OpenAlex", tally)
