"""Whether one of the later papers nearest a question took it up."""

from datetime import date

import polars as pl

from qforecast_assets.literature.corpus.literature import Literature
from qforecast_assets.literature.corpus.period import WHOLE_FIELD, Period
from qforecast_assets.literature.relevance.by_meaning import retrieve_by_meaning
from qforecast_assets.literature.retrieval import MIN_SIMILARITY, retrieve, retrieve_by_subject
from qforecast_assets.outcomes.labelling import Found, Labelled, judge_candidates
from qforecast_assets.outcomes.outcome import Outcome, open_judge
from qforecast_assets.study.cohort import Cohort
from qforecast_assets.study.folder import StudyFolder
from qforecast_assets.study.sealed import read_cohort
from qforecast_assets.study.settings import Settings


def find_by_retrieval(questions: pl.DataFrame, outcome: Period, settings: Settings) -> Found:
    if settings.candidates == "field":
        candidates = [retrieve_by_subject(questions, outcome[WHOLE_FIELD])] if len(questions) else []
    else:
        find = retrieve_by_meaning if settings.candidates == "meaning" else retrieve
        cells = questions.group_by("subfield", maintain_order=True)
        candidates = [find(cell, outcome[subfield], outcome.rarity) for (subfield,), cell in cells]
    return Found(candidates, f"No paper of the outcome window reaches a similarity of {MIN_SIMILARITY}.")


def label(study: StudyFolder, cohort: Cohort, through: date) -> Labelled:
    questions, _ = read_cohort(study, cohort)
    found = find_by_retrieval(questions, Literature(study).period(cohort.cutoff, through), study.settings)
    return judge_candidates(questions, found, open_judge(study, study.settings.judge))


OUTCOME = Outcome(
    asset="labels",
    job="label",
    description="Whether one of the eight nearest later papers took each question up. The seal is verified first.",
    label=label,
)
