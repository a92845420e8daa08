"""Who raises a question, and which of its evidence is only related to it."""

import polars as pl

from qforecast_assets.common.text.subject import spellings
from qforecast_assets.forecasting.questions.mining import CONTROL, DIRECT, TENSION
from qforecast_assets.literature.papers.authors import count_groups, names_in

# Of a question's telling words, the share that a neighbouring sentence or its title must have to raise it too.
NAMED_SHARE = 2 / 3
QUOTES = ["evidence", "related_evidence"]


def raises(quoted: pl.DataFrame) -> pl.Series:
    """A tension is drawn with its nearest sentences. Controls and a model's own questions quote papers at random."""
    is_neighbour = (quoted["source"] == TENSION) & (quoted["position"] > 0)
    neighbours = quoted.filter(is_neighbour)
    said = neighbours.select(pl.concat_str("title", "sentence", separator=" ", ignore_nulls=True)).to_series()
    pairs = zip(spellings(neighbours["question"]), spellings(said), strict=True)
    names_it = [len(asked.keys() & words.keys()) >= NAMED_SHARE * len(asked) for asked, words in pairs]
    others = ~quoted["source"].is_in([CONTROL, DIRECT]).fill_null(False)
    return others.scatter(is_neighbour.arg_true(), pl.Series(names_it, dtype=pl.Boolean))


def raised_by(questions: pl.DataFrame, evidence: pl.DataFrame, papers: pl.DataFrame) -> pl.DataFrame:
    papers = papers.join(evidence, on="paper_id", how="semi")
    papers = papers.select("paper_id", "title", names_in(pl.col("authors")).alias("authors"))
    quoted = evidence.join(questions["question_id", "question", "source"], on="question_id")
    quoted = quoted.join(papers, on="paper_id", how="left").sort("position")
    quoted, quote = quoted.with_columns(raises=raises(quoted)), pl.struct("paper_id", "title", "published", "sentence")
    raising = quoted.filter("raises").group_by("question_id")
    each = raising.agg(
        papers=pl.col("paper_id").n_unique(),
        groups=pl.col("authors").filter(pl.col("paper_id").is_first_distinct()),
        since=pl.col("published").min().dt.year(),
        evidence=quote,
    )
    each = each.with_columns(groups=pl.Series(map(count_groups, each["groups"].to_list()), dtype=pl.Int64))
    related = quoted.filter(~pl.col("raises")).group_by("question_id").agg(related_evidence=quote)
    return each.join(related, on="question_id", how="full", coalesce=True)
