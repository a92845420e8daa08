"""The outcome-window papers that cite each question's sources."""

from collections.abc import Mapping
from datetime import date

import polars as pl

from qforecast_assets.common.errors import ServiceError
from qforecast_assets.literature.corpus.literature import Literature
from qforecast_assets.literature.corpus.period import WHOLE_FIELD
from qforecast_assets.literature.papers.aliases import current_ids
from qforecast_assets.literature.papers.history import current_between
from qforecast_assets.literature.retrieval import describe_given
from qforecast_assets.outcomes.citations.citers import Citers
from qforecast_assets.outcomes.citations.pairs_file import citers_from_file
from qforecast_assets.outcomes.citations.references import citers_from_references
from qforecast_assets.outcomes.citations.semantic_scholar import citers_from_service
from qforecast_assets.outcomes.labelling import Found, Labelled, judge_candidates
from qforecast_assets.outcomes.outcome import Outcome, open_judge
from qforecast_assets.outcomes.verdicts import NoLabel
from qforecast_assets.study.cohort import Cohort
from qforecast_assets.study.folder import StudyFolder
from qforecast_assets.study.sealed import read_cohort
from qforecast_assets.study.settings import LOCAL_V3
from qforecast_assets.study.storage import tables

# No other try would help, so these questions have no such label.
UNDEFINED = {
    "unlisted": "Under half of the window's papers came with references that could name a source paper.",
    "no_id": "A source paper has no id of a kind that the source of citations uses.",
}
PROBLEMS = {
    "not_found": "Semantic Scholar does not know a source paper.",
    "truncated": "The list of a source paper's citers is truncated.",
    "withheld": "The list of a source paper's citers is withheld.",
}


def gather_citers(
    study: StudyFolder, cohort: Cohort, papers: list[str], through: date
) -> tuple[dict[str, Citers], str]:
    """As many papers' citers as can be had now, and what stopped the rest."""
    if study.settings.citations == "semantic_scholar":
        lookups = citers_from_service(study, papers, cohort.cutoff, through)
    elif study.settings.citations == "references":
        lookups = citers_from_references(study, papers, cohort.cutoff, through)
    else:
        path = study.root / study.settings.citations
        lookups = citers_from_file(path, Literature(study), papers, cohort.cutoff, through)
    known, interruption = {}, ""
    try:
        for paper, citers in lookups:
            known[paper] = citers
    except ServiceError as error:
        interruption = str(error)
    rows = [
        {"paper_id": paper, "state": citers.state, "citers": citers.count, "fetched_on": citers.fetched_on}
        for paper, citers in sorted(known.items())
    ]
    study.store.write(tables.CITATION_LOOKUPS, cohort.key, pl.DataFrame(rows), (), **cohort.columns)
    return known, interruption


def link_to_citers(
    questions: pl.DataFrame, evidence: pl.DataFrame, known: Mapping[str, Citers], interruption: str
) -> tuple[pl.DataFrame, dict[str, NoLabel]]:
    """Pairs of a question and a paper that cites one of its sources, and the questions that have no whole list."""
    sources = dict(evidence.group_by("question_id").agg("paper_id").rows())
    failures, links = {}, []
    for question in questions["question_id"]:
        lists = [known.get(paper) for paper in sources.get(question, [])]
        if not lists:
            failures[question] = NoLabel("undefined", "The question has no source papers.")
        elif unnamed := [citers for citers in lists if citers and citers.state in UNDEFINED]:
            failures[question] = NoLabel("undefined", UNDEFINED[unnamed[0].state])
        elif faulty := [citers for citers in lists if citers and not citers.is_complete]:
            failures[question] = NoLabel("unlabellable", PROBLEMS[faulty[0].state])
        elif None in lists:
            failures[question] = NoLabel("waiting", interruption)
        else:
            links += [(question, paper) for citers in filter(None, lists) for paper in citers.paper_ids]
    return pl.DataFrame(links, schema={"question_id": pl.String, "paper_id": pl.String}, orient="row"), failures


def label(study: StudyFolder, cohort: Cohort, through: date) -> Labelled:
    questions, evidence = read_cohort(study, cohort)
    evidence = evidence.with_columns(current_ids(study, evidence["paper_id"]))
    # In the order of the questions, so that an interrupted run completes some of them.
    sources = evidence["paper_id"].unique(maintain_order=True).to_list()
    pairs, failures = link_to_citers(questions, evidence, *gather_citers(study, cohort, sources, through))
    literature, pairs = Literature(study), pairs.with_columns(current_ids(study, pairs["paper_id"], through))
    in_window = literature.history.filter(current_between(cohort.cutoff, through))
    papers = literature.texts_of(in_window.join(pairs, on="paper_id", how="semi"))
    outcome = literature.period(cohort.cutoff, through)
    if study.settings.judge == LOCAL_V3:
        questions = questions.with_columns(subfield=pl.lit(WHOLE_FIELD))
    candidates = [
        describe_given(cell, papers, pairs, *outcome.weights(subfield))
        for (subfield,), cell in questions.group_by("subfield", maintain_order=True)
    ]
    found = Found(candidates, "No paper of the outcome window cites a source paper.", failures)
    return judge_candidates(questions, found, open_judge(study, study.settings.judge))


def missing_references(study: StudyFolder) -> str | None:
    if study.settings.citations == "references" and not study.corpus_state.has_references:
        return "under half of the papers came with references, and the settings name no other source of citations"
    return None


OUTCOME = Outcome(
    asset="citation_labels",
    job="cite",
    description="The same judge on later papers that cite a question's sources: it owes nothing to text search.",
    label=label,
    off_because=lambda settings: "The settings name no source of citations." if settings.citations == "none" else None,
    missing_input=missing_references,
    slow=True,
)
