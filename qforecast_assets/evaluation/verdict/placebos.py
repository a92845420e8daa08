"""What the placebos say of a model, as `report` last stored them."""

from dataclasses import dataclass

import polars as pl

from qforecast_assets.common.estimates import Estimate
from qforecast_assets.evaluation.metrics.results import Results
from qforecast_assets.study.storage import tables

# With shuffled dates an AUC up to this is near chance, and a median ratio that moves no further is unmoved.
NEAR_CHANCE, UNMOVED = 0.56, 0.03


@dataclass(frozen=True)
class Placebos:
    question_set: str
    # The higher of the model's two.
    auc: Estimate
    # How far cutting the past's abstracts moves the median ratio, as a share of it.
    shift: Estimate

    @property
    def are_too_few(self) -> bool:
        """Then their figures are mostly chance, and are not weighed."""
        return self.auc.low is None

    @property
    def shows_skill(self) -> bool:
        return (self.auc.low or 0) > NEAR_CHANCE

    @property
    def moves_the_count(self) -> bool:
        return (self.shift.low or 0) > UNMOVED or (self.shift.high or 0) < -UNMOVED


def placebos_of(results: Results, model: str) -> Placebos | None:
    """On the backtest's own set or else the main one, under its instrument, and at a cutoff that still stands."""
    stored = results.study.store.read_all(tables.VALIDITY).drop_nulls("value").filter(instrument=results.instrument)
    standing = {entry.cutoff for entry in results.study.ledger.labellings().values()}
    stored = stored.filter(pl.col("cutoff").is_in(list(standing)))
    for name in (results.question_set, results.target.main_set):
        rows = stored.filter(question_set=name).sort("value")
        aucs, shifts = rows.filter(metric="auc", model=model), rows.filter(metric="shift")
        if len(aucs) and len(shifts):
            return Placebos(name, *(Estimate(*some["value", "low", "high", "note"].row(-1)) for some in (aucs, shifts)))
    return None
