"""Whole commands: wall time and peak memory, on the real sample repeated under new ids, with lsa.

Usage: commands.py PAPERS [SCRATCH_FOLDER]
"""

import math
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import polars as pl
from real_data import data_file


def write_corpus(count: int, folder: Path) -> None:
    """Each copy's text differs by a word, or the embedding cache would do it only once."""
    sample = pl.read_parquet(data_file("corpora/astro_ph.parquet"))
    for copy in range(math.ceil(count / len(sample))):
        rows = sample.sample(min(len(sample), count - copy * len(sample)), seed=0)
        renamed = rows.with_columns(pl.col("id") + f"-{copy}", pl.col("abstract") + f" Copy{copy}.")
        renamed.write_parquet(folder / f"copy-{copy}.parquet")


def measure(label: str, study: Path, *arguments: object) -> None:
    command = [sys.executable, "-m", "qforecast_assets", "-C", study, *arguments]
    with tempfile.TemporaryFile("w+") as log:
        started = time.perf_counter()
        _, status, usage = os.wait4(subprocess.Popen(list(map(str, command)), stdout=log, stderr=log).pid, 0)
        if status:
            log.seek(0)
            sys.exit(log.read())
    seconds, cpu = time.perf_counter() - started, usage.ru_utime + usage.ru_stime
    print(f"| {label} | {seconds:.1f} s | {usage.ru_maxrss * 1024 / 1e9:.2f} GB | {cpu:.1f} s of CPU |", flush=True)


def main(count: int, folder: Path) -> None:
    os.environ["QFORECAST_CACHE"], study = str(folder / "cache"), folder / "study"
    cutoffs = [f"--cutoff={year}-12-31" for year in range(2007, 2017)]
    # In a process of its own, whose memory the commands then do not inherit.
    subprocess.run([sys.executable, __file__, str(count), str(folder), "--corpus"], check=True)
    measure("`init`", study, "init", study, "--embedder=lsa", "--horizon-years=3", *cutoffs)
    measure(f"`ingest` of {count:,} papers", study, "ingest", *sorted(folder.glob("copy-*.parquet")))
    measure("`run`, ten cutoffs", study, "run")
    measure("`run`, one new cutoff", study, "run", "--cutoff=2013-06-30")
    measure("`run`, nothing to do", study, "run")
    measure("`--help`", study, "--help")
    measure("`status`", study, "status")
    measure("`sql`", study, "sql", "SELECT model, count(*) FROM predictions GROUP BY ALL")
    measure("`verify`", study, "verify")
    for state in ("first", "warm"):
        measure(f"`score`, one question, {state}", study, "score", "Do neutron stars have quark cores?")
    measure("`score`, 10,000 questions", study, "score", folder / "questions.csv", "--format=csv")
    measure("`report`", study, "report")


if __name__ == "__main__":
    if "--corpus" in sys.argv:
        write_corpus(int(sys.argv[1]), Path(sys.argv[2]))
        titles = pl.read_parquet(data_file("corpora/astro_ph.parquet"))["title"].tail(10_000)
        ("What explains " + titles + "?").to_frame("question").write_csv(Path(sys.argv[2]) / "questions.csv")
    else:
        with tempfile.TemporaryDirectory() as scratch:
            main(int(sys.argv[1]), Path(sys.argv[2] if len(sys.argv) > 2 else scratch))
