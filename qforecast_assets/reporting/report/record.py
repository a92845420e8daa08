"""The report's second half: the seals, and every forecast question."""

from datetime import date
from typing import Any

import polars as pl

from qforecast_assets.common.dates import add_years
from qforecast_assets.evaluation.caveats import describe_standing
from qforecast_assets.exchange.scoring.surroundings import with_surroundings
from qforecast_assets.forecasting.predictions.model import MODELS, headline_model
from qforecast_assets.forecasting.predictions.stage import forecast_inputs, kept_training
from qforecast_assets.literature.corpus.literature import Literature
from qforecast_assets.literature.papers.aliases import current_ids
from qforecast_assets.literature.papers.links import paper_link
from qforecast_assets.reporting.charts.study import timeline
from qforecast_assets.reporting.report.findings import svg
from qforecast_assets.study.cohort import TWINS, Cohort
from qforecast_assets.study.folder import StudyFolder
from qforecast_assets.study.instruments import OUTSIDE, retrieval_instrument
from qforecast_assets.study.ledger.entries import Labelling
from qforecast_assets.study.rounds import read_round
from qforecast_assets.study.sealed import current_seals, read_cohort, sealed_forecast, timestamp_state
from qforecast_assets.study.storage import tables

# A page with more is too slow on a phone. `export` has them all.
MOST_QUESTIONS_PER_COHORT = 500


def sealed_cohorts(study: StudyFolder) -> list[Cohort]:
    return sorted({seal.cohort for seal in study.ledger.all_seals()})


def labelling_of(study: StudyFolder, cohort: Cohort) -> Labelling | None:
    """Under the study's own judge, or else whichever the cohort has."""
    entries = [entry for (other, _), entry in study.ledger.judged_labellings().items() if other == cohort]
    return min(entries, key=lambda entry: entry.instrument != retrieval_instrument(study.settings), default=None)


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
                else describe_standing(study, seals, list(filter(None, [labelling]))),
                "labels": f"{labelling.at:%F}" if labelling else pending,
                "timestamp": timestamp_state(study, cohort),
            }
        )
    return {"rows": rows, "chart": svg(timeline(pl.DataFrame(spans), pl.DataFrame(rows))) if rows else ""}


def papers_by_question(study: StudyFolder, links: pl.DataFrame) -> dict[str, list[dict[str, Any]]]:
    literature, links = Literature(study), links.with_columns(current_ids(study, links["paper_id"]))
    latest = literature.history.filter(pl.col("valid_until") == date.max).join(links, on="paper_id", how="semi")
    papers = literature.texts_of(latest)["paper_id", "title", "published", "url"]
    rows = links.join(papers, on="paper_id", how="left", maintain_order="left")
    rows = rows.with_columns(paper_link(study.field.simulated))
    return {question: part.to_dicts() for (question,), part in rows.group_by("question_id")}


def cohort_forecast(study: StudyFolder, cohort: Cohort) -> dict[str, Any] | None:
    seals = current_seals(study, cohort)
    if not seals or cohort.question_set == TWINS:
        return None
    model = headline_model({str(seal.model) for seal in seals})
    seal = next(seal for seal in seals if seal.model == model)
    whole = (
        sealed_forecast(study, cohort, [seal])
        .rename({model: "probability"})
        .sort("probability", descending=True, maintain_order=True)
    )
    table = whole.head(MOST_QUESTIONS_PER_COHORT)
    if seal.trained_on != OUTSIDE and model in MODELS.names:
        rows, training = forecast_inputs(study, cohort, seal.trained_on, MODELS[model].inputs)
        reasons = rows.select("question_id", MODELS[model].fit(kept_training(study, training)).reasons(rows))
        table = table.join(reasons, on="question_id", maintain_order="left")
    evidence = papers_by_question(study, read_cohort(study, cohort)[1].select("question_id", "paper_id", "sentence"))
    labelling = labelling_of(study, cohort)
    labels = read_round(study, labelling) if labelling else tables.LABELS.empty()
    support = papers_by_question(
        study, labels.select("question_id", paper_id="supporting_ids").explode("paper_id").drop_nulls()
    )
    table = with_surroundings(table, Literature(study).known_past(cohort.cutoff)).join(
        labels["question_id", "addressed", "rationale"], on="question_id", how="left", maintain_order="left"
    )
    return {
        "cohort": str(cohort),
        "model": model,
        "total": len(whole),
        "standing": describe_standing(study, [seal], list(filter(None, [labelling]))),
        "instrument": labelling.instrument if labelling else None,
        "questions": [
            {"reasons": []}
            | row
            | {"evidence": evidence.get(row["question_id"], []), "support": support.get(row["question_id"], [])}
            for row in table.to_dicts()
        ],
    }
