"""The checks that need only what the study has already labelled."""

from collections.abc import Sequence
from dataclasses import asdict
from functools import partial
from typing import Any

import polars as pl

from qforecast_assets.common.estimates import interval, weighted_auc, weighted_mean
from qforecast_assets.evaluation.metrics.agreement import study_agreement
from qforecast_assets.evaluation.metrics.results import Results, study_results
from qforecast_assets.evaluation.metrics.skill import clusters_of, is_control, models_in, skill, strata_of
from qforecast_assets.study.cohort import GENERATED, TWINS
from qforecast_assets.study.folder import StudyFolder
from qforecast_assets.study.instruments import HUMAN
from qforecast_assets.study.storage import tables

Row = dict[str, Any]
NO_RESULTS = "No forecast has labels yet."


def not_run(reason: str) -> list[Row]:
    return [{"note": reason}]


def as_table(check: str, rows: Sequence[Row]) -> pl.DataFrame:
    return pl.DataFrame([row | {"check": check} for row in rows], schema=tables.VALIDITY.schema)


def auc_estimates(table: pl.DataFrame, versus: str | None = None) -> list[Row]:
    """Without the controls, as in the headline."""
    return skill(table.filter(~is_control()), versus, ["auc"]).drop_nulls("value").to_dicts()


def with_note(row: Row, note: str) -> Row:
    return row | {"note": "; ".join(filter(None, [note, row["note"]]))}


def auc_rows(results: Results, measure: str) -> list[Row]:
    return [
        with_note(row, f"{results.instrument}; {results.standing(row['model'])}") | {"measure": measure}
        for row in auc_estimates(results.table)
    ]


def kappa_rows(study: StudyFolder, prefix: str) -> list[Row]:
    return [
        row | {"measure": f"{row['rater_a']} with {row['rater_b']}", "metric": "kappa", "value": row["kappa"]}
        for row in study_agreement(study).drop_nulls("kappa").to_dicts()
        if any(row[rater].startswith(prefix) for rater in ("rater_a", "rater_b"))
    ]


def citation_check(study: StudyFolder) -> list[Row]:
    """Skill under a label that finds its candidates by citation, not by text search."""
    cited = [r for r in study_results(study) if r.instrument.startswith("citation/") and r.question_set == GENERATED]
    rows = [row for results in cited[-1:] for row in auc_rows(results, "Citation label")]
    return (
        rows + kappa_rows(study, "citation/")
        if rows
        else not_run("No forecast has citation labels. Set `citations` in qforecast.toml.")
    )


def human_check(study: StudyFolder) -> list[Row]:
    """Each model's AUC against each human rater, and the raters' agreement with each other and the judge."""
    rated = [results for results in study_results(study) if results.instrument.startswith(HUMAN)]
    rows = [row for results in rated for row in auc_rows(results, f"Rater {results.instrument.removeprefix(HUMAN)}")]
    return rows + kappa_rows(study, HUMAN) or not_run("No rater's sheet has been read. See `qforecast packet`.")


def twin_check(study: StudyFolder) -> list[Row]:
    """Model-phrased questions against template twins from the same evidence: a generator may know the future."""
    found = {(results.instrument, results.question_set): results for results in study_results(study)}
    twins = next((results for (_, name), results in found.items() if name == TWINS), None)
    phrased = twins and found.get((twins.instrument, GENERATED))
    if not (twins and phrased):
        return not_run("It needs a language-model generator with template_twins = true, and labels.")
    pairs = phrased.table.join(twins.table, on=["cohort", "question_id"], suffix="_twin", maintain_order="left")
    if pairs.is_empty():
        return not_run("No question and its twin both have labels.")
    strata, ours, theirs = strata_of(pairs), pairs["addressed"].to_numpy(), pairs["addressed_twin"].to_numpy()
    common = {"metric": "difference", "n": len(pairs)}
    note, clusters = f"{twins.instrument}; paired", clusters_of(pairs)
    gap = interval(partial(weighted_mean, ours.astype(int) - theirs), strata, clusters)
    rows = [common | with_note(asdict(gap), note) | {"measure": "Rate, model-phrased less template"}]
    for model in set(models_in(twins.table)) & set(models_in(phrased.table)):
        a, b = pairs[model].to_numpy(), pairs[f"{model}_twin"].to_numpy()
        gap = interval(lambda counts: weighted_auc(ours, a, counts) - weighted_auc(theirs, b, counts), strata, clusters)  # noqa: B023
        rows.append(
            common | with_note(asdict(gap), note) | {"measure": "AUC, model-phrased less template", "model": model}
        )
    return auc_rows(twins, "Template twins") + sorted(rows, key=lambda row: str(row.get("model", "")))
