"""Why there is too little to train on, and what would mend it."""

from datetime import date

import polars as pl

from qforecast_assets.common.dates import add_years
from qforecast_assets.study.cohort import GENERATED
from qforecast_assets.study.folder import FIELD_FILE, StudyFolder
from qforecast_assets.study.instruments import is_own_instrument, training_instrument
from qforecast_assets.study.rules import MIN_OF_EACH_OUTCOME
from qforecast_assets.targets.uptake.training.eligibility import can_train


def why_too_few(study: StudyFolder, rows: pl.DataFrame, day: date) -> str:
    instrument, addressed = training_instrument(study.settings), int(rows["addressed"].sum())
    has_questions = study.settings.question_sets or study.ledger.imports()
    if rows.is_empty() and not has_questions and is_own_instrument(study.settings, instrument):
        return f'Uptake is off. To forecast it, add "{GENERATED}" to question_sets and `run`.'
    cause = f"Only {len(rows)} {instrument} labels had closed by {day}"
    if len(rows) >= 2 * MIN_OF_EACH_OUTCOME:
        outcome = "addressed" if addressed < MIN_OF_EACH_OUTCOME else "not addressed"
        cause = f"{len(rows)} {instrument} labels had closed by {day}, but only {min(addressed, len(rows) - addressed)}"
        cause += f" say {outcome}"
    return f"{cause}, and a model needs {MIN_OF_EACH_OUTCOME} of each outcome. {remedy(study, len(rows), day)}"


def remedy(study: StudyFolder, labels: int, day: date) -> str:
    settings, instrument = study.settings, training_instrument(study.settings)
    closed = [entry for (_, name), entry in study.ledger.labellings().items() if name == instrument and entry.closed]
    usable = [entry for entry in closed if entry.imported or can_train(study, entry.cohort)]
    if later := min((entry.window_end for entry in usable if entry.window_end > day and entry.labelled), default=None):
        return f"More have by `--as-of {later}{'' if study.covers(later) else ' --allow-stale'}`."
    if not is_own_instrument(settings, instrument):
        return f"Import more labels of {instrument}."
    if others := sorted({entry.question_set for entry in closed if entry not in usable and entry.window_end <= day}):
        return f"The labels of {', '.join(others)} train only if train_on_sets lists them."
    if GENERATED not in settings.question_sets:
        return f'No questions are judged: add "{GENERATED}" to question_sets and `run`.'
    if any(entry.window_end <= day for entry in usable):
        lack = "Add cutoffs whose windows have closed" if labels else "The closed cutoffs gave no questions. Add others"
        return f"{lack} and `run`, or start a study with more subfields and markers in its {FIELD_FILE}."
    latest = add_years(min(day, study.complete_through or day), -settings.horizon_years)
    if latest < study.corpus_state.earliest_paper:
        return (
            f"The papers begin on {study.corpus_state.earliest_paper}, so no {settings.horizon_years}-year window has "
            "closed. Ingest earlier ones, or start a study with a shorter horizon."
        )
    if study.too_early(latest):
        return f"Only a cutoff up to {latest} had closed, and that is too early for this study. Use a later day."
    return f"No cutoff's window had closed. `run --cutoff {latest}` adds one whose window had."
