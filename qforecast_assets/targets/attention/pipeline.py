"""From a field's papers to its items, training rows and forecasts at any day. Nothing later is read (rule 1)."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import cache, cached_property, partial

import polars as pl

from qforecast_assets.common.dates import add_years
from qforecast_assets.common.scratch import Frames, Keep, compute_now
from qforecast_assets.forecasting.features.feature import Feature
from qforecast_assets.forecasting.features.featurise import features_for, featurise
from qforecast_assets.forecasting.predictions.model import Training
from qforecast_assets.forecasting.questions.abbreviations import Synonyms
from qforecast_assets.forecasting.questions.key_phrases import queries_for
from qforecast_assets.forecasting.questions.problems.census import find_problems
from qforecast_assets.forecasting.questions.problems.pool import Embed
from qforecast_assets.forecasting.questions.problems.statements import find_statements
from qforecast_assets.forecasting.questions.themes.finding import find_themes
from qforecast_assets.literature.corpus.whole_field import WholeField
from qforecast_assets.literature.embeddings.lsa import among_themselves
from qforecast_assets.literature.queries.index import TEXTS_AT_ONCE
from qforecast_assets.literature.queries.search import Searchable
from qforecast_assets.study.cohort import CENSUS, THEMES
from qforecast_assets.study.field import Field
from qforecast_assets.study.rules import earlier_cutoffs
from qforecast_assets.study.settings import GROWTH
from qforecast_assets.study.storage import tables
from qforecast_assets.study.storage.attention_columns import ATTENTION_FEATURES
from qforecast_assets.targets.attention.coefficients import EVERY_FIELD, set_name
from qforecast_assets.targets.attention.counting import FEWEST_MATCHES, with_left_out, withhold_narrow
from qforecast_assets.targets.attention.coverage.changes import Coverage, find_coverage
from qforecast_assets.targets.attention.features import FEATURES
from qforecast_assets.targets.attention.matched import Matched
from qforecast_assets.targets.attention.models import BASELINES, MODELS
from qforecast_assets.targets.attention.other_fields import field_among_others
from qforecast_assets.targets.attention.practice import PRACTICE, practice_questions
from qforecast_assets.targets.attention.reasons import reasons
from qforecast_assets.targets.attention.window import PastWindow

# A training cutoff needs this many years of papers before it, not counting a few strays dated far too early.
FEWEST_PAST_YEARS, STRAY_SHARE = 2, 0.001
ITEM = ["question_id", "question", "source", "query"]
SOURCE = ["question_id", "position", "paper_id"]


@dataclass(frozen=True)
class Pipeline:
    field: WholeField
    # Gives the sentences that state a gap in knowledge, of at least these versions.
    statements: Callable[[pl.Series], pl.DataFrame]
    past_years: int
    horizon_years: int
    embed: Embed = among_themselves
    # The field's own name, and its arXiv categories.
    field_names: Sequence[str] = ()
    # Gives the records that have no abstract.
    bare: Callable[[], pl.DataFrame | None] = lambda: None
    # Whether the corpus holds all the papers of a span, judged by the papers up to a day.
    is_whole: Callable[[date, date, date], bool] = lambda after, through, day: True
    # Gives what may keep results for as long as these inputs stay the same.
    keeper: Callable[[object], Keep] = lambda inputs: compute_now

    @classmethod
    def of(cls, papers: pl.DataFrame, field: Field, past_years: int, horizon_years: int) -> Pipeline:
        """With no study, from one row a paper that holds its abstract."""
        slices = list(papers.iter_slices(TEXTS_AT_ONCE)) or [papers]
        statements = cache(lambda: pl.concat(find_statements(some, field) for some in slices))
        return cls(WholeField.of(papers), lambda _: statements(), past_years, horizon_years, keeper=in_memory())

    def shuffled(self, through: date, seed: int) -> Pipeline:
        return replace(self, field=self.field.shuffled(through, seed), bare=lambda: None, keeper=in_memory())

    def identity(self, day: date) -> object:
        """Changes whenever anything does that is known of the field on this day."""
        bare = self.bare()
        lacking = 0 if bare is None else (bare["published"] <= day).sum()
        return self.past_years, day, self.field.identity(date.min, day), lacking

    def other_field(self, day: date) -> str | None:
        """Which of the fields behind the coefficients this one was on a day, if any."""
        return field_among_others(self.field.listed(add_years(day, -self.past_years), day), self.field_names)

    def prior(self, day: date) -> str:
        """Names the coefficients that a forecast on a day starts from."""
        return set_name(self.other_field(day) or EVERY_FIELD)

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

    def closed_rows(self, cutoff: date) -> pl.DataFrame:
        end = add_years(cutoff, self.horizon_years)

        def count() -> Frames:
            view = View(self, cutoff)
            rows = view.outcome(view.measure(*view.training_questions())).drop_nulls("ratio")
            return [rows.with_columns(train_cutoff=cutoff, window_end=end)]

        inputs = self.identity(cutoff), self.identity(end)
        return self.keeper(inputs)(f"attention-training-{cutoff}", count)[0]


def in_memory() -> Callable[[object], Keep]:
    kept: dict[tuple[object, str], Frames] = {}

    def keep(inputs: object, name: str, compute: Callable[[], Frames]) -> Frames:
        if (inputs, name) not in kept:
            kept[inputs, name] = compute()
        return kept[inputs, name]

    return lambda inputs: partial(keep, inputs)


def first_training_day(papers: pl.DataFrame) -> date:
    return add_years(papers["published_from"].sort()[int(STRAY_SHARE * len(papers))], FEWEST_PAST_YEARS)


def with_query_column(questions: pl.DataFrame) -> pl.DataFrame:
    return questions if "query" in questions.columns else questions.with_columns(query=pl.lit(None, pl.String))


def counted(rows: pl.DataFrame) -> pl.DataFrame:
    """Those that get a forecast."""
    return rows.filter(pl.col("withheld").is_null())


@dataclass(frozen=True)
class Forecast:
    # Every question with its query, counts and features.
    rows: pl.DataFrame
    # By model, for the questions that are not withheld. Empty if all are.
    predictions: dict[str, pl.DataFrame]


@dataclass(frozen=True)
class View:
    """The field as it stood on one day."""

    pipeline: Pipeline
    day: date
    keep: Keep = compute_now
    # It then reads no earlier cutoff, either to train or for its problems' ids.
    is_first_look: bool = False

    @cached_property
    def window(self) -> PastWindow:
        field, years = self.pipeline.field, self.pipeline.past_years

        def find() -> Frames:
            papers, start = field.listed(date.min, self.day), add_years(self.day, -years)
            return [find_coverage(papers, start, self.day, self.pipeline.bare()).rows]

        return PastWindow(field, self.day, years, Coverage(self.kept("coverage", find)[0]))

    @property
    def past(self) -> Searchable:
        """The papers of the past window that are counted."""
        return self.window.counted

    @cached_property
    def names(self) -> Synonyms:
        def find() -> Frames:
            long_forms = Synonyms.of(self.past).long_forms
            return [pl.DataFrame(list(long_forms.items()), {"short": pl.String, "long": pl.String}, orient="row")]

        return Synonyms(self.past, dict(self.kept("abbreviations", find)[0].rows()))

    def kept(self, name: str, compute: Callable[[], Frames]) -> Frames:
        """For what a cutoff shares with the later ones that train on it."""
        return self.pipeline.keeper(self.pipeline.identity(self.day))(f"attention-{name}-{self.day}", compute)

    @cached_property
    def training(self) -> pl.DataFrame:
        if self.is_first_look:
            return tables.ATTENTION_TRAINING.empty()
        return self.keep("training", lambda: [self.pipeline.training(self.day)])[0]

    @cached_property
    def shared(self) -> dict[object, str]:
        return {"prior": self.pipeline.prior(self.day)}

    def items(self, name: str) -> tuple[pl.DataFrame, pl.DataFrame]:
        """One of its own sets, and the evidence."""
        questions, evidence = self.kept(name, {CENSUS: self.census, THEMES: self.themes}[name])
        return questions, evidence

    def census(self) -> Frames:
        # A problem is real wherever it was raised, so papers that are not counted are read too.
        papers = self.window.everything
        names = Synonyms(papers, self.names.long_forms)
        return find_problems(self.pipeline.statements(papers.papers["version_id"]), papers, self.pipeline.embed, names)

    def themes(self) -> Frames:
        return find_themes(self.past, self.names).with_row_index("rank", 1), tables.EVIDENCE.empty()

    def training_questions(self) -> tuple[pl.DataFrame, pl.DataFrame]:
        """Its own sets and its practice questions, and their source papers."""
        sets = {CENSUS: self.items(CENSUS), THEMES: self.items(THEMES), PRACTICE: practice_questions(self.past)}
        asked = (with_query_column(rows).select(*ITEM, train_set=pl.lit(name)) for name, (rows, _) in sets.items())
        return pl.concat(asked), pl.concat((sources[SOURCE] for _, sources in sets.values()), how="vertical_relaxed")

    def with_queries(self, questions: pl.DataFrame) -> pl.DataFrame:
        """A question that brings no query gets one from its own words."""
        questions = with_query_column(questions).select(*ITEM, "^train_set$")
        lone = questions["query"].is_null().arg_true()
        if lone.is_empty():
            return questions
        made = queries_for(questions["question"].gather(lone), self.names, FEWEST_MATCHES)
        texts = pl.Series([query and str(query) for query in made], dtype=pl.String)
        return questions.with_columns(questions["query"].clone().scatter(lone, texts))

    def measure(self, questions: pl.DataFrame, sources: pl.DataFrame) -> pl.DataFrame:
        """The questions with their queries, counts and features, as `queries` stores them."""
        rows = with_left_out(self.with_queries(questions), sources)
        return withhold_narrow(
            self.with_features(rows, features_for(FEATURES.all(), ATTENTION_FEATURES).values()), sources
        )

    def with_features(self, rows: pl.DataFrame, features: Iterable[Feature]) -> pl.DataFrame:
        """For rows with `query` and `left_out`. One that is withheld gets nulls."""
        rows, matches = self.window.count(rows)
        kept = rows["withheld"].is_null().arg_true().to_numpy()
        values = featurise(Matched(rows[kept], matches[kept], self.past, self.pipeline.horizon_years), features)
        return rows.join(values, on="question_id", how="left", maintain_order="left")

    def outcome(self, rows: pl.DataFrame) -> pl.DataFrame:
        """Measured rows with what became of them. Only this reads papers from after the day."""
        return self.window.outcome(rows, add_years(self.day, self.pipeline.horizon_years), self.pipeline.bare())[0]

    def forecast(self, questions: pl.DataFrame, sources: pl.DataFrame, with_reasons: bool = True) -> Forecast:
        """By `growth` and its baselines, with nothing stored."""
        measured = self.measure(questions, sources)
        rows = counted(measured)
        if rows.is_empty():
            return Forecast(measured, {})
        training = Training(self.training, shared=dict(self.shared))
        predictions = {
            name: rows[["question_id"]].hstack(MODELS[name].fit(training).forecast(rows))
            for name in (*BASELINES, GROWTH)
        }
        if with_reasons:
            predictions[GROWTH] = predictions[GROWTH].with_columns(reasons(rows, sources, self.past))
        return Forecast(measured, predictions)
