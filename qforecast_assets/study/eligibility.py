"""Which outcomes a forecast may train on (rule 2)."""

from datetime import date

from qforecast_assets.errors import QforecastError
from qforecast_assets.storage.entries import Labelling
from qforecast_assets.study.cohort import TWINS, Cohort
from qforecast_assets.study.folder import Study
from qforecast_assets.study.instruments import citation_instrument, retrieval_instrument, training_instrument
from qforecast_assets.study.settings import PUBLISHED_INSTRUMENT

MIN_OF_EACH_OUTCOME = 5


def awaited_cohorts(study: Study, day: date) -> list[Cohort]:
    """Our own cohorts whose window had ended by the day, and which still lack final labels."""
    instrument, labellings = training_instrument(study.settings), study.ledger.labellings()
    if instrument not in (retrieval_instrument(study.settings), citation_instrument(study.settings)):
        return []
    return [
        cohort
        for cutoff in study.cutoffs
        if (end := study.window_end(cutoff)) <= day and study.covers(end) and not study.too_early(cutoff)
        for cohort in study.cohorts(cutoff)
        if can_train(study, cohort) and not ((entry := labellings.get((cohort, instrument))) and entry.closed)
    ]


def can_train(study: Study, cohort: Cohort) -> bool:
    """Twins repeat their cohort's evidence, and a bundle is another study's."""
    imported = study.ledger.imports().get(cohort)
    return cohort.question_set != TWINS and not (imported and imported.purpose == "bundle")


def lacks_training_labels(study: Study) -> bool:
    """The settings name an outside instrument, and nothing has been imported under it."""
    instrument = training_instrument(study.settings)
    ours = instrument in (retrieval_instrument(study.settings), citation_instrument(study.settings))
    return not ours and all(name != instrument for _, name in study.ledger.labellings())


def needs_published_labels(study: Study) -> bool:
    if study.settings.train_on != PUBLISHED_INSTRUMENT or study.field.name != "astro-ph":
        return False
    return lacks_training_labels(study)


def closed_outcomes(study: Study, day: date) -> list[Labelling]:
    """Every labelling that was final by the day. It fails rather than return fewer."""
    instrument = training_instrument(study.settings)
    if lacks_training_labels(study):
        raise QforecastError(
            f"The study trains on {instrument!r}, but has no such labels. "
            f'Use `qforecast import FILE --instrument {instrument}`, or set train_on = "own".'
        )
    if awaited := awaited_cohorts(study, day):
        raise QforecastError(
            f"Training for {day} needs the final labels of {', '.join(map(str, awaited))}. "
            "`qforecast run` makes them in order."
        )
    return [
        entry
        for (cohort, name), entry in sorted(study.ledger.labellings().items())
        if name == instrument and entry.closed and entry.window_end <= day and can_train(study, cohort)
    ]
