"""From a file of 12,000 real papers to a dated map of their field: ours, and BERTopic's. Both have their model already.

Usage: dated_map.py PYTHON_WITH_BERTOPIC
"""

import json
import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import polars as pl
from first_run import download_models
from real_data import data_file
from timing import HEADING, Cost, in_another_process, timed

from qforecast_assets import create_study

CORPUS = "corpora/statistics.parquet"


def ours(folder: Path) -> Cost:
    study = create_study(folder / "study", field="auto").path
    return Cost.of_all(timed(study, "ingest", data_file(CORPUS)), timed(study, "map"), timed(study, "themes"))


def theirs(python: str) -> Cost:
    subprocess.run(
        [python, "-c", "import sentence_transformers as s; s.SentenceTransformer('all-MiniLM-L6-v2')"], check=True
    )
    papers = pl.read_parquet(data_file(CORPUS))
    given = papers.select(pl.format("{}. {}", "title", "abstract"), pl.col("published").dt.year())
    command, text = [python, Path(__file__).with_name("bertopic_baseline.py")], json.dumps(list(map(list, given)))
    started, before = time.perf_counter(), resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(command, input=text, text=True, check=True, stdout=subprocess.DEVNULL)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    processor_seconds = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    return Cost(time.perf_counter() - started, processor_seconds, after.ru_maxrss * 1024 / 1e9)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["QFORECAST_CACHE"] = str(Path(scratch) / "cache")
        in_another_process(download_models)
        print(HEADING)
        own = ours(Path(scratch)).show("qforecast: `ingest`, `map` and `themes`")
        other = theirs(sys.argv[1]).show("BERTopic: `fit` and `topics_over_time`")
        by_clock, by_processor = other.seconds / own.seconds, other.processor_seconds / own.processor_seconds
        print(f"| Ratio | {by_clock:.1f} | {by_processor:.1f} | | 10 |")
