"""The evidence for `template-v2`: rules decide which sentences may lead, and what each one asks."""

import re

import polars as pl

from qforecast_assets.common.text.cleaning import with_ascii_boundaries
from qforecast_assets.forecasting.questions.mining import Cell
from qforecast_assets.forecasting.questions.open_questions import markers
from qforecast_assets.forecasting.questions.open_questions.extraction import stated_questions
from qforecast_assets.forecasting.questions.open_questions.naming import Context
from qforecast_assets.forecasting.questions.open_questions.self_contained import LATE_POSITION, standing_alone
from qforecast_assets.forecasting.questions.screening import without_connective

# Enough to fill `future_work`'s pool, so that a larger corpus costs the rules no more time.
MOST_OPEN_PROBLEMS = 600
# A control is quoted as it stands, so it takes no name from the title.
NO_OBJECTS = re.compile("(?!)")


class PlainCell(Cell):
    """A lead may have a marker of those rules too: few sentences with the cell's own markers give a question."""

    def conflicts(self) -> pl.DataFrame:
        sentences = self.with_questions(
            self.marked(f"{self.conflict_markers}|{with_ascii_boundaries(markers.CONFLICT)}")
        )
        # The sentences that support a lead are the same as for any other generator.
        return sentences.filter(pl.col("can_lead") | self.without_terms_of_art.str.contains(self.conflict_markers))

    def open_problems(self) -> pl.DataFrame:
        sentences = self.marked(
            "|".join([self.open_problem_markers, *map(with_ascii_boundaries, markers.OPEN_PROBLEMS)])
        )
        return self.with_questions(sentences.head(MOST_OPEN_PROBLEMS))

    def claims(self, paper_count: int) -> pl.DataFrame:
        # Fewer claims pass, so it takes more papers to fill the quota.
        claims = super().claims(2 * paper_count)
        quotes = claims.join(self.papers["paper_id", "abstract"], on="paper_id", maintain_order="left").select(
            without_connective(pl.col("sentence")).str.strip_suffix("."), "title", "abstract"
        )
        return claims.filter(pl.Series([is_clear(*row) for row in quotes.rows()], dtype=pl.Boolean))

    def with_questions(self, sentences: pl.DataFrame) -> pl.DataFrame:
        """Only the first sentence to ask a question can lead, so that repeats do not use up a quota."""
        papers = self.papers.join(sentences, on="paper_id", how="semi").rename({"paper_id": "version_id"})
        stated = stated_questions(papers, self.field).drop_nulls("question").rename({"version_id": "paper_id"})
        key = ["paper_id", "sentence"]
        asked = stated.select(*key, "question", "gist").unique(key, keep="first", maintain_order=True)
        return sentences.join(asked, on=key, how="left", maintain_order="left").with_columns(
            can_lead=pl.col("question").is_not_null() & pl.col("gist").is_first_distinct()
        )


def is_clear(claim: str, title: str, abstract: str) -> bool:
    """Any sentence but the opening one is held to the strictest standard, that of a late sentence."""
    position = 0 if abstract.startswith(claim) else LATE_POSITION
    return standing_alone(claim, Context(title, abstract, "", "", position, NO_OBJECTS)) == claim
