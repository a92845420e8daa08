"""Time and peak memory of themes, areas and authors, with every paper of a simulated astro-ph in one past window.

Usage: themes_at_scale.py [PAPERS]
"""

import resource
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

import polars as pl
from simulated_archive import FIRST_DAY, LAST_DAY, simulated_papers

from qforecast_assets.forecasting.questions.abbreviations import Synonyms
from qforecast_assets.forecasting.questions.areas import find_areas
from qforecast_assets.forecasting.questions.themes.finding import find_themes
from qforecast_assets.forecasting.questions.themes.matching import matches_of
from qforecast_assets.forecasting.questions.themes.people import active_authors
from qforecast_assets.literature.queries.search import Searchable


@contextmanager
def step(label: str) -> Iterator[None]:
    started = time.process_time()
    yield
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9
    print(f"| {label} | {time.process_time() - started:.1f} s | {peak:.2f} GB |", flush=True)


if __name__ == "__main__":
    print("| Step | Processor time | Peak memory so far |\n|---|---|---|")
    with step("Simulating and indexing the papers"):
        papers = simulated_papers(int(sys.argv[1]) if sys.argv[1:] else 335_000)
        papers = papers.with_columns(paper_id="id", published_from=pl.lit(None, pl.Date))
        past = Searchable.of(papers).between(FIRST_DAY, LAST_DAY)
    with step("Abbreviations"):
        synonyms = Synonyms.of(past)
    with step("Themes"):
        themes = find_themes(past, synonyms)
    with step("Areas"):
        find_areas(themes, past, synonyms).of(themes)
    with step("Authors of every theme"):
        active_authors(matches_of(themes, past), past.papers)
