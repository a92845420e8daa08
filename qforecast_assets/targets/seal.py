"""One seal, as the ledger will hold it."""

from collections.abc import Mapping

from qforecast_assets.common.canonical import digest_of
from qforecast_assets.forecasting.seal.standing import standing_of
from qforecast_assets.study.cohort import Cohort
from qforecast_assets.study.folder import StudyFolder
from qforecast_assets.study.ledger.entries import Seal
from qforecast_assets.study.ledger.instrument import Instrument
from qforecast_assets.study.rules import would_be_embargoed
from qforecast_assets.study.sealed import digests_of
from qforecast_assets.study.storage import tables
from qforecast_assets.targets.target import TARGETS


def make_seal(
    study: StudyFolder,
    cohort: Cohort,
    model: str | None,
    trained_on: Instrument,
    digests: Mapping[str, str],
    fixed_parts: Mapping[str, str],
) -> Seal:
    study.require_same_basis()
    target = TARGETS[trained_on.target]
    window_end, complete = study.window_end(cohort.cutoff), study.complete_through
    own = [(tables.PREDICTIONS, (*cohort.key, trained_on, model))] if model else []
    settings = study.settings.model_dump(mode="json", exclude={"services", "schedules", "cluster", "citations"})
    return Seal(
        cutoff=cohort.cutoff,
        question_set=cohort.question_set,
        model=model,
        trained_on=trained_on,
        standing=standing_of(study, cohort, trained_on, target.was_designed_on(study, cohort.cutoff, model)),
        window_end=window_end,
        corpus_complete_through=complete,
        embargoed=would_be_embargoed(study, cohort.cutoff),
        intended_instrument=target.instrument(study.settings),
        settings=settings,
        settings_digest=digest_of(settings),
        field_digest=study.field.digest,
        fixed_parts=dict(fixed_parts),
        digests={**digests, **digests_of(study, own)},
    )
