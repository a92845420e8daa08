"""Asset checks. The rules are enforced where data is written; these show that they held."""

import warnings
from collections.abc import Callable
from datetime import date

import dagster as dg

from qforecast_assets.common.dates import parse_cutoff
from qforecast_assets.orchestration import audits
from qforecast_assets.orchestration.assets.by_cutoff import CUTOFFS
from qforecast_assets.orchestration.resources import OpenStudy
from qforecast_assets.study.folder import StudyFolder

# Checks with partitions are a preview feature of the pinned Dagster.
warnings.filterwarnings("ignore", category=dg.PreviewWarning)


def rule_check(asset: str, find_offenders: Callable[[StudyFolder, date], list[str]]) -> dg.AssetChecksDefinition:
    @dg.asset_check(
        asset=asset,
        name=find_offenders.__name__,
        description=find_offenders.__doc__,
        partitions_def=CUTOFFS,
        blocking=True,
    )
    def check(context: dg.AssetCheckExecutionContext, study: OpenStudy) -> dg.AssetCheckResult:
        offenders = find_offenders(study, parse_cutoff(context.partition_key))
        return dg.AssetCheckResult(passed=not offenders, metadata={"offenders": offenders[:50]})

    return check


@dg.asset_check(asset="corpus", partitions_def=CUTOFFS)
def revised_after_cutoff(context: dg.AssetCheckExecutionContext, study: OpenStudy) -> dg.AssetCheckResult:
    """No abstract of the past window is known to have been revised after the cutoff. Some may have no date."""
    revised, unknown = audits.revised_share(study, parse_cutoff(context.partition_key))
    return dg.AssetCheckResult(
        passed=revised == 0,
        severity=dg.AssetCheckSeverity.WARN,
        metadata={"share_revised": revised, "share_of_unknown_date": unknown},
    )


CHECKS = [
    rule_check("corpus", audits.papers_precede_cutoff),
    rule_check("questions", audits.evidence_precedes_cutoff),
    rule_check("training_set", audits.training_windows_closed),
    rule_check("seal", audits.seals_hold),
    rule_check("labels", audits.labels_follow_the_rules),
    rule_check("census", audits.evidence_precedes_cutoff),
    rule_check("attention_forecast", audits.training_windows_closed),
    rule_check("attention_forecast", audits.seals_hold),
    rule_check("attention", audits.labels_follow_the_rules),
    revised_after_cutoff,
]
