"""Where a question stands in its field, which is said before any forecast."""

import polars as pl

from qforecast_assets.exchange.scoring.papers import papers_on
from qforecast_assets.exchange.scoring.problems import SAME, Census
from qforecast_assets.forecasting.questions.abbreviations import Synonyms
from qforecast_assets.study.folder import StudyFolder
from qforecast_assets.targets.attention.counting import with_left_out
from qforecast_assets.targets.attention.pipeline import SOURCE, View, counted


def with_standing(
    study: StudyFolder, view: View, questions: pl.DataFrame, sources: pl.DataFrame
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Rows with `query` and `doubt` gain their problem and their papers. Also returns their source papers.

    A question that is a census problem takes its wording, query and sources, and so gets the same forecast.
    """
    wording, sources = questions["question"], sources[SOURCE]
    if study.settings.attention:
        census = Census.at(study, view)
        questions = questions.hstack(census.nearest(wording, view.names))
        is_same = pl.col("problem_match").eq_missing(SAME)
        wording = questions.select(pl.when(is_same).then("problem").otherwise("question")).to_series()
        brings_nothing = pl.col("query").is_null() & ~pl.col("question_id").is_in(sources["question_id"].implode())
        takers = questions.filter(is_same, brings_nothing).select("question_id", "problem_id", query="problem_query")
        raising = takers.join(census.evidence[SOURCE].rename({"question_id": "problem_id"}), on="problem_id")
        # Where the problem's query is too narrow for a forecast, the question's own words may still give one.
        takers = counted(view.window.count(with_left_out(takers, raising))[0]) if len(takers) else takers
        sources = pl.concat([sources, raising.join(takers, "question_id", "semi")[SOURCE]], how="vertical_relaxed")
        takes = pl.col("question_id").is_in(takers["question_id"].implode())
        questions = questions.with_columns(query=pl.when(takes).then("problem_query").otherwise("query"))
    else:
        is_same = pl.lit(False)
    papers = papers_on(wording, Synonyms(view.window.everything, view.names.long_forms), study.field.simulated)
    doubt = pl.when(~is_same).then(pl.coalesce("doubt", "no_subject"))
    return questions.hstack(papers).with_columns(doubt=doubt).drop("no_subject"), sources
