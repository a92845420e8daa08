"""The seals, and what has been labelled since."""

from typing import Any

import polars as pl

from qforecast_assets.common.dates import add_years
from qforecast_assets.evaluation.standing import standing_of
from qforecast_assets.reporting.charts.study import timeline
from qforecast_assets.reporting.report.cohorts import labelling_of, sealed_cohorts
from qforecast_assets.reporting.report.figures import Captions
from qforecast_assets.study.folder import StudyFolder
from qforecast_assets.study.sealed import timestamp_state


def seal_record(study: StudyFolder) -> dict[str, Any]:
    rows, spans = [], []
    for cohort in sealed_cohorts(study):
        seals = study.ledger.all_seals(cohort)
        labelling = labelling_of(study, cohort) or study.ledger.labellings().get((cohort, seals[-1].trained_on))
        seen = labelling.observed_through if labelling else cohort.cutoff
        edges = (add_years(cohort.cutoff, -seals[0].settings["past_years"]), cohort.cutoff, seen, seals[0].window_end)
        parts = zip(("past window", "labelled", "not labelled"), edges, edges[1:], strict=False)
        spans += [
            {"cohort": str(cohort), "part": part, "start": str(a), "end": str(b)} for part, a, b in parts if a < b
        ]
        pending = f"due after {seals[0].window_end}" if seals[0].embargoed else "not yet"
        rows.append(
            {
                "cohort": str(cohort),
                "day": f"{seals[0].at:%F}",
                "part": "sealed",
                "models": sum(bool(seal.model) for seal in seals),
                "standing": "withdrawn"
                if study.ledger.is_withdrawn(cohort)
                else str(standing_of(study, seals, list(filter(None, [labelling])))),
                "labels": f"{labelling.at:%F}" if labelling else pending,
                "timestamp": timestamp_state(study, cohort),
            }
        )
    if not rows:
        return {"rows": [], "figures": []}
    bars, marks = pl.DataFrame(spans), pl.DataFrame(rows)
    table = bars.join(marks.select("cohort", "standing", sealed="day"), on="cohort", maintain_order="left")
    figure = Captions(study).figure("seals", "When each cohort was sealed", timeline(bars, marks), table, "", "")
    return {"rows": rows, "figures": [figure]}
