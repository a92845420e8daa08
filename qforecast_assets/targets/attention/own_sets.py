"""The sets that attention draws itself, problems and themes, as a study records them."""

import polars as pl

from qforecast_assets.common.llm.prompts import Asker
from qforecast_assets.common.scratch import Frames
from qforecast_assets.forecasting.questions.areas import find_areas
from qforecast_assets.forecasting.questions.phrasing import ModelGenerator
from qforecast_assets.forecasting.questions.problems.identity import with_earlier_ids
from qforecast_assets.forecasting.questions.problems.phrasing import reworded
from qforecast_assets.forecasting.questions.stage import open_generator
from qforecast_assets.forecasting.questions.themes.links import problems_of
from qforecast_assets.literature.corpus.membership import refresh_subfields
from qforecast_assets.study.cohort import CENSUS, GENERATED, THEMES, Cohort
from qforecast_assets.study.folder import StudyFolder
from qforecast_assets.study.storage import tables
from qforecast_assets.targets.attention.counting import year_ends
from qforecast_assets.targets.attention.pipeline import View

# A version changes whenever the set drawn from the same papers would.
VERSIONS = {CENSUS: "c2", THEMES: "t1"}
# What each has beside its questions.
DETAILS = {CENSUS: tables.PROBLEM_DETAILS, THEMES: tables.THEME_DETAILS}


def sealed_version(study: StudyFolder, cohort: Cohort) -> str | None:
    if not study.store.is_frozen(tables.QUESTIONS, cohort.key):
        return None
    versions = study.store.read(tables.QUESTIONS, cohort.key)["prompt_version"]
    return str(versions.first() or VERSIONS[cohort.question_set])


def problems_at(study: StudyFolder, view: View) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Under the ids that they had at the study's cutoff before, whether or not that has been run yet."""
    problems, evidence = view.items(CENSUS)
    earlier = [day for day in study.cutoffs if view.window.start < day < view.day]
    if view.is_first_look or not earlier:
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


def open_namer(study: StudyFolder) -> Asker | None:
    """The language model that phrases the study's generated questions. With none of those, attention costs nothing."""
    generator = open_generator(study) if GENERATED in study.settings.question_sets else None
    return generator.chat if isinstance(generator, ModelGenerator) else None


def field_map(view: View, namer: Asker | None = None) -> Frames:
    """The areas, and the area of each problem and of each theme, in their order."""

    def find() -> Frames:
        problems, themes = view.items(CENSUS)[0], view.items(THEMES)[0]
        areas = find_areas(themes, view.past, view.names)
        if namer:
            areas = areas.named_by(namer, view.day)
        return [areas.table, areas.of(problems).to_frame(), areas.of(themes).to_frame()]

    # A model's replies have a cache of their own, which knows when to ask again.
    return find() if namer else view.kept("areas", find)


def with_problems(study: StudyFolder, themes: pl.DataFrame, view: View) -> pl.DataFrame:
    census = Cohort(view.day, CENSUS)
    problems = study.store.read(tables.QUESTIONS, census.key) if sealed_version(study, census) else None
    links = problems_of(themes, problems_at(study, view)[0] if problems is None else problems, view.past)
    listed = links.group_by(question_id="theme_id").agg(problems="problem_id")
    themes = themes.join(listed, on="question_id", how="left", maintain_order="left")
    return themes.with_columns(pl.col("problems").fill_null([]))


def items_at(
    study: StudyFolder, view: View, name: str, areas: Frames | None = None
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """A set's questions with their DETAILS, and their evidence. No language model is asked."""
    _, of_problems, of_themes = areas or field_map(view)
    if name == CENSUS:
        questions, evidence = problems_at(study, view)
        questions = with_times_raised(questions.hstack(of_problems), evidence, view)
    else:
        questions, evidence = view.items(name)
        questions = with_problems(study, questions.hstack(of_themes), view)
    return with_subfields(study, questions, evidence, view).with_columns(control_subtype=None), evidence


def with_subfields(study: StudyFolder, questions: pl.DataFrame, evidence: pl.DataFrame, view: View) -> pl.DataFrame:
    """Each in the commonest subfield of the papers that raise it."""
    members = study.store.read_parts(tables.VERSION_SUBFIELDS, refresh_subfields(study)).unique()
    papers = view.window.everything.papers["paper_id", "version_id"].join(members, on="version_id")
    votes = evidence.join(papers, on="paper_id").group_by("question_id", "subfield").len()
    chosen = votes.sort("len", "subfield", descending=[True, False]).unique("question_id", keep="first")
    return questions.join(chosen.drop("len"), on="question_id", how="left", maintain_order="left")


def record_items(study: StudyFolder, view: View, cohort: Cohort) -> None:
    if not study.store.is_frozen(tables.QUESTIONS, cohort.key):
        areas = field_map(view, namer := open_namer(study))
        questions, evidence = items_at(study, view, cohort.question_set, areas)
        if namer and cohort.question_set == CENSUS:
            questions = reworded(questions, evidence, namer, view.day)
        study.store.write(tables.EVIDENCE, cohort.key, evidence, (), **cohort.columns)
        study.store.write(DETAILS[cohort.question_set], cohort.key, questions, (), **cohort.columns)
        study.store.write(tables.AREAS, cohort.key, areas[0], (), **cohort.columns)
        made_by = {"generator": cohort.question_set, "prompt_version": VERSIONS[cohort.question_set]}
        study.store.write(tables.QUESTIONS, cohort.key, questions, (), **cohort.columns, **made_by)
