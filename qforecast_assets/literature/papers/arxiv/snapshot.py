"""The bulk load, from the Parquet snapshot of arXiv's metadata on Hugging Face."""

import logging
from typing import Any
from urllib.parse import quote

import httpx
from tqdm import tqdm

from qforecast_assets.common.http import Service, json_body
from qforecast_assets.common.reading.reader import read_batches
from qforecast_assets.literature.papers.ingest import Tally, ingest_rows
from qforecast_assets.literature.papers.rows import LAYOUT
from qforecast_assets.study.folder import StudyFolder

log = logging.getLogger("qforecast")
DATASET = "librarian-bots/arxiv-metadata-snapshot"
REMEDY = "Run again later, set use_snapshot = false in qforecast.toml, or use `qforecast ingest FILE`."


def parquet_files(response: httpx.Response) -> dict[str, str]:
    """Each file's path by the digest of its content."""
    listing: Any = json_body(response)
    files = {item["oid"]: item["path"] for item in listing if item["path"].endswith(".parquet")}
    if not files:
        raise ValueError("no Parquet files")
    return files


def load_snapshot(study: StudyFolder, tally: Tally) -> None:
    """One file at a time, each deleted once its papers are stored. A rerun skips the files that are done."""
    settings, scratch = study.settings.services, study.root / "derived" / "snapshot.parquet"
    scratch.parent.mkdir(exist_ok=True)
    with Service("Hugging Face", settings.hub_url, settings, 0, REMEDY) as hub:
        files = hub.request(parquet_files, f"/api/datasets/{DATASET}/tree/main/data")
        log.info("Loading %s from the arXiv snapshot, in %s files", study.field.name, len(files))
        for digest, path in tqdm(files.items(), desc="Snapshot", unit=" files", disable=None, leave=False):
            if digest not in study.corpus_state.snapshot_files:
                hub.download(f"/datasets/{DATASET}/resolve/main/{quote(path)}", scratch)
                study.update_corpus_state(source="arxiv")
                tally.last_edit = None
                ingest_rows(study, read_batches(scratch, LAYOUT), path, tally)
                study.update_corpus_state(snapshot_files=study.corpus_state.snapshot_files | {digest: tally.last_edit})
                scratch.unlink()
        if hub.request(parquet_files, f"/api/datasets/{DATASET}/tree/main/data") != files:
            raise hub.fail("replaced its snapshot while we were reading it")
    edits = [study.corpus_state.snapshot_files[digest] for digest in files]
    study.update_corpus_state(snapshot_last_edit=max(filter(None, edits), default=None))
