"""The requests, tokens and dollars that `run` would spend. Cached replies and vectors cost nothing."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date

import polars as pl

from qforecast_assets.common.llm.chat import Chat
from qforecast_assets.common.llm.endpoint import BYTES_PER_TOKEN
from qforecast_assets.common.llm.prices import cost, price_of
from qforecast_assets.common.llm.prompts import Prompt
from qforecast_assets.forecasting.questions.areas import MOST_AREAS
from qforecast_assets.forecasting.questions.from_census import MOST_QUESTIONS
from qforecast_assets.forecasting.questions.generate import draw_briefs
from qforecast_assets.forecasting.questions.mining import DIRECT, DIRECT_QUESTIONS, TENSION
from qforecast_assets.forecasting.questions.phrasing import ModelGenerator
from qforecast_assets.forecasting.questions.problems.phrasing import MOST_REWORDED
from qforecast_assets.forecasting.questions.source import Brief
from qforecast_assets.forecasting.questions.stage import open_generator, sources_of
from qforecast_assets.literature.corpus.literature import Literature
from qforecast_assets.literature.corpus.period import Past
from qforecast_assets.literature.embeddings.embedder import batches, uncached
from qforecast_assets.literature.embeddings.openai import OpenAIEmbedder
from qforecast_assets.literature.retrieval import CANDIDATES
from qforecast_assets.outcomes.judges.openai import StrictJudge
from qforecast_assets.outcomes.kinds.retrieval import find_by_retrieval
from qforecast_assets.outcomes.outcome import JUDGED_OUTCOMES
from qforecast_assets.outcomes.verdicts import JudgeRequest
from qforecast_assets.planning.agenda import FORECAST, Goal, agenda
from qforecast_assets.study.cohort import GENERATED, TWINS, Cohort
from qforecast_assets.study.folder import StudyFolder
from qforecast_assets.study.instruments import training_instrument
from qforecast_assets.study.ledger.instrument import ATTENTION
from qforecast_assets.study.rules import observed_through
from qforecast_assets.study.sealed import read_cohort
from qforecast_assets.study.settings import FROM_CENSUS, openai_model
from qforecast_assets.study.storage import tables
from qforecast_assets.targets.attention.own_sets import VERSIONS, open_namer
from qforecast_assets.targets.target import TARGETS
from qforecast_assets.targets.uptake.features.coded import coding_prompt

REPLY_TOKENS = {"generator": 70, "feature_coder": 30, "judge": 130, "embedder": 0}
COLUMNS = {
    "role": pl.String,
    "model": pl.String,
    "requests": pl.Int64,
    "input_tokens": pl.Int64,
    "output_tokens": pl.Int64,
    "dollars": pl.Float64,
}
TYPICAL_QUESTION = "x" * 200
AREA_PROMPT_BYTES, PROBLEM_PROMPT_BYTES = 3000, 2000


@dataclass
class Bill:
    study: StudyFolder
    # By the setting that names the model: the size in bytes of each request.
    requests: dict[str, list[int]] = field(default_factory=lambda: {role: [] for role in REPLY_TOKENS})
    to_embed: set[str] = field(default_factory=set)

    def uses(self, role: str) -> bool:
        return openai_model(getattr(self.study.settings, role)) is not None

    def ask(self, role: str, prompts: Sequence[Prompt]) -> None:
        chat = Chat(self.study.model_access, str(openai_model(getattr(self.study.settings, role))), role)
        cached = chat.cached_replies(prompts)
        self.requests[role] += {chat.key(p): p.size for p in prompts if chat.key(p) not in cached}.values()

    def featurise(self, past: Past, questions: Sequence[str], unwritten: int = 0) -> None:
        if self.uses("embedder"):
            self.to_embed |= {*questions, *(text for _, window in past.items() for text in window.texts)}
            if "v6" in self.study.settings.models:
                # At most: only the candidates are embedded.
                self.to_embed.update(past.latest.texts)
            if unwritten:
                self.requests["embedder"].append(unwritten * len(TYPICAL_QUESTION))
        if self.uses("feature_coder"):
            self.ask("feature_coder", [coding_prompt(question) for question in questions])
            self.requests["feature_coder"] += [coding_prompt(TYPICAL_QUESTION).size] * unwritten

    def briefs(self, cohort: Cohort, past: Past) -> list[Brief]:
        name, seed = cohort.question_set, self.study.settings.seed
        if name == TWINS:
            return [brief for brief in self.briefs(Cohort(cohort.cutoff), past) if brief.source == TENSION]
        return draw_briefs(past, sources_of(self.study, name), seed, name == GENERATED and self.uses("generator"))

    def count(self, cohort: Cohort, past: Past) -> int:
        """How many questions the cohort has, or will have at most."""
        if self.study.store.is_frozen(tables.QUESTIONS, cohort.key):
            return len(read_cohort(self.study, cohort)[0])
        if cohort.question_set == GENERATED and self.study.settings.generator == FROM_CENSUS:
            return MOST_QUESTIONS
        return sum(DIRECT_QUESTIONS if brief.source == DIRECT else 1 for brief in self.briefs(cohort, past))

    def forecast(self, cohort: Cohort, past: Past) -> None:
        study = self.study
        if study.store.is_frozen(tables.FEATURE_TABLE, cohort.key):
            return
        if study.store.is_frozen(tables.QUESTIONS, cohort.key):
            self.featurise(past, read_cohort(study, cohort)[0]["question"].to_list())
            return
        if cohort.question_set == GENERATED and isinstance(generator := open_generator(study), ModelGenerator):
            self.ask("generator", [generator.prompt(brief, cohort.cutoff) for brief in self.briefs(cohort, past)])
        self.featurise(past, [], self.count(cohort, past))

    def name_areas(self, cohorts: Sequence[Cohort]) -> None:
        """At most. How many areas and shared problems a cutoff has is known only once they are found."""
        drawn = (cohort for cohort in cohorts if cohort.question_set in VERSIONS)
        if open_namer(self.study) and not all(self.study.store.is_frozen(tables.QUESTIONS, c.key) for c in drawn):
            self.requests["generator"] += [AREA_PROMPT_BYTES] * MOST_AREAS + [PROBLEM_PROMPT_BYTES] * MOST_REWORDED

    def train(self, through: date) -> None:
        """The features of imported training questions."""
        study = self.study
        for (cohort, instrument), entry in study.ledger.labellings().items():
            if entry.imported and instrument == training_instrument(study.settings) and entry.window_end <= through:
                past = Literature(study).known_past(cohort.cutoff)
                self.featurise(past, read_cohort(study, cohort)[0]["question"].to_list())

    def label(self, cohort: Cohort, past: Past, job: str) -> None:
        study = self.study
        judge = StrictJudge(JudgeRequest(str(openai_model(study.settings.judge)), study.model_access))
        if job == JUDGED_OUTCOMES["retrieval"].job and study.ledger.seals(cohort):
            outcome = Literature(study).period(cohort.cutoff, observed_through(study, cohort.cutoff))
            cells = find_by_retrieval(read_cohort(study, cohort)[0], outcome, study.settings).candidates
            cases = [case for cell in cells for case in cell.filter("worth_judging").partition_by("question_id")]
            self.ask("judge", [judge.prompt(case) for case in cases])
            return
        # No outcome window is read before its seal, so past papers stand in for the candidates.
        papers = pl.concat([window.papers["title", "abstract"] for _, window in past.items()])
        sample = papers.gather_every(max(1, math.ceil(len(papers) / 200))).with_columns(
            question=pl.lit(TYPICAL_QUESTION)
        )
        sizes = [judge.prompt(case).size for case in sample.iter_slices(CANDIDATES)]
        self.requests["judge"] += [sum(sizes) // max(len(sizes), 1)] * self.count(cohort, past)

    def rows(self) -> pl.DataFrame:
        if self.to_embed:
            embedder = OpenAIEmbedder(self.study.model_access, self.study.settings.embedder)
            for batch in batches(embedder, uncached(embedder, sorted(self.to_embed))):
                self.requests["embedder"].append(sum(len(text.encode()) for text in batch.values()))
        rows = []
        for role, sizes in self.requests.items():
            if model := openai_model(getattr(self.study.settings, role)):
                tokens = sum(sizes) // BYTES_PER_TOKEN, len(sizes) * REPLY_TOKENS[role]
                rows.append((role, model, len(sizes), *tokens, cost(price_of(model, self.study.settings.llm), *tokens)))
        return pl.DataFrame(rows, COLUMNS, orient="row")


def estimate_cost(study: StudyFolder, goal: Goal) -> pl.DataFrame:
    """Of the very steps that `run` would take."""
    bill, steps = Bill(study), [step for step in agenda(study, goal) if not step.is_blocked]
    if not any(map(bill.uses, REPLY_TOKENS)):
        return bill.rows()
    for step in steps:
        if step.job == TARGETS[ATTENTION].job:
            bill.name_areas(step.cohorts)
        if step.job not in (FORECAST, *(outcome.job for outcome in JUDGED_OUTCOMES.all().values())):
            continue
        for cohort in step.cohorts:
            past = Literature(study).known_past(cohort.cutoff)
            if step.job == FORECAST:
                bill.forecast(cohort, past)
            elif bill.uses("judge"):
                bill.label(cohort, past, step.job)
    bill.train(max((step.cutoff for step in steps if step.job == FORECAST and step.cutoff), default=date.min))
    return bill.rows()
