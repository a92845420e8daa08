"""The pipeline on a study's papers, and the sets that it draws from them."""

from collections.abc import Sequence
from datetime import date
from functools import cache

import numpy as np
import polars as pl

from qforecast_assets.forecasting.questions.problems.identity import with_earlier_ids
from qforecast_assets.forecasting.questions.problems.statements import find_statements
from qforecast_assets.literature.corpus.audit import corpus_audit
from qforecast_assets.literature.corpus.membership import refresh_subfields
from qforecast_assets.literature.corpus.whole_field import whole_field
from qforecast_assets.literature.embeddings.embedder import as_matrix, embed
from qforecast_assets.literature.embeddings.lsa import among_themselves
from qforecast_assets.literature.embeddings.minilm import MiniLM
from qforecast_assets.literature.papers.stage import fetch_earlier_versions
from qforecast_assets.literature.papers.versions import derive_from_texts
from qforecast_assets.study.cohort import CENSUS, THEMES, Cohort
from qforecast_assets.study.folder import StudyFolder
from qforecast_assets.study.ledger.entries import Seal
from qforecast_assets.study.ledger.instrument import ATTENTION
from qforecast_assets.study.rules import attention_days
from qforecast_assets.study.storage import tables
from qforecast_assets.targets.attention.counting import MEASURE, year_ends
from qforecast_assets.targets.attention.coverage.stage import records_without_abstracts
from qforecast_assets.targets.attention.pipeline import Pipeline, View

# The sets that it draws. A version changes whenever the set drawn from the same papers would.
VERSIONS = {CENSUS: "c2", THEMES: "t1"}
# What each has beside its questions.
DETAILS = {CENSUS: tables.PROBLEM_DETAILS, THEMES: tables.THEME_DETAILS}


def open_pipeline(study: StudyFolder, day: date | None = None) -> Pipeline:
    """With the texts that a forecast on this day needs, if the study's source has to be asked for them."""
    settings = study.settings
    if day:
        fetch_earlier_versions(study, *attention_days(study, day))
    return Pipeline(
        whole_field(study),
        statements=cache(lambda: statements_in(study)),
        past_years=settings.past_years,
        horizon_years=settings.horizon_years,
        embed=among_themselves if settings.embedder == "lsa" else by_minilm,
        bare=cache(lambda: records_without_abstracts(study)),
        is_whole=lambda after, through, day: corpus_audit(study).looked_whole(after, through, day),
        keeper=lambda inputs: study.keeper([inputs, study.field.digest, statement_embedder(study)]),
    )


def statement_embedder(study: StudyFolder) -> str:
    """A study with lsa has chosen to download nothing. No study pays for the vectors of its statements."""
    return "lsa" if study.settings.embedder == "lsa" else MiniLM.name


def by_minilm(texts: Sequence[str]) -> np.ndarray:
    return as_matrix(embed(MiniLM(), texts, "statements"))


def statements_in(study: StudyFolder) -> pl.DataFrame:
    groups = derive_from_texts(study, "statements", lambda texts: [find_statements(texts, study.field)])
    return pl.concat(found for (found,) in groups).unique(["version_id", "position"], maintain_order=True)


def sealed_version(study: StudyFolder, cohort: Cohort) -> str | None:
    if not study.store.is_frozen(tables.QUESTIONS, cohort.key):
        return None
    versions = study.store.read(tables.QUESTIONS, cohort.key)["prompt_version"]
    return str(versions.first() or VERSIONS[cohort.question_set])


def problems_at(study: StudyFolder, view: View) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Under the ids that they had at the study's cutoff before, whether or not that has been run yet."""
    problems, evidence = view.items(CENSUS)
    if not (earlier := [day for day in study.cutoffs if view.window.start < day < view.day]):
        return problems, evidence
    before = Cohort(earlier[-1], CENSUS)
    if sealed_version(study, before) == VERSIONS[CENSUS]:
        return with_earlier_ids(problems, evidence, study.store.read(tables.EVIDENCE, before.key))
    return with_earlier_ids(problems, evidence, problems_at(study, View(view.pipeline, before.cutoff))[1])


def with_times_raised(problems: pl.DataFrame, evidence: pl.DataFrame, view: View) -> pl.DataFrame:
    ends = year_ends(view.day, view.pipeline.past_years)
    years = evidence.select("question_id", year=pl.Series(ends).search_sorted(evidence["published"]))
    raised = years.group_by("question_id").agg(
        raised_by_year=pl.concat_list((pl.col("year") == year).sum() for year in range(len(ends)))
    )
    return problems.join(raised, on="question_id", how="left", maintain_order="left")


def items_at(study: StudyFolder, view: View, name: str) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Its questions, each in the commonest subfield of the papers that raise it, and their evidence."""
    if name == CENSUS:
        questions, evidence = problems_at(study, view)
        questions = with_times_raised(questions, evidence, view)
    else:
        questions, evidence = view.items(name)
    members = study.store.read_parts(tables.VERSION_SUBFIELDS, refresh_subfields(study)).unique()
    papers = view.window.everything.papers["paper_id", "version_id"].join(members, on="version_id")
    votes = evidence.join(papers, on="paper_id").group_by("question_id", "subfield").len()
    chosen = votes.sort("len", "subfield", descending=[True, False]).unique("question_id", keep="first")
    questions = questions.join(chosen.drop("len"), on="question_id", how="left", maintain_order="left")
    return questions.with_columns(control_subtype=None), evidence


def record_items(study: StudyFolder, view: View, cohort: Cohort) -> None:
    if not study.store.is_frozen(tables.QUESTIONS, cohort.key):
        questions, evidence = items_at(study, view, cohort.question_set)
        study.store.write(tables.EVIDENCE, cohort.key, evidence, (), **cohort.columns)
        if details := DETAILS.get(cohort.question_set):
            study.store.write(details, cohort.key, questions, (), **cohort.columns)
        made_by = {"generator": cohort.question_set, "prompt_version": VERSIONS[cohort.question_set]}
        study.store.write(tables.QUESTIONS, cohort.key, questions, (), **cohort.columns, **made_by)


def query_seals(study: StudyFolder, cohort: Cohort | None = None) -> list[Seal]:
    """Those that fixed the questions' queries. An outside forecast does not, nor does a superseded one."""
    return [seal for seal in study.ledger.seals(cohort, ATTENTION) if seal.trained_on.maker == MEASURE]
