"""A window's open problems, those that most groups raise first, with the sentences that raise them."""

from collections.abc import Iterable, Iterator

import numpy as np
import polars as pl

from qforecast_assets.common.canonical import digest_of
from qforecast_assets.forecasting.questions.abbreviations import Synonyms
from qforecast_assets.forecasting.questions.problems.gaps import Kind
from qforecast_assets.forecasting.questions.problems.grouping import (
    Problem,
    best_worded,
    find_candidates,
    group_statements,
)
from qforecast_assets.forecasting.questions.problems.identity import RECENT_YEARS, course_of
from qforecast_assets.forecasting.questions.problems.pool import Embed, Pool
from qforecast_assets.forecasting.questions.problems.queries import QueryWriter
from qforecast_assets.forecasting.questions.problems.repeats import without_repeats
from qforecast_assets.forecasting.questions.problems.spelling import as_usually_written
from qforecast_assets.forecasting.questions.problems.troubles import BY_NAME
from qforecast_assets.literature.queries.query import Query
from qforecast_assets.literature.queries.search import Searchable

PROBLEM: dict[str, pl.DataType | type[pl.DataType]] = {
    "question_id": pl.String,
    "question": pl.String,
    "query": pl.String,
    "source": pl.String,
    "groups": pl.Int64,
    "raised": pl.String,
    "statements": pl.List(pl.Int64),
}
EVIDENCE = ["question_id", "position", "paper_id", "published", "sentence"]
FEW_PAPERS = 3


def ranked_problems(pool: Pool, past: Searchable) -> list[Problem]:
    """Of two that as many groups raise, the clearer comes first."""

    def ranked(problems: Iterable[Problem]) -> list[Problem]:
        return sorted(problems, key=lambda one: (-pool.groups(one.statements), -one.clarity, one.lead))

    candidates = find_candidates(pool, past)
    by_lead = {candidate.lead: candidate for candidate in candidates}
    problems = ranked(group_statements(pool, candidates))
    # A problem that has grown may have a better wording, and that may show another repeat.
    for _ in range(2):
        problems = ranked(best_worded(pool, problem, by_lead) for problem in without_repeats(pool, problems))
    return problems


def query_for(pool: Pool, problem: Problem, writer: QueryWriter) -> Query | None:
    lead, group = problem.lead, problem.statements
    if pool.kinds[lead] in BY_NAME:
        naming = [row for row in group if pool.kinds[row] in BY_NAME and pool.questions[row] and row != lead]
        naming = [row for row in naming if pool.subject_of(lead) <= pool.word_sets[row]]
        return writer.for_trouble([pool.texts[row] for row in (lead, *naming)], pool.papers[group])
    return writer.for_matter(pool.texts[lead], [pool.texts[row] for row in group], pool.papers[group])


def counted_apart(found: list[tuple[Problem, Query]], past: Searchable) -> Iterator[tuple[Problem, Query]]:
    """Two problems for which the same papers are counted are one, whatever their words."""
    matches, counted = past.matching([query for _, query in found]), set[bytes]()
    for pair, papers in zip(found, np.split(matches.indices, matches.indptr[1:-1]), strict=False):
        if len(papers) <= FEW_PAPERS or papers.tobytes() not in counted:
            counted.add(papers.tobytes())
            yield pair


def find_problems(
    statements: pl.DataFrame, past: Searchable, embed: Embed, names: Synonyms | None = None
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The problems and their evidence, which has a row for each paper. Only statements of `past` are read."""
    names = names or Synonyms.of(past)
    pool = Pool.of(statements, past, embed, names)
    writer, sentences = QueryWriter(names), " ".join(pool.rows["sentence"])
    found = [(problem, query) for problem in ranked_problems(pool, past) if (query := query_for(pool, problem, writer))]
    is_recent = past.ages[pool.papers] < RECENT_YEARS
    rows = []
    for problem, query in counted_apart(found, past):
        lead, group = problem.lead, problem.statements
        each_paper = list({pool.papers[row]: row for row in [*group, lead]}.values())
        oldest = pool.rows["paper_id"][group[0]], pool.rows["position"][group[0]]
        rows.append(
            {
                "question_id": f"census-{digest_of(oldest)[:12]}",
                "question": as_usually_written(pool.questions[lead] or "", names, sentences),
                "query": str(query),
                "source": "conflict" if pool.kinds[lead] == Kind.CONFLICT else "open_problem",
                "groups": pool.groups(group),
                "raised": course_of(is_recent[each_paper], float(is_recent.mean())),
                "statements": sorted(each_paper, key=lambda row: row != lead),
            }
        )
    problems = pl.DataFrame(rows, PROBLEM).with_columns(rank=pl.int_range(1, pl.len() + 1))
    evidence = problems.select(
        "question_id", "statements", position=pl.int_ranges(pl.col("statements").list.len())
    ).explode("statements", "position")
    evidence = evidence.hstack(pool.rows["paper_id", "published", "sentence"][evidence["statements"]])
    return problems.drop("statements"), evidence.select(EVIDENCE)
