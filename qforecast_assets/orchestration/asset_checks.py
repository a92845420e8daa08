"""Asset checks. The rules are enforced where data is written; these show that they held."""

from collections.abc import Callable
from datetime import date

import dagster as dg

from qforecast_assets.exchange.proof import audits
from qforecast_assets.orchestration.assets.metadata import Metadata
from qforecast_assets.orchestration.assets.targets import ONE_STEP_TARGETS
from qforecast_assets.orchestration.execution import PARTITION_TAG
from qforecast_assets.orchestration.failures import plain_failures
from qforecast_assets.orchestration.resources import OpenStudy
from qforecast_assets.study.folder import StudyFolder
from qforecast_assets.targets.target import all_outcomes, all_targets


def cutoffs_of(context: dg.AssetCheckExecutionContext, study: StudyFolder) -> list[date]:
    """The run's cutoff or, as when the UI executes the checks alone, every one.

    The checks have no partitions of their own, because Dagster cannot execute such a check alone.
    """
    key = context.run.tags.get(PARTITION_TAG)
    known = {*study.cutoffs, *study.ledger.withdrawn_cutoffs()}
    return [cutoff for cutoff in sorted(known) if key in (None, str(cutoff))]


def rule_check(asset: str, find_offenders: Callable[[StudyFolder, date], list[str]]) -> dg.AssetChecksDefinition:
    @dg.asset_check(
        asset=asset,
        name=find_offenders.__name__,
        description=find_offenders.__doc__,
        blocking=True,
    )
    def check(context: dg.AssetCheckExecutionContext, study: OpenStudy) -> dg.AssetCheckResult:
        cutoffs = cutoffs_of(context, study)
        with plain_failures():
            offenders = [f"{cutoff}: {offender}" for cutoff in cutoffs for offender in find_offenders(study, cutoff)]
        metadata: Metadata = {"cutoffs": ", ".join(map(str, cutoffs)), "offenders": offenders[:50]}
        return dg.AssetCheckResult(passed=not offenders, metadata=metadata)

    return check


@dg.asset_check(asset="corpus")
def revised_after_cutoff(context: dg.AssetCheckExecutionContext, study: OpenStudy) -> dg.AssetCheckResult:
    """No abstract of the past window is known to have been revised after the cutoff. Some may have no date."""
    shares = [audits.revised_share(study, cutoff) for cutoff in cutoffs_of(context, study)]
    revised, unknown = (max((share[part] for share in shares), default=0.0) for part in (0, 1))
    return dg.AssetCheckResult(
        passed=revised == 0,
        severity=dg.AssetCheckSeverity.WARN,
        metadata={"share_revised": revised, "share_of_unknown_date": unknown},
    )


CHECKS = [
    rule_check("corpus", audits.papers_precede_cutoff),
    rule_check("questions", audits.evidence_precedes_cutoff),
    rule_check("training_set", audits.training_windows_closed),
    *(rule_check(name, audits.evidence_precedes_cutoff) for target in all_targets() for name in target.own_sets),
    *(rule_check(target.asset, audits.training_windows_closed) for target in ONE_STEP_TARGETS),
    *(rule_check(target.asset, audits.seals_hold) for target in all_targets()),
    *(rule_check(outcome.asset, audits.labels_follow_the_rules) for outcome in all_outcomes().values()),
    revised_after_cutoff,
]
