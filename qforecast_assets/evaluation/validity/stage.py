"""Loading what each validity check needs. A function's name is its asset's."""

from functools import cache

import polars as pl

from qforecast_assets.common.errors import QforecastError
from qforecast_assets.evaluation.metrics.results import Results
from qforecast_assets.evaluation.metrics.stage import main_results, results_of, study_agreement
from qforecast_assets.evaluation.validity.negative_control import (
    action_rows,
    actions_taken,
    planned_outcomes,
    utility_rows,
)
from qforecast_assets.evaluation.validity.other_labels import against_twins, under_citations, under_raters
from qforecast_assets.evaluation.validity.placebo import placebo_backtests, placebo_rows
from qforecast_assets.evaluation.validity.planner import plans_for
from qforecast_assets.evaluation.validity.rows import NO_RESULTS, Row, not_run, validity_table, with_note
from qforecast_assets.evaluation.validity.unseen_embedder import compare_with_sealed, refitted
from qforecast_assets.forecasting.features.featurise import always_computed, columns_of
from qforecast_assets.forecasting.questions.mining import TENSION
from qforecast_assets.literature.embeddings.stage import lsa_space
from qforecast_assets.literature.papers.versions import fetch_versions
from qforecast_assets.outcomes.outcome import JUDGED_OUTCOMES
from qforecast_assets.study.cohort import Cohort
from qforecast_assets.study.folder import StudyFolder
from qforecast_assets.study.ledger.instrument import ATTENTION, UPTAKE
from qforecast_assets.study.rounds import read_round
from qforecast_assets.study.sealed import read_cohort
from qforecast_assets.study.settings import openai_model
from qforecast_assets.study.storage import tables
from qforecast_assets.study.storage.store import digest_frame
from qforecast_assets.targets.attention.inputs import stored_training
from qforecast_assets.targets.attention.stage import open_pipeline
from qforecast_assets.targets.target import TARGETS
from qforecast_assets.targets.uptake.feature_table import unsealed_features
from qforecast_assets.targets.uptake.features import FEATURES
from qforecast_assets.targets.uptake.inputs import forecast_inputs
from qforecast_assets.targets.uptake.models import MODELS


def citation_check(study: StudyFolder) -> list[Row]:
    """Skill under a label that finds its candidates by citation, not by text search."""
    outcome = JUDGED_OUTCOMES["citation"]
    unset = outcome.off_because(study.settings) or outcome.missing_input(study)
    waiting = "They wait for a forecast whose window can be read, and then for `qforecast run` or the weekly schedule."
    return under_citations(
        results_of(study, TARGETS[UPTAKE]),
        study_agreement(study),
        f"{unset[0].upper()}{unset[1:].rstrip('.')}." if unset else waiting,
    )


def human_check(study: StudyFolder) -> list[Row]:
    """Each model's AUC against each human rater, and the raters' agreement with each other and the judge."""
    return under_raters(results_of(study, TARGETS[UPTAKE]), study_agreement(study))


def twin_check(study: StudyFolder) -> list[Row]:
    """Model-phrased questions against template twins from the same evidence: a generator may know the future."""
    return against_twins(results_of(study, TARGETS[UPTAKE]))


def lsa_check(study: StudyFolder) -> list[Row]:
    """Skill with lsa, the embedder that cannot have seen the future, and its paired difference from the sealed."""
    if study.settings.embedder == "lsa":
        return not_run("Not needed: the study's own embedder is lsa.")
    # v5 and v6 are left out: with lsa they would still have their pretrained cross-encoder.
    columns = columns_of({name: part for name, part in always_computed(FEATURES.all()).items() if part.needs_embedder})
    embedding = {name for name, model in MODELS.all().items() if model.inputs & set(columns)}
    results = main_results(study, TARGETS[UPTAKE])
    ours = [seal for seal in results.seals if not seal.trained_on.is_outside] if results else []
    seals = [seal for seal in ours if seal.model in embedding]
    if not (results and seals):
        return not_run(NO_RESULTS)
    try:
        space = lsa_space(study, study.first_day)
    except QforecastError as error:
        return not_run(str(error))

    @cache
    def under_lsa(cohort: Cohort) -> pl.DataFrame:
        return unsealed_features(study, cohort, space, columns).select("question_id", *columns)

    scores = []
    for cohort, trained_on in sorted({(seal.cohort, seal.trained_on) for seal in seals}):
        models = [str(seal.model) for seal in seals if seal.cohort == cohort]
        inputs = forecast_inputs(study, cohort, trained_on, set().union(*(MODELS[name].inputs for name in models)))
        scores.append(refitted(*inputs, cohort, models, under_lsa))
    return compare_with_sealed(
        results, pl.concat(scores, how="diagonal"), results.target.by_rank({str(seal.model) for seal in seals})
    )


def planner_check(study: StudyFolder) -> list[Row]:
    """A negative control: the evidence planner's utility should not forecast uptake, nor its top action the field's."""
    plans, results = record_plans(study), main_results(study, TARGETS[UPTAKE])
    if results is None:
        return not_run(NO_RESULTS)
    table = planned_outcomes(plans, results)
    if not (rows := utility_rows(table, results.instrument)):
        return not_run("No labelled tension questions hold both outcomes.")
    try:
        return rows + action_rows(table, follow_ups(study, results, table))
    except QforecastError as error:
        return rows + not_run(f"The planner's top action was not compared with follow-up papers. {error}")


def placebo_check(study: StudyFolder) -> list[Row]:
    """Attention with dates shuffled, and then with the past's abstracts cut too. Neither should show any skill."""
    target = TARGETS[ATTENTION]
    instrument = target.instrument(study.settings)
    closed = [
        entry.cohort
        for results in results_of(study, target)
        for entry in results.labellings
        if entry.closed and study.store.is_frozen(tables.ATTENTION_TRAINING, (*entry.cohort.key, entry.instrument))
        if entry.instrument == instrument
    ]
    if not closed:
        return not_run("No attention forecast has a closed window yet.")
    cutoff, seed, pipeline = max(closed).cutoff, study.settings.seed, open_pipeline(study)
    training = stored_training(study, target, max(closed))

    def run() -> list[pl.DataFrame]:
        table = placebo_backtests(pipeline, cutoff, training, seed)
        return [validity_table("", list(placebo_rows(table)) if len(table) else [])]

    inputs = seed, digest_frame(training), pipeline.identity(study.window_end(cutoff))
    (rows,) = pipeline.keeper(inputs)("placebo", run)
    about = {"cutoff": cutoff, "instrument": instrument}
    found = [with_note(row | about, f"{instrument} at {cutoff}") for row in rows.to_dicts()]
    return found or not_run("With shuffled dates, no item had enough papers for a forecast.")


def record_plans(study: StudyFolder) -> pl.DataFrame:
    frames = [tables.PLANS.empty()]
    for cohort in sorted({seal.cohort for seal in study.ledger.seals()}):
        questions, evidence = read_cohort(study, cohort)
        tensions = evidence.join(questions.filter(source=TENSION), on="question_id", how="semi", maintain_order="left")
        frames.append(tables.PLANS.conform(plans_for(tensions, study.field), **cohort.columns))
    return study.store.write(tables.PLANS, ["all"], pl.concat(frames))


def follow_ups(study: StudyFolder, results: Results, table: pl.DataFrame) -> pl.DataFrame:
    model = openai_model(study.settings.judge)
    if model is None:
        raise QforecastError("That needs a language-model judge.")
    from qforecast_assets.common.llm.chat import Chat

    direct = pl.concat(read_round(study, entry, tables.CANDIDATES) for entry in results.labellings).filter(
        relation="direct"
    )
    direct = direct.join(
        fetch_versions(study, direct["version_id"], ["version_id", "title", "abstract"]), on="version_id"
    )
    coder = Chat(study.model_access, model, "follow-up coder")
    return actions_taken(table, direct, coder, study.settings.llm.abstract_characters)


VALIDITY_CHECKS = [placebo_check, citation_check, twin_check, lsa_check, human_check, planner_check]
