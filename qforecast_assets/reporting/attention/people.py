"""Who works on each item, from the past papers that match its query."""

import polars as pl

from qforecast_assets.common.dates import add_years
from qforecast_assets.common.scratch import Frames
from qforecast_assets.forecasting.questions.themes.matching import matches_of
from qforecast_assets.forecasting.questions.themes.people import active_authors, latest_papers
from qforecast_assets.literature.corpus.whole_field import whole_field
from qforecast_assets.literature.papers.links import paper_link
from qforecast_assets.study.cohort import Cohort
from qforecast_assets.study.folder import StudyFolder


def as_shown() -> pl.Expr:
    """A collaboration is often signed for."""
    return pl.col("author").str.replace(r"(?i)^(?:for|on behalf of) the ", "")


def with_people(study: StudyFolder, cohort: Cohort, rows: pl.DataFrame) -> pl.DataFrame:
    """Rows with a `query` gain `authors`, the most active first, and `latest_papers` up to the cutoff."""
    field, queries = whole_field(study), rows.select(pl.col("query").drop_nulls().unique().sort())
    window = add_years(cohort.cutoff, -study.settings.past_years), cohort.cutoff

    def find() -> Frames:
        past = field.between(*window)
        matches, links = matches_of(queries, past), past.papers.select("paper_id", paper_link(study.field.simulated))
        authors = active_authors(matches, past.papers).group_by("item").agg(authors=pl.struct(as_shown(), "papers"))
        papers = latest_papers(matches, past.papers).join(links, on="paper_id", maintain_order="left")
        latest = papers.group_by("item").agg(latest_papers=pl.struct("paper_id", "title", "published", "url"))
        items = queries.with_columns(item=pl.int_range(pl.len()))
        return [items.join(authors, on="item", how="left").join(latest, on="item", how="left").drop("item")]

    (people,) = study.scratch(
        "-".join(["people", *cohort.key]), [queries["query"].to_list(), field.identity(*window)], find
    )
    rows = rows.join(people, on="query", how="left", maintain_order="left")
    return rows.with_columns(pl.col("authors", "latest_papers").fill_null([]))
