"""The pipeline on a study's papers, and the sets that it draws from them."""

from datetime import date
from functools import cache

import polars as pl

from qforecast_assets.forecasting.questions.open_questions.extraction import stated_questions
from qforecast_assets.literature.corpus.audit import corpus_audit
from qforecast_assets.literature.corpus.membership import refresh_subfields
from qforecast_assets.literature.corpus.whole_field import whole_field
from qforecast_assets.literature.papers.stage import fetch_earlier_versions
from qforecast_assets.literature.papers.versions import derive_from_texts
from qforecast_assets.study.cohort import CENSUS, THEMES, Cohort
from qforecast_assets.study.folder import StudyFolder
from qforecast_assets.study.ledger.entries import Seal
from qforecast_assets.study.ledger.instrument import ATTENTION
from qforecast_assets.study.rules import attention_days
from qforecast_assets.study.storage import tables
from qforecast_assets.targets.attention.counting import MEASURE
from qforecast_assets.targets.attention.coverage.stage import records_without_abstracts
from qforecast_assets.targets.attention.pipeline import Pipeline, View

# The sets that it draws. A version changes whenever the set drawn from the same papers would.
VERSIONS = {CENSUS: "c1", THEMES: "t1"}
# What each has beside its questions.
DETAILS = {THEMES: tables.THEME_DETAILS}


def open_pipeline(study: StudyFolder, day: date | None = None) -> Pipeline:
    """With the texts that a forecast on this day needs, if the study's source has to be asked for them."""
    settings = study.settings
    if day:
        fetch_earlier_versions(study, *attention_days(study, day))
    return Pipeline(
        whole_field(study),
        stated=cache(lambda: stated_in_study(study)),
        past_years=settings.past_years,
        horizon_years=settings.horizon_years,
        bare=cache(lambda: records_without_abstracts(study)),
        is_whole=lambda after, through, day: corpus_audit(study).looked_whole(after, through, day),
        keeper=lambda inputs: study.keeper([inputs, study.field.digest]),
    )


def stated_in_study(study: StudyFolder) -> pl.DataFrame:
    groups = derive_from_texts(
        study, "stated", lambda rows: [stated_questions(rows, study.field).drop_nulls("question")]
    )
    return pl.concat(stated for (stated,) in groups).unique(["version_id", "position"], maintain_order=True)


def items_at(study: StudyFolder, view: View, name: str) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Its questions, each in the commonest subfield of the papers that raise it, and their evidence."""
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
