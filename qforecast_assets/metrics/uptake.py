"""How often questions were addressed: by set, to compare generators, and by source."""

from collections.abc import Sequence
from dataclasses import asdict
from functools import partial

import numpy as np
import polars as pl

from qforecast_assets.metrics.estimates import Estimate, interval, weighted_mean
from qforecast_assets.metrics.results import Results
from qforecast_assets.metrics.skill import strata_of
from qforecast_assets.storage import tables
from qforecast_assets.study.cohort import GENERATED


def rate(table: pl.DataFrame) -> Estimate:
    """With Wilson's interval, which stays honest when few or none were addressed."""
    count, share, z = len(table), int(table["addressed"].sum()) / len(table), 1.96
    centre, margin = (share + z**2 / (2 * count), z * np.sqrt(share * (1 - share) / count + z**2 / (4 * count**2)))
    return Estimate(
        share, *(float(np.clip(end / (1 + z**2 / count), 0, 1)) for end in (centre - margin, centre + margin))
    )


def rate_gap(outcomes: np.ndarray, first: np.ndarray, counts: np.ndarray) -> np.ndarray:
    return weighted_mean(outcomes[first], counts[first]) - weighted_mean(outcomes[~first], counts[~first])


def rate_difference(table: pl.DataFrame, other: pl.DataFrame) -> Estimate:
    both = pl.concat(
        [rows.select("cohort", "addressed", source=pl.lit(name)) for name, rows in (("a", table), ("b", other))]
    )
    return interval(
        partial(rate_gap, both["addressed"].to_numpy(), (both["source"] == "a").to_numpy()), strata_of(both)
    )


def uptake_table(found: Sequence[Results], versus: str = GENERATED) -> pl.DataFrame:
    rows = []
    for results in (results for results in found if len(results.table)):
        table = results.table
        key = {"instrument": results.instrument, "question_set": results.question_set, "standing": results.standing()}
        rows.append(key | asdict(rate(table)) | {"n": len(table)})
        for (source,), part in table.drop_nulls("source").sort("source").group_by("source", maintain_order=True):
            rows.append(key | asdict(rate(part)) | {"source": source, "n": len(part)})
        for other in found:
            # Only the cutoffs that both have: rates drift from year to year.
            shared = table.join(other.table, on="cohort", how="semi", maintain_order="left")
            if (
                other is not results
                and (other.instrument, other.question_set) == (results.instrument, versus)
                and len(shared)
            ):
                difference = rate_difference(
                    shared, other.table.join(shared, on="cohort", how="semi", maintain_order="left")
                )
                rows.append(key | asdict(difference) | {"versus": versus, "n": len(shared)})
    return pl.DataFrame(rows, schema=tables.UPTAKE.schema)
