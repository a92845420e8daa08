"""The report, put together."""

from importlib.metadata import version
from pathlib import Path
from typing import Any

from qforecast_assets.common.dates import today
from qforecast_assets.common.files import write_atomically
from qforecast_assets.evaluation.caveats import describe_texts
from qforecast_assets.evaluation.verdict.stage import forecasts_of, leading_targets, leading_verdict, study_verdicts
from qforecast_assets.exchange.withdrawing import describe_withdrawals
from qforecast_assets.literature.corpus.whole_field import whole_field
from qforecast_assets.reporting.charts.saving import save_figures
from qforecast_assets.reporting.report.checks import validity
from qforecast_assets.reporting.report.cohorts import Verdicts, list_cohort, listed_cohorts, shared_verdicts
from qforecast_assets.reporting.report.evidence import evidence_on
from qforecast_assets.reporting.report.explorer import explorer_data, pack
from qforecast_assets.reporting.report.figures import Captions
from qforecast_assets.reporting.report.opening import Opening, field_figure, leading_cohort, open_with, uptake_beside
from qforecast_assets.reporting.report.record import seal_record
from qforecast_assets.reporting.report.rendering import TERMS, render
from qforecast_assets.reporting.report.takeaway import takeaway_at
from qforecast_assets.reporting.report.themes import themes_beside
from qforecast_assets.study.cohort import CENSUS
from qforecast_assets.study.field_text import field_name
from qforecast_assets.study.folder import StudyFolder
from qforecast_assets.study.ledger.instrument import UPTAKE
from qforecast_assets.study.storage import tables
from qforecast_assets.study.storage.ownership import require_page_or_nothing


def opening_of(study: StudyFolder, verdicts: Verdicts) -> Opening | None:
    cohort = leading_cohort(study)
    return open_with(study, list_cohort(study, cohort, whole_field(study), verdicts)) if cohort else None


def evidence_of(study: StudyFolder) -> dict[str, Any]:
    """The sections that have figures. An outcome with no backtest has none."""
    found = {t.name: evidence_on(study, t, leading_verdict(study, t)) for t in leading_targets()}
    sections = {"validity": validity(study, found[UPTAKE]), "seals": seal_record(study)}
    return sections | {"evidence": list(filter(None, found.values()))}


def contents_of(study: StudyFolder) -> dict[str, Any]:
    """All that the page shows of a study, beyond its settings."""
    verdicts = shared_verdicts(study)
    opening, listings = opening_of(study, verdicts), []
    if opening:
        papers, leading = whole_field(study), opening.listing
        listings = [
            leading if c == leading.cohort else list_cohort(study, c, papers, verdicts) for c in listed_cohorts(study)
        ]
    trust = list(dict.fromkeys([*filter(None, [opening and opening.verdict]), *study_verdicts(study)]))
    remarks, takeaway = [*describe_withdrawals(study), *describe_texts(study)], None
    if opening and opening.listing.cohort.question_set == CENSUS and opening.has_outlooks:
        takeaway = takeaway_at(study, opening.listing.cohort.cutoff, [*map(str, trust), *remarks])
    return evidence_of(study) | {
        "opening": opening,
        "trust": trust,
        "takeaway": takeaway,
        "listings": listings,
        "themes": opening and themes_beside(opening, listings),
        "uptake": opening and uptake_beside(study, opening, listings),
        "packed": pack(explorer_data(study, listings, opening)) if opening else "",
        "remarks": remarks,
        "verdicts": study.store.read_all(tables.VERDICTS).to_dicts(),
    }


def render_report(study: StudyFolder, contents: dict[str, Any]) -> str:
    opening, captions = contents["opening"], Captions(study)
    return render(
        "report.html",
        **contents,
        study=study,
        field=field_name(study.field, study.root),
        picture=opening and field_figure(opening, captions),
        small_picture=opening and field_figure(opening, captions, for_phone=True),
        terms=TERMS,
        models={t.name: t.by_rank({str(seal.model) for seal in forecasts_of(study, t)}) for t in leading_targets()},
        version=version("qforecast"),
        today=today(),
    )


def write_report(study: StudyFolder) -> Path:
    path = study.root / "report.html"
    require_page_or_nothing(path, "report")
    write_atomically(path, render_report(study, contents_of(study)).encode())
    return path


def write_figures(study: StudyFolder, folder: Path) -> list[Path]:
    """The page's charts, from the results as they are stored."""
    opening = opening_of(study, shared_verdicts(study))
    picture = field_figure(opening, Captions(study)) if opening else None
    sections = evidence_of(study)
    others = [figure for section in sections["evidence"] for figure in section.figures]
    others += sections["validity"]["figures"] + sections["seals"]["figures"]
    return save_figures([picture, *others] if picture else others, folder)
