"""What the census and attention add to a run, on the real sample repeated under new ids.

Usage: attention_cost.py PAPERS
"""

import sys
import tempfile
from pathlib import Path

from commands import write_corpus
from timing import in_another_process, measure

from qforecast_assets import create_study

CUTOFFS = [f"{year}-12-31" for year in range(2004, 2014)]


def main(count: int, folder: Path) -> None:
    in_another_process(write_corpus, count, folder)
    # With no set to judge, all that `run` does is the census and attention.
    study = create_study(folder / "study", cutoffs=CUTOFFS, horizon_years=3, question_sets=[]).path
    measure(f"`ingest` of {count:,} papers", study, "ingest", *sorted(folder.glob("copy-*.parquet")))
    measure("`run`, ten yearly cutoffs", study, "run")
    measure("`run`, one more with five training cutoffs of its own", study, "run", "--cutoff=2016-06-30")
    measure("`questions TOPIC`", study, "questions", "dark matter")
    measure("`watch`", study, "watch")
    for state in ("first", "warm"):
        measure(f"`score`, one question, {state}", study, "score", "Do neutron stars have quark cores?")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(int(sys.argv[1]), Path(scratch))
