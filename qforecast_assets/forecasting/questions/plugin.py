"""A user's function from a subfield's past papers to questions, as a source with a set of its own."""

import polars as pl

from qforecast_assets.common.text.cleaning import tidy
from qforecast_assets.forecasting.questions.mining import MIN_PAPERS
from qforecast_assets.forecasting.questions.source import Brief, QuestionSource
from qforecast_assets.literature.corpus.period import Past
from qforecast_assets.literature.corpus.window import PUBLIC_COLUMNS
from qforecast_assets.study.plugins.plugin import Plugin
from qforecast_assets.study.rules import MAX_QUESTION_CHARACTERS

MOST_QUESTIONS = 10_000


def plugin_source(name: str, plugin: Plugin) -> QuestionSource:
    def draw(past: Past, seed: int) -> list[Brief]:
        windows = [(subfield, window) for subfield, window in past.items() if len(window) >= MIN_PAPERS]
        return [
            brief
            for subfield, window in windows
            for brief in briefs_from(plugin, name, subfield, window.papers[PUBLIC_COLUMNS])
        ]

    return QuestionSource(draw, name, version=plugin.record.definition)


def briefs_from(plugin: Plugin, name: str, subfield: str, papers: pl.DataFrame) -> list[Brief]:
    function = plugin.loaded
    with plugin.running():
        result = function(papers.clone())
        if isinstance(result, str):
            raise plugin.fail("gave one text. Give a list of questions, or a frame with a column `question`.")
        rows = result if isinstance(result, pl.DataFrame) else pl.DataFrame({"question": list(result)})
        sources = pl.col("paper_id").cast(pl.String) if "paper_id" in rows.columns else pl.lit(None, pl.String)
        rows = rows.with_columns(question=tidy(pl.col("question").cast(pl.String)), paper_id=sources)
    if len(rows) > MOST_QUESTIONS:
        raise plugin.fail(f"gave {len(rows):,} questions for {subfield}. The limit is {MOST_QUESTIONS:,}.")
    if not rows["question"].str.len_chars().fill_null(0).is_between(3, MAX_QUESTION_CHARACTERS).all():
        raise plugin.fail(f"gave a question that is empty, or over {MAX_QUESTION_CHARACTERS:,} characters long.")
    dates = dict(papers["paper_id", "published"].rows())
    if unknown := set(rows["paper_id"].drop_nulls()) - set(dates):
        raise plugin.fail(f"names the source {min(unknown)}, which is not among the papers that it was given.")
    questions = rows.group_by("question", maintain_order=True).agg(
        pl.col("paper_id").drop_nulls().unique(maintain_order=True)
    )
    return [
        Brief(subfield, name, [{"paper_id": p, "published": dates[p], "sentence": None} for p in papers], question=text)
        for text, papers in questions.rows()
    ]
