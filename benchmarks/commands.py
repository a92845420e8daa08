"""How commands grow with the corpus: the real sample repeated under new ids, with lsa and without attention.

Usage: commands.py PAPERS [SCRATCH_FOLDER]
"""

import math
import os
import sys
import tempfile
from pathlib import Path

import polars as pl
from real_data import data_file, write_questions
from timing import in_another_process, measure, measure_everyday_commands

from qforecast_assets import create_study


def write_corpus(count: int, folder: Path) -> None:
    """Each copy's text differs by a word, or the embedding cache would do it only once."""
    sample = pl.read_parquet(data_file("corpora/astro_ph.parquet"))
    for copy in range(math.ceil(count / len(sample))):
        rows = sample.sample(min(len(sample), count - copy * len(sample)), seed=0)
        renamed = rows.with_columns(pl.col("id") + f"-{copy}", pl.col("abstract") + f" Copy{copy}.")
        renamed.write_parquet(folder / f"copy-{copy}.parquet")


def main(count: int, folder: Path) -> None:
    os.environ["QFORECAST_CACHE"], study = str(folder / "cache"), folder / "study"
    in_another_process(write_corpus, count, folder)
    write_questions(folder / "questions.csv")
    cutoffs = [f"{year}-12-31" for year in range(2007, 2017)]
    create_study(study, cutoffs=cutoffs, embedder="lsa", horizon_years=3, attention=False)
    measure(f"`ingest` of {count:,} papers", study, "ingest", *sorted(folder.glob("copy-*.parquet")))
    measure("`run`, ten cutoffs", study, "run")
    measure_everyday_commands(study, folder / "questions.csv")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(int(sys.argv[1]), Path(sys.argv[2] if len(sys.argv) > 2 else scratch))
