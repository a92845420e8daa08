"""The count: an item's share of the field's papers before a cutoff and after it. `query-v1` names these rules."""

from datetime import date

import numpy as np
import polars as pl
from scipy import sparse

from qforecast_assets.common.dates import add_years
from qforecast_assets.forecasting.features.featurise import DECIMALS
from qforecast_assets.forecasting.questions.themes.matching import matches_of
from qforecast_assets.literature.papers.dates import published_between
from qforecast_assets.literature.queries.search import Searchable

MEASURE = "query-v1"
NOW_YEARS = 2
FEWEST_MATCHES = 10
FEW_SOURCES = 4
# One paper in a field of a million is still told from none.
SHARE_DECIMALS = 10
NO_QUERY = f"No query that keeps its subject matches {FEWEST_MATCHES} past papers."
TOO_FEW = f"Its query matches {{}} of the past papers{{}}, and a forecast needs {FEWEST_MATCHES}."
BESIDE_SOURCES = " beside those that it was drawn from"
TOO_NARROW = "Papers word it in too many ways to be counted: {} raise it, but its query matches only {}."


def left_out(sources: pl.DataFrame) -> pl.DataFrame:
    """The source papers that are not counted, from rows of `question_id`, `position` and `paper_id`.

    They match because the item was drawn from them, so counting them would make it fall. But later papers that raise
    a shared problem are counted, so leaving out all the earlier ones would make it rise.
    """
    are_few = pl.col("paper_id").n_unique().over("question_id") <= FEW_SOURCES
    leads = pl.col("position") == pl.col("position").min().over("question_id")
    return sources.filter(are_few | leads).select("question_id", "paper_id").unique()


def matching_papers(rows: pl.DataFrame, papers: Searchable) -> pl.DataFrame:
    """In the rows' order, then the papers'. Source papers are listed too."""
    items, positions = matches_of(rows, papers).nonzero()
    return pl.DataFrame([rows["question_id"].gather(items), papers.papers["paper_id"].gather(positions)])


def own_papers(rows: pl.DataFrame, past: Searchable) -> sparse.csr_array:
    """A 1 for each paper that is in a row's `left_out`."""
    listed = rows.select(paper_id="left_out").with_row_index("item").explode("paper_id")
    cells = listed.join(past.papers[["paper_id"]].with_row_index("position"), on="paper_id")
    places = cells["item"].to_numpy(), cells["position"].to_numpy()
    return sparse.csr_array((np.ones(len(cells), np.float32), places), (len(rows), len(past)))


def with_left_out(questions: pl.DataFrame, sources: pl.DataFrame) -> pl.DataFrame:
    listed = left_out(sources).group_by("question_id").agg(left_out=pl.col("paper_id").sort())
    rows = questions.join(listed, on="question_id", how="left", maintain_order="left")
    return rows.with_columns(pl.col("left_out").fill_null([]))


def year_ends(cutoff: date, years: int) -> list[date]:
    return [add_years(cutoff, -back) for back in reversed(range(years))]


def count_past(rows: pl.DataFrame, past: Searchable, years: int) -> tuple[pl.DataFrame, sparse.csr_array]:
    """Rows with `query` and `left_out` gain their counts. The matrix marks each one's counted matches."""
    own, matches = own_papers(rows, past), matches_of(rows, past)
    matches = sparse.csr_array(matches - matches.multiply(own))
    year = pl.Series(year_ends(past.end, years)).search_sorted(past.papers["published"]).to_numpy()
    is_now = past.papers.select(published_between(add_years(past.end, -NOW_YEARS), past.end)).to_series().to_numpy()
    # A column for the whole window, one for its last years, and one for each year.
    spans = np.column_stack([np.ones(len(past)), is_now, year[:, None] == np.arange(years)])
    counts = {"matches": matches @ spans, "papers": spans.sum(axis=0) - own @ spans}
    for name, values in counts.items():
        whole = values.astype(np.int64)
        by_year = pl.Series(f"{name}_by_year", whole[:, 2:].tolist(), pl.List(pl.Int64))
        rows = rows.with_columns(pl.Series(f"{name}_past", whole[:, 0]), pl.Series(f"{name}_now", whole[:, 1]), by_year)
    beside = pl.when(pl.col("left_out").list.len() > 0).then(pl.lit(BESIDE_SOURCES)).otherwise(pl.lit(""))
    withheld = (
        pl.when(pl.col("query").is_null())
        .then(pl.lit(NO_QUERY))
        .when(pl.col("matches_past") < FEWEST_MATCHES)
        .then(pl.format(TOO_FEW, "matches_past", beside))
    )
    return rows.with_columns(share("past"), share("now"), withheld=withheld), matches


def withhold_narrow(rows: pl.DataFrame, sources: pl.DataFrame) -> pl.DataFrame:
    """A query that matches fewer than half as many papers as raise its problem counts a wording, not the problem."""
    raisers = sources.group_by("question_id").agg(raisers=pl.col("paper_id").n_unique())
    why = pl.when(2 * pl.col("matches_past") < pl.col("raisers")).then(pl.format(TOO_NARROW, "raisers", "matches_past"))
    rows = rows.join(raisers, on="question_id", how="left", maintain_order="left")
    return rows.with_columns(withheld=pl.coalesce("withheld", why)).drop("raisers")


def share(span: str) -> pl.Expr:
    shares = pl.col(f"matches_{span}") / pl.col(f"papers_{span}").clip(1)
    return pl.when(pl.col("query").is_not_null()).then(shares.round(SHARE_DECIMALS)).alias(f"share_{span}")


def count_after(rows: pl.DataFrame, later: Searchable) -> pl.DataFrame:
    """The rows with their outcome. It is null for one that is withheld, and for all if there is no later paper."""
    matches = pl.Series(np.diff(matches_of(rows, later).indptr), dtype=pl.Int64)
    rows = rows.with_columns(matches_after=matches, papers_after=pl.lit(len(later), pl.Int64))
    spans = [(pl.col(f"matches_{span}"), pl.col(f"papers_{span}").clip(1)) for span in ("past", "now")]
    # Whole numbers are compared, so that an exactly unchanged share never rises by a rounding error.
    gains = [pl.col("matches_after") * papers - matched * len(later) for matched, papers in spans]
    baseline = pl.max_horizontal(matched / papers for matched, papers in spans) * len(later)
    outcome = {
        "baseline": baseline.round(DECIMALS),
        "ratio": (pl.col("matches_after") / baseline).round(DECIMALS),
        "rising": pl.min_horizontal(gains) > 0,
        "fading": pl.max_horizontal(gains) < 0,
    }
    counts = pl.col("withheld").is_null() & (pl.col("papers_after") > 0)
    return rows.with_columns(share("after"), **{name: pl.when(counts).then(value) for name, value in outcome.items()})
