"""What `run` and `demo` print at the end."""

from functools import partial

import click
import polars as pl

from qforecast_assets.commands.options import say
from qforecast_assets.commands.printing import print_frame
from qforecast_assets.report.rendering import with_interval
from qforecast_assets.storage import tables
from qforecast_assets.study.cohort import Cohort
from qforecast_assets.study.eligibility import MIN_OF_EACH_OUTCOME
from qforecast_assets.study.folder import Study


def spelt(metric: str, signed: bool = False) -> pl.Expr:
    spell = partial(with_interval, sign="+" * signed)

    chosen = (pl.col("metric") == metric) & (pl.col("versus").is_not_null() == signed)
    return pl.struct("value", "low", "high").map_elements(spell, pl.String).filter(chosen).first()


def print_results(study: Study, style: str = "text") -> None:
    stored = study.store.read_all(tables.METRICS)
    overall = stored.filter(pl.col("cutoff").is_null()).drop("cutoff")
    if style != "text":
        print_frame(overall, style)
        return
    if untrained := sorted({seal.cohort for seal in study.ledger.seals() if seal.model is None and not seal.origin}):
        say(
            f"Sealed without a forecast, as fewer than {MIN_OF_EACH_OUTCOME} questions of one outcome had closed "
            f"by then: {', '.join(map(str, untrained))}."
        )
    if overall.is_empty():
        say("No forecast has labels yet, so there is nothing to score. `qforecast status` says why.")
    for (instrument, question_set), rows in overall.group_by("instrument", "question_set", maintain_order=True):
        scored = stored.filter(instrument=instrument, question_set=question_set)["cutoff"].drop_nulls().unique().sort()
        click.echo(
            f"\n{'Simulated. ' * study.field.simulated}{rows['n'].max()!s} {question_set} questions at "
            f"{', '.join(map(str, scored))}\nLabels: {instrument}. Trained on: "
            f"{', '.join(rows['trained_on'].unique(maintain_order=True))}. Intervals are 95%.\n"
        )
        gains = {f"within-source gain over {name}": spelt("auc_within", True) for name in rows["versus"].drop_nulls()}
        table = rows.group_by("model", maintain_order=True).agg(
            **{"pooled AUC": spelt("auc"), "within-source AUC": spelt("auc_within")},
            **gains,
            Brier=pl.col("value").filter(pl.col("metric") == "brier").first(),
            standing=pl.col("standing").first(),
        )
        print_frame(table)
    uptake = study.store.read_all(tables.UPTAKE).filter(pl.col("source").is_null()).drop("source")
    compared = uptake.filter(pl.col("question_set").n_unique().over("instrument") > 1)
    for title, rows in [
        ("Share of each question set that was addressed", compared),
        ("Agreement between instruments", study.store.read_all(tables.AGREEMENT)),
        ("Registered hypotheses", study.store.read_all(tables.VERDICTS).drop("claim", "instrument")),
    ]:
        if len(rows):
            click.echo(f"\n{title}\n")
            print_frame(rows.select(column for column in rows if column.count()))


def print_forecast(study: Study, count: int = 3) -> None:
    from qforecast_assets.metrics.results import current_seals, sealed_forecast

    cohort = Cohort(study.cutoffs[-1])
    if seals := current_seals(study, cohort)[-1:]:
        model = str(seals[0].model)
        ranked = sealed_forecast(study, cohort, seals).sort(model, descending=True).select(model, "question")
        click.echo(f"\nThe likeliest and least likely of the forecast sealed at {cohort} ({seals[0].standing}):\n")
        print_frame(pl.concat([ranked.head(count), ranked.tail(count)]))
