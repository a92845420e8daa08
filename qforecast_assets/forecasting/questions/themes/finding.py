"""Choosing a field's themes: its most prominent subjects, and the smaller ones that are plainly rising or falling."""

import numpy as np
import polars as pl

from qforecast_assets.common.canonical import digest_of
from qforecast_assets.forecasting.questions.abbreviations import Synonyms
from qforecast_assets.forecasting.questions.themes.contents import in_order
from qforecast_assets.forecasting.questions.themes.names import as_written
from qforecast_assets.forecasting.questions.themes.occasions import without_occasions
from qforecast_assets.forecasting.questions.themes.subjects import FEWEST_PAPERS, PLAIN_TREND, find_subjects
from qforecast_assets.forecasting.questions.themes.trend import trends_of
from qforecast_assets.forecasting.questions.themes.variants import under_one_name, without_repeats
from qforecast_assets.literature.queries.search import Searchable

SOURCE = "theme"
# How many themes are chosen whatever their dates, and at most how many more for a plain trend.
PROMINENT, EMERGING, FADING = 400, 80, 40
# A small field has fewer prominent ones.
PAPERS_FOR_A_THEME = 20
# The share of a theme's papers that were not written for an occasion. With fewer it is that occasion's name or task.
BESIDE_OCCASIONS = 0.6
# The half-life, in years, of the trend that orders the list. A boom that has levelled off then gives way.
LATELY = 0.5
COLUMNS = pl.Schema(
    {
        "question_id": pl.String,
        "question": pl.String,
        "query": pl.String,
        "source": pl.String,
        "papers": pl.Int64,
        "trend": pl.Float64,
        "direction": pl.String,
    }
)


def find_themes(past: Searchable, synonyms: Synonyms | None = None) -> pl.DataFrame:
    """Emerging ones and then steady ones, by how fast they have lately grown. The most surely fading is last."""
    if len(past) < FEWEST_PAPERS:
        return pl.DataFrame(schema=COLUMNS)
    usual = without_occasions(in_order(past))
    prominent = min(PROMINENT, len(past) // PAPERS_FOR_A_THEME)
    # Twice as many as are wanted, since many will turn out to be one.
    subjects = most_notable(find_subjects(usual), prominent, times=2)
    if subjects.is_empty():
        return pl.DataFrame(schema=COLUMNS)
    written = as_written(subjects["words"].to_list(), usual)
    named = under_one_name(written, subjects["prominence"].to_list(), synonyms or Synonyms.of(past))
    themes = without_repeats(named, usual)
    queries, sure = [theme.query for theme in themes], pl.col("sure_trend")
    matches = usual.matching(queries)
    rows = trends_of(matches, usual.ages).with_columns(
        *trends_of(matches, usual.ages, LATELY).select(pl.all().name.prefix("lately_")),
        question_id=pl.Series([f"theme-{digest_of(theme.key)[:12]}" for theme in themes]),
        question=pl.Series([theme.name for theme in themes]),
        query=pl.Series(map(str, queries)),
        source=pl.lit(SOURCE),
        papers=np.diff(past.matching(queries).indptr),
        prominence=pl.Series([theme.prominence for theme in themes]),
        direction=sure.sign().replace_strict({1.0: "emerging", 0.0: "steady", -1.0: "fading"}),
    )
    rows = rows.filter(pl.Series(np.diff(matches.indptr)) >= BESIDE_OCCASIONS * pl.col("papers"))
    order = [sure.sign(), sure.clip(upper_bound=0), pl.col("lately_sure_trend"), pl.col("lately_trend")]
    chosen = most_notable(rows, prominent).sort(order, descending=True, maintain_order=True)
    return chosen.select(COLUMNS.names()).cast(COLUMNS)


def most_notable(subjects: pl.DataFrame, prominent: int, times: int = 1) -> pl.DataFrame:
    """Chance seldom gives a plain trend, so hardly any is chosen for a lucky year from which it would fall back."""
    trend = pl.col("sure_trend")
    return subjects.filter(
        (pl.col("prominence").rank("ordinal", descending=True) <= prominent * times)
        | ((trend >= PLAIN_TREND) & (trend.rank("ordinal", descending=True) <= EMERGING * times))
        | ((trend <= -PLAIN_TREND) & (trend.rank("ordinal") <= FADING * times))
    )
