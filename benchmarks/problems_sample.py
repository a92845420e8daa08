"""The sample by which a census is graded: its problems, their statements, and the papers that their queries find.

Usage: problems_sample.py SCRATCH_FOLDER FIELD YEAR OUTPUT_FOLDER
"""

import random
import sys
from datetime import date
from pathlib import Path

import polars as pl
from attention_rows import open_field

from qforecast_assets.literature.queries.words import OPENING_WORDS
from qforecast_assets.study.cohort import CENSUS
from qforecast_assets.targets.attention.counting import matching_papers
from qforecast_assets.targets.attention.pipeline import View, counted

GRADED, STATEMENTS = 50, 3
FIRST, QUERIES, PAPERS = 100, 30, 10
SEED = 1


def drawn[T](items: list[T], most: int) -> list[T]:
    places = random.Random(SEED * 1_000_003 + len(items)).sample(range(len(items)), min(most, len(items)))
    return [items[place] for place in sorted(places)]


def with_statements(problems: pl.DataFrame, evidence: pl.DataFrame) -> list[str]:
    lines = []
    for rank, question_id, question in problems["rank", "question_id", "question"].iter_rows():
        sentences = evidence.filter(question_id=question_id)["sentence"].to_list()
        lines += [f"{rank}. {question}", *(f"    - {sentence}" for sentence in drawn(sentences, STATEMENTS))]
    return lines


def with_papers(rows: pl.DataFrame, view: View) -> list[str]:
    """Only papers that the forecast counts."""
    matches, papers, lines = matching_papers(rows, view.past), view.past.with_abstracts(), []
    for number, row in enumerate(drawn(rows.to_dicts(), QUERIES), 1):
        found = set(matches.filter(question_id=row["question_id"])["paper_id"]) - set(row["left_out"])
        shown = papers.filter(pl.col("paper_id").is_in(drawn(sorted(found), PAPERS)))
        lines += [f"{number}. {row['question']}", f"    Query: {row['query']}"]
        for title, abstract in shown["title", "abstract"].iter_rows():
            lines.append(f"    - {title} :: {' '.join((abstract or '').split()[:OPENING_WORDS])}")
    return lines


if __name__ == "__main__":
    scratch, name, year, output = sys.argv[1:]
    view = View(open_field(name, Path(scratch)), date(int(year), 12, 31))
    problems, evidence = view.items(CENSUS)
    forecast = counted(view.measure(problems.head(FIRST), evidence))
    files = {
        "problems": with_statements(problems.head(GRADED), evidence),
        "rest": [f"{rank}. {question}" for rank, question in problems[GRADED:]["rank", "question"].iter_rows()],
        "matches": with_papers(forecast, view),
    }
    Path(output).mkdir(parents=True, exist_ok=True)
    for part, lines in files.items():
        Path(output, f"{name}-{part}.txt").write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
    shared = (problems["groups"] >= 3).sum()
    print(f"{name}: {len(problems)} problems, {shared} of three groups, {len(forecast)} of the first {FIRST} forecast")
