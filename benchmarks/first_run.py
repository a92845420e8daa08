"""What a new user waits for, with every default and an empty cache, beside the targets.

Usage: first_run.py [astro] [export] [demo]

astro-ph is simulated at full size, and served on loopback, at arXiv's pace, by the tests' stand-ins for Hugging Face
and arXiv. `at_scale.py` has the row for ten times the corpus.
"""

import multiprocessing
import os
import sys
import tempfile
from datetime import timedelta
from pathlib import Path

import polars as pl
from real_data import data_file
from simulated_archive import LAST_DAY, as_archived, as_known_on, simulated_papers, snapshot_file
from timing import HEADING, QUESTIONS, Cost, in_another_process, measure, timed

from qforecast_assets import create_study
from qforecast_assets.exchange.imports.published import DATASETS, FILE
from qforecast_assets.literature.embeddings import minilm
from qforecast_assets.literature.papers.arxiv.service import PAUSE_SECONDS
from qforecast_assets.literature.relevance import cross_encoder
from qforecast_tests.standins.arxiv import SNAPSHOT, Arxiv

PAPERS, SNAPSHOT_ROWS, SNAPSHOT_FILES = 335_000, 2_900_000, 9
A_MONTH_BEFORE = LAST_DAY - timedelta(days=30)


def download_models() -> None:
    minilm.model_files(), cross_encoder.RELEVANCE.model_files()


def serve(pipe) -> None:
    """Sends its addresses. When told, sends how often it was asked for earlier versions, and moves on by a month."""
    records = as_archived(simulated_papers(PAPERS))
    arxiv = Arxiv(as_known_on(records, A_MONTH_BEFORE), today=A_MONTH_BEFORE)
    revised = records.filter(pl.col("dates").list.len() > 1)
    arxiv.old_texts = dict(revised.select(pl.col("id") + "v1", pl.col("abstract") + " Submitted.").rows())
    last_week = as_known_on(records, A_MONTH_BEFORE - timedelta(days=7))
    others = (SNAPSHOT_ROWS - PAPERS) // SNAPSHOT_FILES
    files = {
        f"data/train-{number:05d}.parquet": snapshot_file(
            last_week.gather_every(SNAPSHOT_FILES, number), others, number
        )
        for number in range(SNAPSHOT_FILES)
    }
    arxiv.upload(SNAPSHOT, files)
    arxiv.upload(DATASETS[0], {FILE: data_file("reference/labelled_questions.jsonl").read_bytes()})
    with arxiv:
        pipe.send(arxiv.services)
        pipe.recv()
        arxiv.records, arxiv.today = records, LAST_DAY
        pipe.send(sum(request.path == "/api/query" for request in arxiv.requests))
        pipe.recv()


def astro(folder: Path) -> None:
    context = multiprocessing.get_context("spawn")
    ours, theirs = context.Pipe()
    context.Process(target=serve, args=(theirs,), daemon=True).start()
    theirs.close()
    study = create_study(folder / "astro", services=ours.recv()).path
    stored = measure(f"{PAPERS:,} papers, from the snapshot to stored", study, "ingest")
    first = timed(study, "run", stop_at="That is a first look")
    first.show("From there to the first look", "3 minutes")
    measure("Then Ctrl-C, and `brief`", study, "brief", "--out", folder / "brief.docx")
    Cost.of_all(stored, first, timed(study, "run")).show("The whole first run", "7 minutes, 4 GB")
    ours.send("a month passes")
    requests = ours.recv()
    print(f"| Within it, {requests} requests for earlier versions | {requests * PAUSE_SECONDS} s | | | Overlapped |")
    measure("First `score`", study, "score", QUESTIONS["first"], target="8 s")
    measure("`score` again", study, "score", QUESTIONS["warm"], target="2 s")
    measure("First `report`, with both placebos", study, "report", target="30 s")
    measure("`ingest` of a month's new papers", study, "ingest")
    measure("`run` after it", study, "run", target="30 s")
    ours.send("stop")


def export(folder: Path) -> None:
    pl.read_parquet(data_file("corpora/liver_aging.parquet")).write_csv(path := folder / "export.csv")
    study = create_study(folder / "export", field="auto").path
    both = Cost.of_all(timed(study, "ingest", path), timed(study, "run"))
    both.show("A real export of 4,000 papers, from `ingest` to the report", "45 s")


def demo(folder: Path) -> None:
    measure("`demo`", folder, "demo", folder / "demo", target="25 s")


if __name__ == "__main__":
    in_another_process(download_models)
    print(HEADING)
    for benchmark in (astro, export, demo):
        if benchmark.__name__ in sys.argv[1:] or len(sys.argv) == 1:
            with tempfile.TemporaryDirectory() as scratch:
                os.environ["QFORECAST_CACHE"] = str(Path(scratch) / "cache")
                benchmark(Path(scratch))
