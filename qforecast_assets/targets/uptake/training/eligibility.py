"""Which outcomes a forecast may train on (rule 2)."""

from datetime import date

from qforecast_assets.common.errors import NoTrainingError
from qforecast_assets.literature.corpus.audit import is_final
from qforecast_assets.study.cohort import GENERATED, Cohort
from qforecast_assets.study.folder import StudyFolder
from qforecast_assets.study.instruments import is_own_instrument, training_instrument
from qforecast_assets.study.ledger.entries import Labelling
from qforecast_assets.study.settings import PUBLISHED_INSTRUMENT

TRAIN_ON_OWN_LABELS = (
    'To train uptake on the study\'s own labels, set train_on = "own" in qforecast.toml and run again.'
)


def awaited_cohorts(study: StudyFolder, day: date) -> list[Cohort]:
    """Our own cohorts whose window had ended by the day, and which still lack final labels."""
    instrument, labellings = training_instrument(study.settings), study.ledger.labellings()
    if not is_own_instrument(study.settings, instrument):
        return []
    return [
        cohort
        for cutoff in study.cutoffs
        if (end := study.window_end(cutoff)) <= day and study.covers(end) and not study.too_early(cutoff)
        for cohort in study.cohorts(cutoff)
        if can_train(study, cohort) and not is_final(study, labellings.get((cohort, instrument)))
    ]


def can_train(study: StudyFolder, cohort: Cohort) -> bool:
    """With labels made here. An import that is there to be compared must not move anyone's later scores."""
    return cohort.question_set in (GENERATED, *study.settings.train_on_sets)


def lacks_training_labels(study: StudyFolder) -> bool:
    """The settings name an outside instrument, and nothing has been imported under it."""
    instrument = training_instrument(study.settings)
    ours = is_own_instrument(study.settings, instrument)
    return not ours and all(name != instrument for _, name in study.ledger.labellings())


def needs_published_labels(study: StudyFolder) -> bool:
    if study.settings.train_on != PUBLISHED_INSTRUMENT or study.field.name != "astro-ph":
        return False
    return lacks_training_labels(study)


def closed_outcomes(study: StudyFolder, day: date) -> list[Labelling]:
    """Every labelling that was final by the day. It fails rather than return fewer."""
    instrument = training_instrument(study.settings)
    if lacks_training_labels(study):
        raise NoTrainingError(
            f"The study trains on {instrument!r}, but has no such labels. "
            f'Use `qforecast import FILE --instrument {instrument}`, or set train_on = "own".'
        )
    if awaited := awaited_cohorts(study, day):
        raise NoTrainingError(
            f"Training for {day} needs the final labels of {', '.join(map(str, awaited))}. "
            "`qforecast run` makes them in order."
        )
    return [
        entry
        for (cohort, name), entry in sorted(study.ledger.labellings().items())
        if name == instrument
        and entry.closed
        and entry.window_end <= day
        and (entry.imported or can_train(study, cohort))
    ]
