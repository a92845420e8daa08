"""A window's open problems, those that most groups raise first, with the sentences that raise them."""

import polars as pl

from qforecast_assets.common.canonical import digest_of
from qforecast_assets.forecasting.questions.abbreviations import Synonyms
from qforecast_assets.forecasting.questions.problems.gaps import Kind
from qforecast_assets.forecasting.questions.problems.grouping import Problem, group_statements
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


def query_for(pool: Pool, problem: Problem, writer: QueryWriter) -> Query | None:
    lead, group = problem.lead, problem.statements
    if pool.kinds[lead] in BY_NAME:
        naming = [row for row in group if pool.kinds[row] in BY_NAME and pool.questions[row] and row != lead]
        naming = [row for row in naming if pool.word_sets[row] & pool.word_sets[lead]]
        return writer.for_trouble([pool.texts[row] for row in (lead, *naming)], len(group))
    return writer.for_matter(pool.texts[lead], [pool.texts[row] for row in group], pool.papers[group])


def find_problems(
    statements: pl.DataFrame, past: Searchable, embed: Embed, names: Synonyms | None = None
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The problems and their evidence, which has a row for each paper. Only statements of `past` are read."""
    names = names or Synonyms.of(past)
    pool = Pool.of(statements, past, embed, names)
    writer, sentences = QueryWriter(names), " ".join(pool.rows["sentence"])
    # Of two problems that as many groups raise, the clearer comes first.
    ranked = sorted(
        group_statements(pool, past), key=lambda one: (-pool.groups(one.statements), -one.clarity, one.lead)
    )
    found = [(problem, query) for problem in ranked if (query := query_for(pool, problem, writer))]
    kept = without_repeats(pool, [problem for problem, _ in found], past.matching([query for _, query in found]))
    is_recent = past.ages[pool.papers] < RECENT_YEARS
    rows = []
    for problem, query in map(found.__getitem__, kept):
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
