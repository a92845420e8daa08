"""The report, put together."""

from importlib.metadata import version
from pathlib import Path

from qforecast_assets.common.dates import today
from qforecast_assets.common.files import write_atomically
from qforecast_assets.evaluation.caveats import describe_texts
from qforecast_assets.evaluation.metrics.stage import main_results
from qforecast_assets.reporting.report.attention import attention_result, latest_census
from qforecast_assets.reporting.report.findings import findings, validity
from qforecast_assets.reporting.report.record import cohort_forecast, seal_record, sealed_cohorts
from qforecast_assets.reporting.report.rendering import render
from qforecast_assets.study.folder import StudyFolder
from qforecast_assets.study.instruments import is_local
from qforecast_assets.study.storage import tables
from qforecast_assets.study.storage.ownership import require_page_or_nothing
from qforecast_assets.study.withdrawing import describe_withdrawals


def write_report(study: StudyFolder) -> Path:
    path = study.root / "report.html"
    require_page_or_nothing(path, "report")
    results, metrics = main_results(study), study.store.read_all(tables.METRICS)
    found = findings(results, metrics, study.store.read_all(tables.UPTAKE)) if results else None
    page = render(
        "report.html",
        study=study,
        attention=attention_result(study, metrics),
        census=latest_census(study),
        found=found,
        remarks=[*describe_withdrawals(study), *describe_texts(study)],
        by_local_judge=results is not None and is_local(results.instrument),
        verdicts=study.store.read_all(tables.VERDICTS).to_dicts(),
        validity=validity(study.store.read_all(tables.VALIDITY), found),
        seals=seal_record(study),
        forecasts=list(filter(None, (cohort_forecast(study, cohort) for cohort in reversed(sealed_cohorts(study))))),
        version=version("qforecast"),
        today=today(),
    )
    write_atomically(path, page.encode())
    return path
