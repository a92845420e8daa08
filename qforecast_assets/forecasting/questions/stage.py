"""Drawing and storing the study's own question sets at a cutoff."""

from dataclasses import replace
from datetime import date

from qforecast_assets.forecasting.questions.from_census import VERSION, Census, census_drafts
from qforecast_assets.forecasting.questions.generate import (
    Drafts,
    Generator,
    as_frames,
    draw_briefs,
    own_drafts,
    phrased_drafts,
    twin_drafts,
)
from qforecast_assets.forecasting.questions.phrasing import ModelGenerator
from qforecast_assets.forecasting.questions.plugin import plugin_source
from qforecast_assets.forecasting.questions.source import QUESTION_SOURCES, QuestionSource
from qforecast_assets.forecasting.questions.templates import PlainGenerator, TemplateGenerator
from qforecast_assets.literature.corpus.literature import Literature
from qforecast_assets.study.cohort import GENERATED, TWINS, Cohort
from qforecast_assets.study.folder import StudyFolder
from qforecast_assets.study.settings import FROM_CENSUS
from qforecast_assets.study.storage import tables


def open_generator(study: StudyFolder) -> Generator:
    """What phrases briefs. The census comes phrased, and its controls are quoted."""
    if study.settings.generator in (TemplateGenerator.name, FROM_CENSUS):
        return TemplateGenerator()
    if study.settings.generator == PlainGenerator.name:
        return PlainGenerator()
    from qforecast_assets.common.llm.chat import Chat

    chat = Chat(study.model_access, study.settings.generator.removeprefix("openai:"), "generator")
    return ModelGenerator(study.settings.generator, chat, study.field)


def sources_of(study: StudyFolder, question_set: str) -> list[QuestionSource]:
    if question_set in study.settings.plugins.questions:
        return [plugin_source(question_set, study.plugin("questions", question_set))]
    sources = [source for source in QUESTION_SOURCES.all().values() if source.question_set == question_set]
    if study.settings.generator == PlainGenerator.name:
        return [replace(source, draw=source.draw_plain or source.draw) for source in sources]
    return sources


def record_questions(study: StudyFolder, cutoff: date, census: Census) -> None:
    past, seed = Literature(study).recorded_past(cutoff), study.settings.seed
    for cohort in study.cohorts(cutoff):
        name = cohort.question_set
        if name not in study.settings.own_sets or study.store.is_frozen(tables.QUESTIONS, cohort.key):
            continue
        sources = sources_of(study, name)
        if name == GENERATED and study.settings.generator == FROM_CENSUS:
            write_drafts(study, cohort, census_drafts(census, past, seed), FROM_CENSUS, VERSION)
        elif name == GENERATED:
            generator = open_generator(study)
            drafts = phrased_drafts(draw_briefs(past, sources, seed, generator.is_language_model), generator, past)
            write_drafts(study, cohort, drafts, generator.name, generator.version)
            if study.has_twins:
                templates = TemplateGenerator()
                twins = twin_drafts(drafts, templates, cutoff)
                write_drafts(study, Cohort(cutoff, TWINS), twins, templates.name, templates.version)
        else:
            drafts = own_drafts(draw_briefs(past, sources, seed, by_language_model=False))
            write_drafts(study, cohort, drafts, name, "+".join(source.version for source in sources))


def write_drafts(study: StudyFolder, cohort: Cohort, drafts: Drafts, generator: str, version: str) -> None:
    questions, evidence = as_frames(drafts)
    outdates = [tables.FEATURE_TABLE, tables.ADDED_FEATURES, tables.PREDICTIONS]
    study.store.write(tables.EVIDENCE, cohort.key, evidence, outdates, **cohort.columns)
    made_by = {"generator": generator, "prompt_version": version}
    study.store.write(tables.QUESTIONS, cohort.key, questions, outdates, **cohort.columns, **made_by)
