"""A new user's first run, with every default and an empty cache, and then the everyday commands.

Usage: first_run.py [astro] [acl]

astro-ph is simulated at full size, and served on loopback by the tests' stand-ins for Hugging Face and arXiv.
"""

import multiprocessing
import os
import sys
import tempfile
import time
from datetime import timedelta
from pathlib import Path

import polars as pl
from real_data import data_file, write_questions
from simulated_archive import LAST_DAY, as_archived, simulated_papers, snapshot_file
from timing import in_another_process, measure, measure_everyday_commands

from qforecast_assets import Study, create_study
from qforecast_assets.exchange.imports.published import DATASETS, FILE
from qforecast_assets.literature.embeddings import minilm
from qforecast_assets.literature.relevance import cross_encoder
from qforecast_tests.standins.arxiv import SNAPSHOT, Arxiv

PAPERS, SNAPSHOT_ROWS, SNAPSHOT_FILES = 335_000, 2_900_000, 9


def download_models() -> None:
    minilm.model_files(), cross_encoder.model_files()


def serve(pipe) -> None:
    """Sends the stand-in's addresses, and once told to stop, how often it was asked for earlier versions."""
    records = as_archived(simulated_papers(PAPERS))
    arxiv = Arxiv(records, today=LAST_DAY)
    revised = records.filter(pl.col("dates").list.len() > 1)
    arxiv.old_texts = dict(revised.select(pl.col("id") + "v1", pl.col("abstract") + " Submitted.").rows())
    last_week = records.filter(pl.col("edited") <= LAST_DAY - timedelta(days=7))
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
        pipe.send(sum(request.path == "/api/query" for request in arxiv.requests))


def time_python(folder: Path) -> None:
    study = Study(folder)
    calls = {
        "score, first in the process": lambda: study.score("Why is the Hubble constant in tension?"),
        "score, again": lambda: study.score("What makes fast radio bursts repeat?"),
        "status": study.status,
        "forecast": study.forecast,
        "questions": lambda: study.questions("dark matter"),
    }
    for label, call in calls.items():
        started = time.perf_counter()
        call()
        print(f"| Python: {label} | {time.perf_counter() - started:.1f} s |", flush=True)


def astro(folder: Path) -> None:
    context = multiprocessing.get_context("spawn")
    ours, theirs = context.Pipe()
    context.Process(target=serve, args=(theirs,), daemon=True).start()
    theirs.close()
    study = create_study(folder / "astro", keep_up=False, services=ours.recv() | {"pace": 0}).path
    measure(f"First `run`, {PAPERS:,} papers", study, "run")
    write_questions(folder / "questions.csv")
    measure_everyday_commands(study, folder / "questions.csv")
    measure("`questions TOPIC`", study, "questions", "fast radio bursts")
    measure("`watch`", study, "watch")
    measure("`report`", study, "report")
    measure("`report`, again", study, "report")
    measure("`run`, one new cutoff", study, "run", "--cutoff=2024-12-31")
    in_another_process(time_python, study)
    ours.send("stop")
    print(f"Requests for earlier versions, which arXiv allows one of in three seconds: {ours.recv():,}")


def acl(folder: Path) -> None:
    study = create_study(folder / "acl", field="auto").path
    measure("ACL: `ingest`", study, "ingest", data_file("corpora/acl.parquet"))
    measure("ACL: first `run`, with its report", study, "run")


if __name__ == "__main__":
    in_another_process(download_models)
    for benchmark in (astro, acl):
        if benchmark.__name__ in sys.argv[1:] or len(sys.argv) == 1:
            with tempfile.TemporaryDirectory() as scratch:
                os.environ["QFORECAST_CACHE"] = str(Path(scratch) / "cache")
                benchmark(Path(scratch))
