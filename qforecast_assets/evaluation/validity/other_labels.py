"""The checks that need only what the study has already labelled."""

from collections.abc import Sequence
from dataclasses import asdict
from functools import partial

import polars as pl

from qforecast_assets.common.estimates import interval, weighted_auc, weighted_mean
from qforecast_assets.evaluation.metrics.results import Results
from qforecast_assets.evaluation.metrics.skill import clusters_of, models_in, strata_of
from qforecast_assets.evaluation.validity.rows import Row, auc_rows, not_run, with_note
from qforecast_assets.study.cohort import GENERATED, TWINS
from qforecast_assets.study.ledger.instrument import Instrument


def kappa_rows(agreement: pl.DataFrame, kind: str) -> list[Row]:
    return [
        row | {"measure": f"{row['rater_a']} with {row['rater_b']}", "metric": "kappa", "value": row["kappa"]}
        for row in agreement.drop_nulls("kappa").to_dicts()
        if any(Instrument(row[rater]).kind == kind for rater in ("rater_a", "rater_b"))
    ]


def under_citations(found: Sequence[Results], agreement: pl.DataFrame, why_none: str) -> list[Row]:
    cited = [r for r in found if r.instrument.kind == "citation" and r.question_set == GENERATED]
    rows = [row for results in cited[-1:] for row in auc_rows(results, "Citation label")]
    return rows + kappa_rows(agreement, "citation") if rows else not_run(f"No forecast has citation labels. {why_none}")


def under_raters(found: Sequence[Results], agreement: pl.DataFrame) -> list[Row]:
    rated = [results for results in found if results.instrument.kind == "human"]
    rows = [row for results in rated for row in auc_rows(results, f"Rater {results.instrument.maker}")]
    return rows + kappa_rows(agreement, "human") or not_run("No rater's sheet has been read. See `qforecast packet`.")


def against_twins(all_results: Sequence[Results]) -> list[Row]:
    found = {(results.instrument, results.question_set): results for results in all_results}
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
