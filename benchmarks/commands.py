"""How commands grow with the corpus: a simulated astro-ph, with lsa and without attention.

Usage: commands.py PAPERS [SCRATCH_FOLDER]
"""

import os
import sys
import tempfile
from pathlib import Path

from real_data import write_questions
from simulated_archive import simulated_papers
from timing import HEADING, in_another_process, measure, measure_everyday_commands

from qforecast_assets import create_study


def write_corpus(count: int, folder: Path) -> None:
    simulated_papers(count).write_parquet(folder / "papers.parquet")


def main(count: int, folder: Path) -> None:
    os.environ["QFORECAST_CACHE"], study = str(folder / "cache"), folder / "study"
    in_another_process(write_corpus, count, folder)
    write_questions(folder / "questions.csv")
    cutoffs = [f"{year}-12-31" for year in range(2007, 2017)]
    create_study(study, cutoffs=cutoffs, embedder="lsa", horizon_years=3, attention=False)
    print(HEADING)
    measure(f"`ingest` of {count:,} papers", study, "ingest", folder / "papers.parquet")
    measure("`run`, ten cutoffs", study, "run")
    measure_everyday_commands(study, folder / "questions.csv")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(int(sys.argv[1]), Path(sys.argv[2] if len(sys.argv) > 2 else scratch))
