"""Entering a cohort's forecasts in the ledger."""

from collections.abc import Mapping, Sequence

from qforecast_assets.common.canonical import digest_of
from qforecast_assets.common.dates import share_elapsed
from qforecast_assets.common.errors import QforecastError
from qforecast_assets.forecasting.predictions.stage import forecast_inputs
from qforecast_assets.forecasting.seal.standing import standing_of
from qforecast_assets.forecasting.training.stage import too_few, training_outcomes
from qforecast_assets.literature.embeddings.lsa import Lsa
from qforecast_assets.literature.embeddings.space import open_space
from qforecast_assets.literature.local_judge import LocalJudge
from qforecast_assets.orchestration.agenda import unsealed_models
from qforecast_assets.study.cohort import Cohort
from qforecast_assets.study.folder import StudyFolder
from qforecast_assets.study.instruments import retrieval_instrument, training_instrument
from qforecast_assets.study.ledger.entries import Seal
from qforecast_assets.study.ledger.verification import require_intact_seals
from qforecast_assets.study.storage import tables
from qforecast_assets.study.storage.store import Key, digest_frame, part_name

EMBARGO_BELOW = 0.5


def digests_of(study: StudyFolder, parts: Sequence[tuple[tables.Table, Key]]) -> dict[str, str]:
    return {part_name(table, key): digest_frame(study.store.read(table, key)) for table, key in parts}


def make_seal(
    study: StudyFolder,
    cohort: Cohort,
    model: str | None,
    trained_on: str,
    digests: Mapping[str, str],
    fixed_parts: Mapping[str, str],
) -> Seal:
    window_end, complete = study.window_end(cohort.cutoff), study.complete_through
    own = [(tables.PREDICTIONS, (*cohort.key, trained_on, model))] if model else []
    settings = study.settings.model_dump(mode="json", exclude={"services", "schedules", "cluster", "citations"})
    return Seal(
        cutoff=cohort.cutoff,
        question_set=cohort.question_set,
        model=model,
        trained_on=trained_on,
        standing=standing_of(study, cohort, model, trained_on),
        window_end=window_end,
        corpus_complete_through=complete,
        embargoed=share_elapsed(cohort.cutoff, window_end, complete) < EMBARGO_BELOW,
        intended_instrument=retrieval_instrument(study.settings),
        settings=settings,
        settings_digest=digest_of(settings),
        field_digest=study.field.digest,
        fixed_parts=dict(fixed_parts),
        digests={**digests, **digests_of(study, own)},
    )


def seal_cohort(study: StudyFolder, cohort: Cohort) -> None:
    """One seal for each model not sealed yet or, with nothing to train on, one for the questions alone."""
    instrument, space = training_instrument(study.settings), open_space(study)
    # In the order in which `ingest` takes these two locks.
    with study.lock("papers"), study.ledger.lock():
        models: Sequence[str | None] = unsealed_models(study, cohort)
        if not models:
            return
        if study.ledger.seals(cohort):
            require_intact_seals(study, cohort, everything=True)
        require_current_work(study, cohort, instrument, space.embedder.name)
        rows, training = forecast_inputs(study, cohort, instrument)
        parts: list[tuple[tables.Table, Key]] = [
            *((table, [cohort.cutoff]) for table in (tables.CORPUS, tables.WINDOWS)),
            *((table, cohort.key) for table in (tables.QUESTIONS, tables.EVIDENCE, tables.FEATURE_TABLE)),
            (tables.TRAINING_ROWS, (*cohort.key, instrument)),
        ]
        if isinstance(space.embedder, Lsa):
            parts.append((tables.LSA_TERMS, [space.embedder.key]))
        digests = digests_of(study, parts)
        fixed_parts = space.description | {"local_judge": LocalJudge().description}
        if rows.is_empty() or too_few(training):
            models = [None]
        texts = study.store.read(tables.WINDOWS, [cohort.cutoff])["left_out", "undated"].row(0, named=True)
        seals = [make_seal(study, cohort, model, instrument, digests, fixed_parts) for model in models]
        study.ledger.append([seal.model_copy(update=texts) for seal in seals])


def require_current_work(study: StudyFolder, cohort: Cohort, instrument: str, embedder: str) -> None:
    """The steps before a seal can be run one at a time, and the study may have changed between them."""
    store, key = study.store, (*cohort.key, instrument)
    current = store.read(tables.WINDOWS, [cohort.cutoff])["basis"][0] == study.basis
    current &= store.read(tables.EMBEDDINGS, [cohort.cutoff])["embedder"][0] == embedder
    if not store.is_frozen(tables.TRAINING_ROWS, key):
        outcomes = training_outcomes(study, cohort.cutoff)
        current &= store.read(tables.TRAINING_ROWS, key)[outcomes.columns].equals(outcomes)
    if not current:
        raise QforecastError(f"The study has changed since {cohort} was forecast. Run it again from its corpus.")
