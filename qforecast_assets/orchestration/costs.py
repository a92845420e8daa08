"""The requests, tokens and dollars that `run` would spend. Cached replies and vectors cost nothing."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date

import polars as pl

from qforecast_assets.common.dates import share_elapsed
from qforecast_assets.common.llm.chat import Chat, Prompt
from qforecast_assets.common.llm.prices import cost, price_of
from qforecast_assets.forecasting.features.coded import coder, coding_prompt
from qforecast_assets.forecasting.questions.generate import read_cohort
from qforecast_assets.forecasting.questions.mining import DIRECT, QUOTAS, TENSION, Cell
from qforecast_assets.forecasting.questions.phrasing import ModelGenerator
from qforecast_assets.forecasting.seal.stage import EMBARGO_BELOW
from qforecast_assets.literature.corpus.past import Past
from qforecast_assets.literature.embeddings.embedder import batches, uncached
from qforecast_assets.literature.embeddings.openai import OpenAIEmbedder
from qforecast_assets.literature.retrieval import CANDIDATES
from qforecast_assets.orchestration.agenda import cutoff_obstacle, labels_due, unsealed_models, window_obstacle
from qforecast_assets.outcomes.judges.openai import StrictJudge
from qforecast_assets.outcomes.labelling import find_by_retrieval
from qforecast_assets.study.cohort import GENERATED, TWINS, Cohort
from qforecast_assets.study.folder import StudyFolder
from qforecast_assets.study.instruments import citation_instrument, retrieval_instrument, training_instrument
from qforecast_assets.study.settings import openai_model
from qforecast_assets.study.storage import tables

BYTES_PER_TOKEN = 4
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


@dataclass
class Bill:
    study: StudyFolder
    # By the setting that names the model: the size in bytes of each request.
    requests: dict[str, list[int]] = field(default_factory=lambda: {role: [] for role in REPLY_TOKENS})
    to_embed: set[str] = field(default_factory=set)

    def uses(self, role: str) -> bool:
        return openai_model(getattr(self.study.settings, role)) is not None

    def ask(self, role: str, chat: Chat, prompts: Sequence[Prompt]) -> None:
        cached = chat.cached_replies(prompts)
        self.requests[role] += {chat.key(p): p.size for p in prompts if chat.key(p) not in cached}.values()

    def featurise(self, past: Past, questions: Sequence[str], unwritten: int = 0) -> None:
        if self.uses("embedder"):
            self.to_embed |= {*questions, *(text for _, window in past.items() for text in window.texts)}
            self.requests["embedder"] += [unwritten * len(TYPICAL_QUESTION)] * bool(unwritten)
        if self.uses("feature_coder"):
            self.ask("feature_coder", coder(self.study), [coding_prompt(question) for question in questions])
            self.requests["feature_coder"] += [coding_prompt(TYPICAL_QUESTION).size] * unwritten

    def forecast(self, cohort: Cohort, past: Past) -> int:
        """Returns how many questions the cohort has, or will have."""
        study = self.study
        if study.store.is_frozen(tables.QUESTIONS, cohort.key):
            questions = read_cohort(study, cohort)[0]["question"].to_list()
            if not study.store.is_frozen(tables.FEATURE_TABLE, cohort.key):
                self.featurise(past, questions)
            return len(questions)
        cells = [Cell(name, window, study.field, study.settings.seed) for name, window in past.items()]
        briefs = [brief for cell in cells for brief in cell.briefs(self.uses("generator"))]
        if cohort.question_set == GENERATED and self.uses("generator"):
            generator = ModelGenerator(study)
            self.ask("generator", generator.chat, [generator.prompt(brief, cohort.cutoff) for brief in briefs])
        wanted = [brief for brief in briefs if cohort.question_set != TWINS or brief.source == TENSION]
        count = sum(QUOTAS[DIRECT] if brief.source == DIRECT else 1 for brief in wanted)
        self.featurise(past, [], count)
        return count

    def label(self, cohort: Cohort, past: Past, questions: int) -> None:
        study, judge = self.study, StrictJudge(self.study, self.study.settings.judge)
        # No outcome window is read before its seal, so past papers stand in for the candidates.
        papers = pl.concat([window.papers["title", "abstract"] for _, window in past.items()])
        sample = papers.gather_every(max(1, math.ceil(len(papers) / 200))).with_columns(
            question=pl.lit(TYPICAL_QUESTION)
        )
        sizes = [judge.prompt(case).size for case in sample.iter_slices(CANDIDATES)]
        guessed = [sum(sizes) // max(len(sizes), 1)] * questions
        if labels_due(study, cohort, retrieval_instrument(study.settings)):
            if study.ledger.seals(cohort):
                through = min(study.window_end(cohort.cutoff), study.complete_through or date.min)
                found = find_by_retrieval(study, cohort, *read_cohort(study, cohort), through)
                cases = [
                    case
                    for cell in found.candidates
                    for case in cell.filter("worth_judging").partition_by("question_id")
                ]
                self.ask("judge", judge.chat, [judge.prompt(case) for case in cases])
            else:
                self.requests["judge"] += guessed
        if study.settings.citations != "none" and labels_due(study, cohort, citation_instrument(study.settings)):
            self.requests["judge"] += guessed

    def rows(self) -> pl.DataFrame:
        if self.to_embed:
            embedder = OpenAIEmbedder(self.study)
            for batch in batches(embedder, uncached(embedder, sorted(self.to_embed))):
                self.requests["embedder"].append(sum(len(text.encode()) for text in batch.values()))
        rows = []
        for role, sizes in self.requests.items():
            if model := openai_model(getattr(self.study.settings, role)):
                tokens = sum(sizes) // BYTES_PER_TOKEN, len(sizes) * REPLY_TOKENS[role]
                rows.append((role, model, len(sizes), *tokens, cost(price_of(model, self.study.settings.llm), *tokens)))
        return pl.DataFrame(rows, COLUMNS, orient="row")


def dry_run(study: StudyFolder, until_seal: bool) -> pl.DataFrame:
    bill, complete = Bill(study), study.complete_through or date.min
    reachable = [cutoff for cutoff in study.cutoffs if not cutoff_obstacle(study, cutoff)]
    latest_forecast = max(
        (c for c in reachable if any(unsealed_models(study, k) for k in study.cohorts(c))), default=date.min
    )
    for cutoff in reachable:
        past, window_end = Past(study, cutoff), study.window_end(cutoff)
        backtest = share_elapsed(cutoff, window_end, complete) >= EMBARGO_BELOW
        for cohort in study.cohorts(cutoff):
            questions = bill.forecast(cohort, past)
            wanted = not until_seal or (study.settings.train_on == "own" and window_end <= latest_forecast)
            if bill.uses("judge") and backtest and wanted and not window_obstacle(study, cohort):
                bill.label(cohort, past, questions)
    for (cohort, instrument), entry in study.ledger.labellings().items():
        if entry.imported and instrument == training_instrument(study.settings) and entry.window_end <= latest_forecast:
            bill.featurise(
                Past(study, min(cohort.cutoff, complete)), read_cohort(study, cohort)[0]["question"].to_list()
            )
    return bill.rows()
