"""How many shared problems the census finds, and where the well-known ones rank.

Usage: problems.py SCRATCH_FOLDER [FIELD ...]
"""

import re
import sys
import time
import tomllib
from pathlib import Path

import polars as pl
from attention_rows import open_field

from qforecast_assets.forecasting.questions.problems.census import find_problems
from qforecast_assets.targets.attention.pipeline import View

KNOWN = tomllib.loads((Path(__file__).parent / "known_problems.toml").read_text(encoding="utf-8"))
FIRST = 100


def rank_of(patterns: list[str], questions: pl.Series) -> int | None:
    holds = (all(re.search(pattern, question, re.IGNORECASE) for pattern in patterns) for question in questions)
    return next((rank for rank, is_held in enumerate(holds, 1) if is_held), None)


if __name__ == "__main__":
    print(f"| Field | Papers | Problems | 3 groups | With a forecast | Known, first {FIRST} | at all | Time |")
    for name in sys.argv[2:] or KNOWN:
        pipeline = open_field(name, Path(sys.argv[1]))
        view = View(pipeline, KNOWN[name]["cutoff"])
        inputs = (
            pipeline.statements(view.window.everything.papers["version_id"]),
            view.window.everything,
            pipeline.embed,
            view.names,
        )
        # The first call may have to embed the statements.
        find_problems(*inputs)
        started = time.process_time()
        problems, evidence = find_problems(*inputs)
        seconds = time.process_time() - started
        ranks = {title: rank_of(patterns, problems["question"]) for title, patterns in KNOWN[name]["problems"].items()}
        late = {title: rank for title, rank in ranks.items() if not rank or rank > FIRST}
        counted = view.measure(problems, evidence)["withheld"].null_count()
        counts = len(inputs[1]), len(problems), (problems["groups"] >= 3).sum(), counted, len(ranks) - len(late)
        print("", name, *counts, sum(map(bool, ranks.values())), f"{seconds:.1f} s", "", sep=" | ", flush=True)
        print("Later or missing:", late, file=sys.stderr)
