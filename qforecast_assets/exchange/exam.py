"""An exam for any judge: the published study's questions, whose gpt-4o labels are known."""

import logging

import numpy as np
import polars as pl

from qforecast_assets.common.dates import share_elapsed
from qforecast_assets.common.errors import QforecastError, ServiceError
from qforecast_assets.exchange.imports.published import import_published
from qforecast_assets.literature.corpus.audit import corpus_audit
from qforecast_assets.literature.corpus.literature import Literature
from qforecast_assets.outcomes.kinds.retrieval import find_by_retrieval
from qforecast_assets.outcomes.labelling import Found, judge_candidates
from qforecast_assets.outcomes.outcome import open_judge
from qforecast_assets.study.folder import StudyFolder
from qforecast_assets.study.instruments import judge_name
from qforecast_assets.study.ledger.entries import Labelling
from qforecast_assets.study.rounds import read_round
from qforecast_assets.study.rules import EMBARGO_BELOW
from qforecast_assets.study.sealed import read_cohort
from qforecast_assets.study.settings import LOCAL_JUDGES, PUBLISHED_INSTRUMENT

log = logging.getLogger("qforecast")
# The local judges were fitted to gpt-4o's verdicts on these cohorts.
FITTED_YEARS = (2012, 2014)


def published_labellings(study: StudyFolder) -> list[Labelling]:
    def stored() -> list[Labelling]:
        return [entry for (_, name), entry in sorted(study.ledger.labellings().items()) if name == PUBLISHED_INSTRUMENT]

    if study.field.name != "astro-ph":
        raise QforecastError("The published questions are astro-ph's. Set the exam in a study of that field.")
    if study.complete_through is None:
        raise QforecastError("The exam's candidates are the study's papers, and it has none. Run `qforecast ingest`.")
    if not stored():
        log.info("\n".join(import_published(study)))
    return stored()


def examinable(study: StudyFolder, entries: list[Labelling]) -> list[Labelling]:
    """Those whose outcome window the corpus holds or, failing that, holds half of."""
    begun = [e for e in entries if share_elapsed(e.cutoff, e.window_end, study.complete_through) >= EMBARGO_BELOW]
    usable = [
        entry
        for entry in begun
        if not corpus_audit(study).missing_papers(
            entry.cutoff, min(entry.window_end, study.complete_through or entry.cutoff)
        )
    ]
    if not usable:
        raise QforecastError(
            f"The exam needs the papers from {entries[0].cutoff} to {entries[0].window_end}, or of a later published "
            f"window. The corpus is complete through {study.complete_through}, and lacks too many. Ingest them."
        )
    if whole := [entry for entry in usable if study.covers(entry.window_end)]:
        return whole
    log.warning(
        f"The corpus ends on {study.complete_through}, before any published window does. The judge sees fewer papers "
        f"than {PUBLISHED_INSTRUMENT} did, so its rate and its kappa come out too low."
    )
    return usable


def sit_exam(study: StudyFolder, choice: str, size: int) -> pl.DataFrame:
    """gpt-4o's label and the judge's, in columns named for them. No label is stored."""
    entries = examinable(study, published_labellings(study))
    questions = pl.concat(
        read_cohort(study, entry.cohort)[0].join(
            read_round(study, entry)["question_id", "addressed", "window_end"], on="question_id"
        )
        for entry in entries
    ).sort("cutoff", "question_set", "question_id")
    # The same questions for every judge, so that their marks can be compared.
    sample = questions[np.sort(np.random.default_rng(0).permutation(len(questions))[:size])]
    sample = sample.with_columns(question_id=pl.concat_str("cutoff", "question_set", "question_id", separator="/"))
    settings, candidates = study.settings.model_copy(update={"judge": choice, "candidates": "wording"}), []
    for (cutoff, end), cohort in sample.group_by("cutoff", "window_end", maintain_order=True):
        period = Literature(study).period(cutoff, min(end, study.complete_through or cutoff))
        candidates += find_by_retrieval(cohort, period, settings).candidates
    made, name = judge_candidates(sample, Found(candidates, ""), open_judge(study, choice)), judge_name(settings)
    if made.judge_failed or made.waiting:
        raise ServiceError((made.waiting or made.failures)[0].reason)
    years = sorted({entry.cutoff.year for entry in entries})
    log.info(f"{len(sample)} published questions of {', '.join(map(str, years))}, on the candidates in this corpus.")
    if made.failures:
        log.warning(f"{name} gave no verdict on {len(made.failures)}, which are left out. {made.failures[0].reason}")
    if name in LOCAL_JUDGES and set(years) & set(FITTED_YEARS):
        log.warning(f"{name} was fitted to the verdicts of 2012 and 2014, which flatters it a little.")
    answers = sample.join(
        made.labels.select("question_id", theirs="addressed"), on="question_id", maintain_order="left"
    )
    return pl.DataFrame({PUBLISHED_INSTRUMENT: answers["addressed"], name: answers["theirs"]})
