"""A study's sealed forecasts joined to its labels. Instruments and question sets are never pooled."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import polars as pl

from qforecast_assets.evaluation.metrics.skill import (
    AS_PUBLISHED,
    NEW,
    NO_CONTROLS,
    REPORTED,
    SAME_CUTOFF,
    skill,
    skill_by,
)
from qforecast_assets.evaluation.standing import Standing, standing_of
from qforecast_assets.study.folder import StudyFolder
from qforecast_assets.study.ledger.entries import Labelling, Seal
from qforecast_assets.study.ledger.instrument import Instrument
from qforecast_assets.targets.target import Target


@dataclass(frozen=True)
class Results:
    """One question set under one instrument. All but `table` comes from the ledger, and so is quick."""

    study: StudyFolder
    target: Target
    instrument: Instrument
    question_set: str
    labellings: list[Labelling]
    seals: list[Seal]
    load: Callable[[], pl.DataFrame]

    @cached_property
    def table(self) -> pl.DataFrame:
        """A row a question, with a column for each model. `addressed` says whether the target's event happened."""
        return self.load()

    @property
    def cutoffs(self) -> list[str]:
        return [str(entry.cutoff) for entry in self.labellings]

    @property
    def models(self) -> list[str]:
        return list(dict.fromkeys(str(seal.model) for seal in self.seals))

    @property
    def baseline(self) -> str | None:
        """The simple rule that a forecast has to beat (rule 8), if it was sealed."""
        name = self.target.baseline_for(self.instrument)
        return name if name in self.models else None

    @property
    def metrics(self) -> Sequence[str]:
        return REPORTED if self.target.within_source else (SAME_CUTOFF, SAME_CUTOFF + NEW, *AS_PUBLISHED, "auc_new")

    def headline(self, metric: str) -> str:
        """The name under which this metric leaves out the controls."""
        return metric + NO_CONTROLS if self.target.within_source else metric

    @property
    def gain_metric(self) -> str:
        """The one by which a forecast is held against the baseline."""
        return self.headline("auc_within" if self.target.within_source else SAME_CUTOFF)

    @property
    def graded_metric(self) -> str:
        """The one by which a forecast is held against chance, before controls or repeats are left out."""
        return "auc" if self.target.within_source else SAME_CUTOFF

    def only(self, cutoffs: Sequence[str]) -> Results:
        return replace(
            self,
            labellings=[entry for entry in self.labellings if str(entry.cutoff) in cutoffs],
            seals=[seal for seal in self.seals if str(seal.cutoff) in cutoffs],
            load=lambda: self.table.filter(pl.col("cohort").is_in(list(cutoffs))),
        )

    def among(self, stored: pl.DataFrame) -> pl.DataFrame:
        """Its own rows of a table of results."""
        return stored.filter(instrument=self.instrument, question_set=self.question_set)

    def standing(self, *models: str | None) -> Standing:
        seals = [seal for seal in self.seals if seal.model in models]
        scored = {entry.cutoff for entry in (seals if models else self.labellings)}
        return standing_of(self.study, seals, [entry for entry in self.labellings if entry.cutoff in scored])

    def trained_on(self, *models: str) -> str:
        return " + ".join(sorted({seal.trained_on for seal in self.seals if seal.model in models}))

    def annotate(self, rows: pl.DataFrame, versus: str | None = None) -> pl.DataFrame:
        """Rule 4: a figure never travels without its instrument and standing."""
        standings = {model: str(self.standing(model, versus)) for model in set(rows["model"])}
        return rows.with_columns(
            instrument=pl.lit(self.instrument),
            question_set=pl.lit(self.question_set),
            trained_on=pl.Series(map(self.trained_on, rows["model"]), dtype=pl.String),
            standing=pl.Series(map(standings.get, rows["model"]), dtype=pl.String),
        )

    def skill(self, versus: str | None = None, by: str | None = None) -> pl.DataFrame:
        """Every model's metrics, or its paired differences from `versus`."""
        if by == "cohort" and len(self.cutoffs) > 1:
            # Each cutoff has a standing of its own.
            return pl.concat(self.only([cutoff]).skill(versus, by) for cutoff in self.cutoffs)
        rows = skill_by(self.table, by, versus, self.metrics) if by else skill(self.table, versus, self.metrics)
        return self.annotate(rows, versus)
