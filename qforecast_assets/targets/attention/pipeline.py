"""From a field's papers to its census, training rows and forecasts at any day. Nothing later is read (rule 1)."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property

import polars as pl

from qforecast_assets.common.dates import add_years
from qforecast_assets.common.scratch import Frames, Keep, compute_now
from qforecast_assets.forecasting.features.feature import Feature
from qforecast_assets.forecasting.features.featurise import features_for, featurise
from qforecast_assets.forecasting.predictions.model import Training
from qforecast_assets.forecasting.questions.open_questions.census import take_census
from qforecast_assets.forecasting.questions.open_questions.subjects import topic_words
from qforecast_assets.literature.corpus.whole_field import WholeField
from qforecast_assets.literature.nearness import FieldPapers, measure_attention, measure_radii
from qforecast_assets.study.cohort import CENSUS
from qforecast_assets.study.rules import earlier_cutoffs
from qforecast_assets.study.settings import GROWTH
from qforecast_assets.study.storage import tables
from qforecast_assets.study.storage.attention_columns import ATTENTION_FEATURES
from qforecast_assets.targets.attention.features import FEATURES
from qforecast_assets.targets.attention.models import BASELINES, MODELS
from qforecast_assets.targets.attention.nearby import Nearby
from qforecast_assets.targets.attention.practice import PRACTICE, practice_questions
from qforecast_assets.targets.attention.reasons import reasons

# A training cutoff needs this many years of papers before it, not counting a few strays dated far too early.
FEWEST_PAST_YEARS, STRAY_SHARE = 2, 0.001
FEWEST_TRAINING_ROWS = 20


@dataclass(frozen=True)
class Pipeline:
    field: WholeField
    # Gives the sentences of every version that state an open question.
    stated: Callable[[], pl.DataFrame]
    past_years: int
    horizon_years: int
    # Whether the corpus holds all the papers of a span, judged by the papers up to a day.
    is_whole: Callable[[date, date, date], bool] = lambda after, through, day: True
    # Gives what may keep results for as long as these inputs stay the same.
    keeper: Callable[[object], Keep] = lambda inputs: compute_now

    def shuffled(self, through: date, seed: int) -> Pipeline:
        kept: dict[str, Frames] = {}

        def keep_in_memory(name: str, compute: Callable[[], Frames]) -> Frames:
            if name not in kept:
                kept[name] = compute()
            return kept[name]

        return replace(self, field=self.field.shuffled(through, seed), keeper=lambda inputs: keep_in_memory)

    def census(self, day: date) -> tuple[pl.DataFrame, pl.DataFrame]:
        """Its questions, and their evidence."""
        papers = self.field.listed(date.min, day)["version_id", "paper_id", "published_from", "published"]
        return take_census(self.stated().join(papers, on="version_id"), add_years(day, -self.past_years), day)

    def outcome(self, day: date) -> FieldPapers:
        return self.field.between(day, add_years(day, self.horizon_years))

    def training_cutoffs(self, day: date) -> list[date]:
        papers = self.field.listed(date.min, day)
        if papers.is_empty():
            return []
        first = first_training_day(papers)
        return [
            cutoff
            for cutoff in earlier_cutoffs(day, self.horizon_years)
            if cutoff >= first and self.is_whole(cutoff, add_years(cutoff, self.horizon_years), day)
        ]

    def training(self, day: date) -> pl.DataFrame:
        """Questions of earlier cutoffs, whose outcome windows had closed by the day (rule 2)."""
        frames = [self.closed_rows(cutoff) for cutoff in self.training_cutoffs(day)]
        return pl.concat(frames) if frames else tables.ATTENTION_TRAINING.empty()

    def training_questions(self, view: View) -> tuple[pl.DataFrame, pl.DataFrame]:
        """A day's census and practice questions, and their source papers."""
        (census, evidence), practice = self.census(view.day), practice_questions(view.past)
        asked = [
            census.with_columns(train_set=pl.lit(CENSUS)),
            practice.select("question_id", question="subject", source=pl.lit(PRACTICE), train_set=pl.lit(PRACTICE)),
        ]
        return pl.concat(asked), pl.concat(frame["question_id", "paper_id"] for frame in (evidence, practice))

    def closed_rows(self, cutoff: date) -> pl.DataFrame:
        end = add_years(cutoff, self.horizon_years)

        def count() -> Frames:
            rows = (view := View(self, cutoff)).measure(*self.training_questions(view))
            seen = measure_attention(rows, view.weights, self.outcome(cutoff))
            rows = rows.hstack(seen["ratio", "rising"]).drop_nulls("ratio")
            return [rows.with_columns(train_cutoff=cutoff, window_end=end)]

        inputs = self.past_years, end, self.field.identity(date.min, cutoff), self.field.identity(cutoff, end)
        return self.keeper(inputs)(f"attention-training-{cutoff}", count)[0]


def first_training_day(papers: pl.DataFrame) -> date:
    return add_years(papers["published_from"].sort()[int(STRAY_SHARE * len(papers))], FEWEST_PAST_YEARS)


def with_subjects(questions: pl.DataFrame) -> pl.DataFrame:
    """A practice question is a title, and all of it is its subject."""
    is_title = pl.col("train_set") == PRACTICE if "train_set" in questions.columns else pl.lit(False)
    return questions.with_columns(
        subject=pl.when(is_title).then("question").otherwise(topic_words(questions["question"]))
    )


@dataclass(frozen=True)
class Forecast:
    # Each question's terms, radius and features.
    radii: pl.DataFrame
    # By model, for the questions that have a radius. Empty with nothing to train on.
    predictions: dict[str, pl.DataFrame]


@dataclass(frozen=True)
class View:
    """The field as it stood on one day."""

    pipeline: Pipeline
    day: date
    keep: Keep = compute_now

    @cached_property
    def past(self) -> FieldPapers:
        return self.pipeline.field.between(add_years(self.day, -self.pipeline.past_years), self.day, self.keep)

    @property
    def weights(self) -> pl.DataFrame:
        return self.past.weights

    @cached_property
    def training(self) -> pl.DataFrame:
        return self.keep("training", lambda: [self.pipeline.training(self.day)])[0]

    def measure(
        self, questions: pl.DataFrame, sources: pl.DataFrame, features: Iterable[Feature] | None = None
    ) -> pl.DataFrame:
        """The questions with their radii, and these features or else the sealed ones. Without a radius they are null.

        `sources` has a row of `question_id` and `paper_id` for each source paper.
        """
        radii = measure_radii(with_subjects(questions), sources, self.past, self.weights)
        rows = questions.hstack(radii.drop("question_id"))
        nearby = Nearby(rows.drop_nulls("radius"), sources, self.past, self.pipeline.horizon_years)
        values = featurise(nearby, features or features_for(FEATURES.all(), ATTENTION_FEATURES).values())
        return rows.join(values, on="question_id", how="left", maintain_order="left")

    def reasons(self, rows: pl.DataFrame, sources: pl.DataFrame) -> pl.Series:
        return reasons(rows, sources, self.past, self.weights, self.pipeline.horizon_years)["reasons"]

    def forecast(self, questions: pl.DataFrame, sources: pl.DataFrame, with_reasons: bool = True) -> Forecast:
        """By `growth` and its baselines, with nothing stored."""
        # Training comes first, so that one past window is in memory at a time.
        training, radii = Training(self.training), self.measure(questions, sources)
        rows = radii.drop_nulls("radius")
        if not is_enough(rows, training.rows):
            return Forecast(radii, {})
        predictions = {
            name: rows[["question_id"]].hstack(MODELS[name].fit(training).forecast(rows))
            for name in (*BASELINES, GROWTH)
        }
        if with_reasons:
            predictions[GROWTH] = predictions[GROWTH].with_columns(self.reasons(rows, sources))
        return Forecast(radii, predictions)


def is_enough(rows: pl.DataFrame, training: pl.DataFrame) -> bool:
    return len(rows) > 0 and len(training) >= FEWEST_TRAINING_ROWS
