"""Writing a packet. Which item is which question stays in the study."""

import logging
from functools import partial
from pathlib import Path

import polars as pl

from qforecast_assets.common.canonical import digest_of
from qforecast_assets.common.errors import QforecastError
from qforecast_assets.common.files import write_atomically
from qforecast_assets.literature.papers.versions import fetch_versions
from qforecast_assets.outcomes.second_opinion import sample_judged
from qforecast_assets.reporting.packets.blinding import fit_for_raters
from qforecast_assets.reporting.packets.items import as_items, duration
from qforecast_assets.reporting.packets.sheets import blank_sheet
from qforecast_assets.reporting.report.rendering import render
from qforecast_assets.study.folder import StudyFolder
from qforecast_assets.study.storage import tables
from qforecast_assets.study.storage.ownership import (
    require_folder_name,
    require_outside_storage,
    require_page_or_nothing,
)

log = logging.getLogger("qforecast")


def write_packet(study: StudyFolder, instrument: str, size: int, folder: Path) -> int:
    require_folder_name(folder)
    require_outside_storage(study.root, folder)
    if (folder / "sheet.csv").exists():
        raise QforecastError(f"{folder / 'sheet.csv'} exists, and may hold someone's answers. Give another --out.")
    require_page_or_nothing(folder / "packet.html", "packet")
    sample = shuffled(sample_judged(study, instrument, size, partial(fit_for_raters, study)))
    key = sample.unique("question_id", keep="first", maintain_order=True)
    # Named for its items in their order, so that no later packet can give an id another meaning.
    name = digest_of([instrument, key["question_id", "round", "shown"].rows()])[:6]
    ids = [f"item-{name}-{number:03d}" for number in range(1, len(key) + 1)]
    texts = fetch_versions(study, sample["version_id"], ["version_id", "title", "abstract"])
    items = as_items(sample.join(texts, on="version_id", maintain_order="left"))
    page = render("packet.html", name=name, items=dict(zip(ids, items, strict=True)), duration=duration(items))
    study.store.write(tables.PACKET_ITEMS, [name], key.with_columns(item_id=pl.Series(ids), question_id="original_id"))
    write_atomically(folder / "packet.html", page.encode())
    write_atomically(folder / "sheet.csv", blank_sheet(ids).encode())
    if len(items) < size:
        log.info(f"Only {len(items)} questions can be rated: not controls, repeats or those without a forecast.")
    log.info(f"A rater will need {duration(items)}.")
    return len(items)


def shuffled(sample: pl.DataFrame) -> pl.DataFrame:
    """The questions, and each one's papers, in an order that owes nothing to stratum or rank."""
    rows = sample["question_id", "version_id"].rows()
    return sample.sort(pl.Series([digest_of(question) + digest_of([question, paper]) for question, paper in rows]))
