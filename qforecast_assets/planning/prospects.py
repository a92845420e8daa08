"""Whether a forecast can come of a study, asked before its first seal fixes the field and the horizon for good."""

from collections.abc import Sequence
from datetime import date
from functools import partial

import polars as pl

from qforecast_assets.common.errors import QforecastError
from qforecast_assets.forecasting.questions.from_census import QUESTIONS_PER_CONTROL, chosen_questions
from qforecast_assets.forecasting.questions.generate import draw_briefs
from qforecast_assets.forecasting.questions.mining import CONTROL, DIRECT, DIRECT_QUESTIONS, MIN_PAPERS
from qforecast_assets.forecasting.questions.stage import sources_of
from qforecast_assets.literature.corpus.audit import corpus_audit, state_of
from qforecast_assets.literature.corpus.literature import Literature
from qforecast_assets.study.cohort import GENERATED
from qforecast_assets.study.folder import FIELD_FILE, SETTINGS_FILE, StudyFolder
from qforecast_assets.study.instruments import is_own_instrument, training_instrument
from qforecast_assets.study.rules import MIN_OF_EACH_OUTCOME, cutoff_obstacle, subfields_obstacle
from qforecast_assets.study.settings import FROM_CENSUS, PUBLISHED_CUTOFFS, openai_model
from qforecast_assets.targets.attention.counting import FEWEST_MATCHES
from qforecast_assets.targets.attention.own_sets import VERSIONS
from qforecast_assets.targets.attention.pipeline import View
from qforecast_assets.targets.attention.stage import census_at, open_pipeline

FEWEST_QUESTIONS = 2 * MIN_OF_EACH_OUTCOME


def require_prospects(study: StudyFolder) -> list[str]:
    """Raises if sealing would be in vain. Returns why one kind of forecast will be missing, if one will."""
    if study.ledger.holds_cohorts():
        return []

    def assess() -> list[pl.DataFrame]:
        return [pl.DataFrame([prospects(study)], {"fatal": pl.Boolean, "causes": pl.List(pl.String)}, orient="row")]

    inputs = [state_of(study), study.settings.model_dump(mode="json"), study.ledger.head]
    fatal, causes = study.scratch("prospects", inputs, assess)[0].row(0)
    if fatal:
        raise QforecastError("Nothing is sealed, as no forecast could come of it. " + "\n".join(causes))
    return list(causes)


def prospects(study: StudyFolder) -> tuple[bool, list[str]]:
    """Whether to stop, and why."""
    settings = study.settings
    reached = [day for day in study.cutoffs if not cutoff_obstacle(study, day, with_embedder=False)]
    if not reached:
        return False, []
    judged = GENERATED in settings.question_sets
    if fault := field_fault(study, reached[0]) or (judged and why_no_questions(study, reached)):
        return True, [fault]
    # Whoever lists a cutoff that the corpus has yet to reach means to wait for it. The default ones say nothing.
    awaited = [] if settings.cutoffs == PUBLISHED_CUTOFFS else [day for day in study.cutoffs if not study.covers(day)]
    causes = []
    if settings.own_sets:
        causes.append(uptake_fault(study, reached, awaited))
    if settings.attention:
        causes.append(None if awaited else attention_fault(study, reached))
    return bool(causes) and all(causes), list(filter(None, causes))


def field_fault(study: StudyFolder, first: date) -> str | None:
    if not study.field.subfields:
        papers = corpus_audit(study).papers_between(date.min, first)
        return (
            f"No subfields were found in the {papers:,} papers up to {first}, the first cutoff. "
            f"Ingest more papers in English, begin with a later cutoff, or write subfields in {FIELD_FILE}."
        )
    obstacle = subfields_obstacle(study, first)
    return obstacle and f"At {first}, {obstacle}."


def question_counts(study: StudyFolder, cutoff: date) -> tuple[int, int]:
    """Its generated questions, and its controls. No language model is asked."""
    settings, past = study.settings, Literature(study).past(cutoff)
    if settings.generator == FROM_CENSUS:
        questions = len(chosen_questions(partial(census_at, study), past))
        return questions, questions // QUESTIONS_PER_CONTROL
    briefs = draw_briefs(past, sources_of(study, GENERATED), settings.seed, bool(openai_model(settings.generator)))
    controls = sum(brief.source == CONTROL for brief in briefs)
    return sum(DIRECT_QUESTIONS if brief.source == DIRECT else 1 for brief in briefs) - controls, controls


def why_no_questions(study: StudyFolder, cutoffs: Sequence[date]) -> str | None:
    if any(question_counts(study, cutoff)[0] for cutoff in cutoffs):
        return None
    past, otherwise = Literature(study).past(cutoffs[-1]), "or set question_sets = [] to forecast attention alone"
    papers, largest = corpus_audit(study).papers_between(past.after, past.end), max(len(w) for _, w in past.items())
    if papers < MIN_PAPERS:
        return f"The past window of {past.end} holds {papers} papers. Ingest more, or choose other cutoffs."
    if largest < MIN_PAPERS:
        instead = "ingest more papers" if study.field.find_subfields else "start again with `--field auto`"
        return (
            f"Of {papers:,} papers before {past.end}, the largest subfield has {largest}, and a question needs "
            f"{MIN_PAPERS}. Widen the phrases in {FIELD_FILE}, {instead}, {otherwise}."
        )
    return (
        f"No sentence gives a question, although the largest subfield has {largest:,} papers. Ingest more papers, add "
        f"conflict_markers and open_problem_markers to {FIELD_FILE}, {otherwise}."
    )


def uptake_fault(study: StudyFolder, reached: Sequence[date], awaited: Sequence[date]) -> str | None:
    """A cohort whose window the corpus covers can train `score`, or a cutoff that is added later."""
    settings = study.settings
    if not is_own_instrument(settings, training_instrument(settings)) or GENERATED not in settings.question_sets:
        return None
    last = max([study.complete_through or date.min, *awaited])
    closed = [day for day in [*reached, *awaited] if study.window_end(day) <= last]
    if not closed:
        return (
            f"Uptake is learnt from a closed window, and that of {reached[0]} ends on {study.window_end(reached[0])}, "
            f"after the corpus does. Ingest more years of papers or, in {SETTINGS_FILE}, add an earlier cutoff, "
            "shorten horizon_years, or list the later cutoff that this one is to train."
        )
    if settings.train_on_sets or not set(closed).isdisjoint(awaited):
        return None
    questions = 0
    for day in closed:
        if (questions := questions + sum(question_counts(study, day))) >= FEWEST_QUESTIONS:
            return None
    return (
        f"The cutoffs with closed windows give {questions} questions, and uptake is learnt from {FEWEST_QUESTIONS} or "
        f"more. Ingest more papers, add cutoffs, or add subfields and markers to {FIELD_FILE}."
    )


def attention_fault(study: StudyFolder, reached: Sequence[date]) -> str | None:
    views = [View(open_pipeline(study), day) for day in reversed(reached)]
    if all(len(view.past) <= FEWEST_MATCHES for view in views):
        papers = max(len(view.past) for view in views)
        return f"A past window holds at most {papers} papers, and attention needs {FEWEST_MATCHES} on a subject."
    if not study.settings.own_sets and not any(len(view.items(name)[0]) for view in views for name in VERSIONS):
        return (
            f"The papers up to {reached[-1]} hold no open problem and no theme. "
            f"Ingest more, or add open_problem_markers to {FIELD_FILE}."
        )
    return None
