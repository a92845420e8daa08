"""How often questions were addressed: by set, to compare generators, and by source."""

from collections.abc import Sequence
from dataclasses import asdict
from functools import partial

import numpy as np
import polars as pl

from qforecast_assets.common.estimates import FEWEST_QUESTIONS, Estimate, bootstrap, weighted_mean
from qforecast_assets.evaluation.metrics.results import Results
from qforecast_assets.evaluation.metrics.skill import clusters_of, is_control, strata_of
from qforecast_assets.study.cohort import GENERATED
from qforecast_assets.study.storage import tables


def rate(table: pl.DataFrame) -> Estimate:
    """With Wilson's interval, which stays honest when few or none were addressed. A repeat adds no certainty."""
    count, share, z = len(np.unique(clusters_of(table))), int(table["addressed"].sum()) / len(table), 1.96
    centre, margin = (share + z**2 / (2 * count), z * np.sqrt(share * (1 - share) / count + z**2 / (4 * count**2)))
    low, high = (float(np.clip(end / (1 + z**2 / count), 0, 1)) for end in (centre - margin, centre + margin))
    return Estimate(share, low, high)


def rate_gap(outcomes: np.ndarray, first: np.ndarray, counts: np.ndarray) -> np.ndarray:
    return weighted_mean(outcomes[first], counts[first]) - weighted_mean(outcomes[~first], counts[~first])


def rate_difference(table: pl.DataFrame, other: pl.DataFrame) -> Estimate:
    sets = {"first": table, "second": other}
    both = pl.concat(rows.select("cohort", "addressed", "question", source=pl.lit(name)) for name, rows in sets.items())
    gap = partial(rate_gap, both["addressed"].to_numpy(), (both["source"] == "first").to_numpy())
    enough = all(len(np.unique(clusters_of(rows))) >= FEWEST_QUESTIONS for rows in sets.values())
    return Estimate.of(bootstrap({0: gap}, strata_of(both), clusters_of(both))[0], enough)


def uptake_table(found: Sequence[Results], versus: str = GENERATED) -> pl.DataFrame:
    """A set's own rate, and its difference from another's, leave the controls out."""
    rows, real = [], {(r.instrument, r.question_set): r.table.filter(~is_control()) for r in found}
    for results in found:
        table = real[results.instrument, results.question_set]
        key = {"instrument": results.instrument, "question_set": results.question_set, "standing": results.standing()}
        if len(table):
            rows.append(key | asdict(rate(table)) | {"n": len(table)})
        by_source = results.table.drop_nulls("source").sort("source").group_by("source", maintain_order=True)
        for (source,), part in by_source:
            rows.append(key | asdict(rate(part)) | {"source": source, "n": len(part)})
        other = real.get((results.instrument, versus))
        if other is not None and results.question_set != versus:
            # Only the cutoffs that both have: rates drift from year to year.
            ours = table.join(other, on="cohort", how="semi", maintain_order="left")
            theirs = other.join(table, on="cohort", how="semi", maintain_order="left")
            if len(ours):
                rows.append(key | asdict(rate_difference(ours, theirs)) | {"versus": versus, "n": len(ours)})
    return pl.DataFrame(rows, schema=tables.UPTAKE.schema)
