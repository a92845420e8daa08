"""Time and peak memory of the census, with every paper of a simulated astro-ph in one past window.

Usage: problems_at_scale.py [PAPERS]
"""

import sys

import polars as pl
from simulated_archive import FIRST_DAY, LAST_DAY, simulated_papers
from themes_at_scale import step

from qforecast_assets.forecasting.questions.abbreviations import Synonyms
from qforecast_assets.forecasting.questions.problems.census import find_problems
from qforecast_assets.forecasting.questions.problems.statements import find_statements
from qforecast_assets.literature.queries.search import Searchable
from qforecast_assets.study.field import built_in_fields, load_field
from qforecast_assets.targets.attention.stage import by_minilm

TEXTS_AT_ONCE = 20_000

if __name__ == "__main__":
    print("| Step | Processor time | Peak memory so far |\n|---|---|---|")
    with step("Simulating and indexing the papers"):
        papers = simulated_papers(int(sys.argv[1]) if sys.argv[1:] else 335_000)
        papers = papers.with_columns(paper_id="id", version_id="id", published_from=pl.lit(None, pl.Date))
        past = Searchable.of(papers).between(FIRST_DAY, LAST_DAY)
    with step("Statements"):
        field = load_field(built_in_fields()["astro-ph"])
        statements = pl.concat(find_statements(some, field) for some in papers.iter_slices(TEXTS_AT_ONCE))
    with step(f"Vectors of {len(statements):,} statements, where the cache lacks them"):
        by_minilm(statements["text"].to_list())
    with step("Abbreviations"):
        names = Synonyms.of(past)
    with step("Problems"):
        find_problems(statements, past, by_minilm, names)
