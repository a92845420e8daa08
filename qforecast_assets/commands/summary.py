"""What `run` and `demo` print at the end."""

import click
import polars as pl

from qforecast_assets.commands.options import say
from qforecast_assets.commands.printing import print_frame
from qforecast_assets.storage import tables
from qforecast_assets.study.cohort import Cohort
from qforecast_assets.study.folder import Study


def with_interval(metric: str, signed: bool = False) -> pl.Expr:
    def spell(row: dict[str, float | None]) -> str:
        if row["value"] is None:
            return "undefined"
        return f"{row['value']:{'+' if signed else ''}.3f} [{row['low']:.3f}, {row['high']:.3f}]"

    chosen = (pl.col("metric") == metric) & (pl.col("versus").is_not_null() == signed)
    return pl.struct("value", "low", "high").map_elements(spell, pl.String).filter(chosen).first()


def print_results(study: Study, style: str = "text") -> None:
    stored = study.store.read_parts(tables.METRICS, study.store.parts(tables.METRICS))
    overall = stored.filter(pl.col("cutoff").is_null()).drop("cutoff")
    if style != "text":
        print_frame(overall, style)
        return
    if overall.is_empty():
        say("No forecast has labels yet, so there is nothing to score. `qforecast status` says why.")
    for (instrument, question_set), rows in overall.group_by(
        "instrument", "question_set", maintain_order=True
    ):
        scored = (
            stored.filter(instrument=instrument, question_set=question_set)["cutoff"]
            .drop_nulls()
            .unique()
            .sort()
        )
        click.echo(
            f"\n{'Simulated. ' * study.field.simulated}{rows['n'].max()!s} {question_set} questions at "
            f"{', '.join(map(str, scored))}\nLabels: {instrument}. Trained on: "
            f"{', '.join(rows['trained_on'].unique(maintain_order=True))}. Intervals are 95%.\n"
        )
        gains = {
            f"within, gain over {name}": with_interval("auc_within", True)
            for name in rows["versus"].drop_nulls()
        }
        table = rows.group_by("model", maintain_order=True).agg(
            **{"pooled AUC": with_interval("auc"), "within-source AUC": with_interval("auc_within")},
            **gains,
            Brier=pl.col("value").filter(pl.col("metric") == "brier").first(),
            standing=pl.col("standing").first(),
        )
        print_frame(table)
    agreement = study.store.read_parts(tables.AGREEMENT, study.store.parts(tables.AGREEMENT))
    if len(agreement):
        click.echo("\nAgreement between instruments\n")
        print_frame(agreement)


def print_forecast(study: Study, count: int = 3) -> None:
    from qforecast_assets.metrics.results import current_seals, sealed_forecast

    cohort = Cohort(study.cutoffs[-1])
    if seals := current_seals(study, cohort)[-1:]:
        model = str(seals[0].model)
        ranked = sealed_forecast(study, cohort, seals).sort(model, descending=True).select(model, "question")
        click.echo(
            f"\nThe likeliest and least likely of the forecast sealed at {cohort} ({seals[0].standing}):\n"
        )
        print_frame(pl.concat([ranked.head(count), ranked.tail(count)]))
