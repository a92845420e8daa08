"""How often the first 20 themes go on to rise, beside the first 20 of Kleinberg's burst detection.

Usage: themes.py SCRATCH_FOLDER [FIELD ...]

The forecasts are from coefficients that were fitted without the field. "By growth" takes the 20 likeliest to rise.
"""

import sys
from datetime import date
from pathlib import Path

import numpy as np
import polars as pl
from attention_rows import DESIGNS, open_field
from bursts import strongest_bursts
from sklearn.feature_extraction.text import CountVectorizer

from qforecast_assets.common.dates import add_years
from qforecast_assets.common.text.terms import STOP_WORDS
from qforecast_assets.forecasting.predictions.model import Training
from qforecast_assets.forecasting.questions.themes.matching import matches_of
from qforecast_assets.literature.queries.query import Query
from qforecast_assets.literature.queries.search import Searchable
from qforecast_assets.literature.queries.words import words_of
from qforecast_assets.reporting.attention.items import COUNTS, as_themes, joined
from qforecast_assets.reporting.attention.paths import with_paths
from qforecast_assets.study.cohort import THEMES
from qforecast_assets.study.storage import tables
from qforecast_assets.targets.attention.coefficients import EVERY_FIELD, fitted_sets, set_name
from qforecast_assets.targets.attention.counting import FEWEST_MATCHES, with_left_out
from qforecast_assets.targets.attention.models import MODELS
from qforecast_assets.targets.attention.pipeline import View, counted

FIRST, HORIZON, CUTOFFS, FEWEST_TITLES = 20, 2, 3, 3
OURS, TOOLS, SAME_THEMES, ALL, GROWTH = (
    "Our first 20",
    "Bursts of title phrases",
    "Bursts of our themes",
    "All themes",
    "By growth",
)


def title_phrases(past: Searchable) -> pl.DataFrame:
    """What tools look for bursts in: up to three words of titles, with no stop word, and plurals merged."""
    titles = past.papers.select(words_of(pl.col("title")).list.join(" ")).to_series()
    words = CountVectorizer(ngram_range=(1, 3), min_df=FEWEST_TITLES, tokenizer=str.split, token_pattern=None)
    stop_words = {*STOP_WORDS, "a"}
    phrases = [phrase for phrase in words.fit(titles).get_feature_names_out() if stop_words.isdisjoint(phrase.split())]
    return pl.DataFrame({"question_id": phrases, "query": [str(Query.of(phrase)) for phrase in phrases]})


def bursting(items: pl.DataFrame, past: Searchable) -> pl.DataFrame:
    year = past.papers["published"].dt.year().to_numpy()
    in_year = (year[:, None] == np.unique(year)).astype(float)
    counts = matches_of(items, past) @ in_year
    enough = np.flatnonzero(counts.sum(axis=1) >= FEWEST_MATCHES)
    return items[enough[strongest_bursts(counts[enough], in_year.sum(axis=0), FIRST)]]


def as_listed(view: View, field: str) -> pl.DataFrame:
    """In the order of `themes`, with the forecast of the other fields' model."""
    themes, measured = view.items(THEMES)[0], view.measure(*view.items(THEMES))
    rows = counted(measured).with_columns(horizon=float(HORIZON))
    # Nothing is fitted on a field that has no set of its own.
    prior = set_name(field if field in fitted_sets() else EVERY_FIELD)
    model = MODELS["growth"].fit(Training(tables.ATTENTION_TRAINING.empty(), shared={"prior": prior}))
    paths = with_paths(joined(measured[COUNTS], rows[["question_id"]].hstack(model.forecast(rows))))
    return as_themes(paths, themes.with_columns(area=None, problems=None))


def rose(view: View, items: pl.DataFrame) -> pl.DataFrame:
    """By the product's own count."""
    rows, _ = view.window.count(with_left_out(items["question_id", "query"], tables.EVIDENCE.empty()))
    return view.window.outcome(rows, add_years(view.day, HORIZON), None)[0].select(rose="rising").drop_nulls()


def field_outcomes(field: str, folder: Path) -> pl.DataFrame:
    """At the last cutoffs whose outcome windows are whole and do not overlap."""
    pipeline, found = open_field(field, folder), []
    for year in DESIGNS[field][1] - HORIZON * np.arange(1, CUTOFFS + 1):
        view = View(pipeline, date(year, 12, 31))
        themes = as_listed(view, field)
        likeliest = themes.sort("probability", descending=True, nulls_last=True, maintain_order=True)
        lists = {
            OURS: themes.head(FIRST),
            GROWTH: likeliest.head(FIRST),
            TOOLS: bursting(title_phrases(view.past), view.past),
            SAME_THEMES: bursting(themes.sort("rank"), view.past),
            ALL: themes,
        }
        found += [rose(view, items).with_columns(list=pl.lit(name), cutoff=year) for name, items in lists.items()]
    return pl.concat(found).with_columns(field=pl.lit(field))


def table_row(label: str, rows: pl.DataFrame, lists: list[str]) -> str:
    outcomes = [rows.filter(list=name)["rose"] for name in lists]
    cells = [f"{some.sum() / max(len(some), 1):.0%} of {len(some):,}" for some in outcomes]
    return f"| {label} | {' | '.join(cells)} |"


def times_as_often(rows: pl.DataFrame, one: str, other: str) -> str:
    """With a 95% interval from drawing whole fields again."""
    parts = [pl.col("rose").filter(pl.col("list") == name) for name in (one, other)]
    counts = rows.group_by("field").agg(a=parts[0].sum(), b=parts[0].len(), c=parts[1].sum(), d=parts[1].len())
    table = counts.sort("field").drop("field").to_numpy()
    draws = np.random.default_rng(0).integers(len(table), size=(2000, len(table)))
    ours, our_size, theirs, their_size = np.vstack([table.sum(axis=0), table[draws].sum(axis=1)]).T
    ratios = ours / our_size / (theirs / their_size)
    low, high = np.quantile(ratios[1:], [0.025, 0.975])
    return f"{one}, against {other.lower()}: {ratios[0]:.2f} times as often ({low:.2f} to {high:.2f})."


def main(folder: Path, arguments: list[str]) -> None:
    ours = [OURS, GROWTH]
    lists, found = [*ours, TOOLS, SAME_THEMES, ALL], []
    folder.mkdir(parents=True, exist_ok=True)
    print(f"| Field and cutoffs | {' | '.join(lists)} |\n|---|{'---|' * len(lists)}")
    for field in arguments or DESIGNS:
        found.append(rows := field_outcomes(field, folder))
        print(table_row(f"{field}, {rows['cutoff'].min()} to {rows['cutoff'].max()}", rows, lists), flush=True)
    every = pl.concat(found)
    print(table_row("All", every, lists), end="\n\n")
    print(*(times_as_often(every, one, other) for one in ours for other in (TOOLS, SAME_THEMES)), sep="\n")


if __name__ == "__main__":
    if not sys.argv[1:]:
        sys.exit(__doc__)
    main(Path(sys.argv[1]), sys.argv[2:])
