"""The bulk load, from the Parquet snapshot of arXiv's metadata on Hugging Face."""

import logging
import shutil
from fnmatch import fnmatch

from tqdm import tqdm

from qforecast_assets.common.hub import Hub
from qforecast_assets.common.reading.reader import read_batches
from qforecast_assets.literature.papers.columns import LAYOUT
from qforecast_assets.literature.papers.ingest import Tally, ingest_rows
from qforecast_assets.literature.papers.sieve import field_sieve
from qforecast_assets.study.folder import StudyFolder

log = logging.getLogger("qforecast")
DATASET = "librarian-bots/arxiv-metadata-snapshot"
REMEDY = "Run again later, set use_snapshot = false in qforecast.toml, or use `qforecast ingest FILE`."


def load_snapshot(study: StudyFolder, tally: Tally) -> None:
    """One file at a time, each deleted once its papers are stored. A rerun skips the files that are done."""
    settings, scratch = study.settings.services, study.root / "derived" / "snapshot"
    hub = Hub(settings.hub_url, settings, REMEDY)
    dataset = hub.dataset(DATASET)
    files = {path: digest for path, digest in sorted(dataset.files.items()) if fnmatch(path, "data/*.parquet")}
    if not files:
        raise hub.fail(f"lists no Parquet files in {DATASET}")
    log.info("Loading %s from the arXiv snapshot, in %s files", study.field.name, len(files))
    for path, digest in tqdm(files.items(), desc="Snapshot", unit=" files", disable=None, leave=False):
        if digest in study.corpus_state.snapshot_files:
            continue
        try:
            file = hub.download(dataset, path, scratch)
            study.update_corpus_state(source="arxiv")
            tally.last_edit = None
            ingest_rows(study, read_batches(file, LAYOUT, field_sieve(study.field, tally, path)), path, tally)
            study.update_corpus_state(snapshot_files=study.corpus_state.snapshot_files | {digest: tally.last_edit})
        finally:
            shutil.rmtree(scratch, ignore_errors=True)
    edits = [study.corpus_state.snapshot_files[digest] for digest in files.values()]
    study.update_corpus_state(snapshot_last_edit=max(filter(None, edits), default=None))
