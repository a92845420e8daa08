"""Labelling one cohort, behind the rules: verify the seal, respect the embargo, count every failure."""

from collections import Counter

import polars as pl

from qforecast_assets.common.errors import NotYetError, QforecastError, ServiceError
from qforecast_assets.literature.corpus.audit import citations_size
from qforecast_assets.literature.papers.stage import fetch_earlier_versions
from qforecast_assets.literature.papers.versions import last_batch
from qforecast_assets.outcomes.outcome import Outcome
from qforecast_assets.outcomes.readiness import labels_due, missing_consent, window_obstacle
from qforecast_assets.study.cohort import Cohort
from qforecast_assets.study.folder import StudyFolder
from qforecast_assets.study.ledger.instrument import Instrument
from qforecast_assets.study.rounds import record_round
from qforecast_assets.study.rules import observed_through
from qforecast_assets.study.storage import tables
from qforecast_assets.study.verification import require_intact


def label_cohort(study: StudyFolder, cohort: Cohort, outcome: Outcome, instrument: Instrument, relabel: bool) -> None:
    if not study.ledger.seals_before(instrument, cohort):
        raise NotYetError(f"{cohort} is not sealed, and no label is made before the seal. Seal it first.")
    require_intact(study, study.ledger.seals(cohort, instrument.target))
    if reason := window_obstacle(study, cohort):
        raise QforecastError(f"{cohort} is {reason}.")
    if labels_due(study, cohort, instrument, patience_days=1):
        if not relabel and (reason := missing_consent(study, cohort, instrument)):
            raise NotYetError(f"{cohort} keeps its labels: {reason}.")
        make_round(study, cohort, outcome, instrument)


def make_round(study: StudyFolder, cohort: Cohort, outcome: Outcome, instrument: Instrument) -> None:
    through = observed_through(study, cohort.cutoff)
    fetch_earlier_versions(study, through)
    made_from = {"papers_batch": last_batch(study), "citations_size": citations_size(study, instrument)}
    made = outcome.superseded.get(instrument.maker, outcome.label)(study, cohort, through)
    rows = [{"question_id": name, "state": gap.state, "reason": gap.reason} for name, gap in made.missing.items()]
    key = *cohort.key, instrument
    study.store.write(tables.UNLABELLED, key, pl.DataFrame(rows), (), **cohort.columns, instrument=instrument)

    earlier = study.ledger.labellings().get((cohort, instrument))
    progress = len(made.labels) > (earlier.labelled if earlier else 0)
    if not made.judge_failed and (made.complete or progress):
        record_round(
            study,
            cohort,
            instrument,
            made.labels,
            made.details,
            window_end=study.window_end(cohort.cutoff),
            observed_through=through,
            unlabelled=len(made.failures),
            complete=made.complete,
            plugins=made.plugins,
            **made_from,
        )
    if made.judge_failed or not made.complete:
        reason = Counter(gap.reason for gap in made.waiting or made.failures).most_common(1)[0][0]
        total = len(made.labels) + len(made.missing)
        raise (ServiceError if made.waiting or made.judge_failed else QforecastError)(
            f"{cohort}: {len(made.failures)} of {total} questions have no {instrument} label. {reason}\n"
            "What was obtained is kept, and the next run goes on from there."
        )
