"""What `run` and `demo` print at the end."""

from datetime import date
from functools import partial

import click
import polars as pl

from qforecast_assets.cli.options import say
from qforecast_assets.cli.printing import print_frame
from qforecast_assets.evaluation.caveats import describe_texts
from qforecast_assets.forecasting.training.eligibility import MIN_OF_EACH_OUTCOME
from qforecast_assets.reporting.report.rendering import with_interval
from qforecast_assets.study.cohort import Cohort
from qforecast_assets.study.folder import StudyFolder
from qforecast_assets.study.ledger.withdrawing import describe_withdrawals
from qforecast_assets.study.storage import tables


def spelt(metric: str, signed: bool = False) -> pl.Expr:
    spell = partial(with_interval, sign="+" * signed)

    chosen = (pl.col("metric") == metric) & (pl.col("versus").is_not_null() == signed)
    return pl.struct("value", "low", "high", "note").map_elements(spell, pl.String).filter(chosen).first()


def print_skill(rows: pl.DataFrame, cutoffs: list[date], simulated: bool) -> None:
    """One question set under one instrument."""
    everything, real, new = (
        max(rows.filter(metric=name)["n"], default=0) for name in ("auc", "auc_no_controls", "auc_new")
    )
    heading = f"{real} {rows['question_set'][0]} questions at {', '.join(map(str, cutoffs))}"
    if everything > real:
        heading += f", leaving out {everything - real} controls"
    click.echo(f"\nSimulated. {heading}" if simulated else f"\n{heading}")
    trained_on = ", ".join(rows["trained_on"].unique(maintain_order=True))
    click.echo(f"Labels: {rows['instrument'][0]}. Trained on: {trained_on}. Intervals are 95%.")
    notes = (note for standing in rows["standing"] for note in standing.split("; ")[1:])
    for note in dict.fromkeys(notes):
        click.echo(f"  {note}")
    within = "auc_within_no_controls"
    table = rows.group_by("model", maintain_order=True).agg(
        **{"pooled AUC": spelt("auc_no_controls"), "within-source AUC": spelt(within)},
        **{f"within-source gain over {name}": spelt(within, True) for name in rows["versus"].drop_nulls()},
        Brier=pl.col("value").filter(pl.col("metric") == "brier_no_controls").first(),
        standing=pl.col("standing").first().str.split("; ").list.first(),
    )
    click.echo()
    print_frame(table)
    others: dict[str, pl.Expr] = {}
    if new < real:
        click.echo(f"\n{real - new} of the {real} stand word for word in their own training sets, and {new} are new.")
        others |= {"pooled AUC, new only": spelt("auc_new"), "within-source AUC, new only": spelt("auc_within_new")}
    if everything > real:
        others["pooled AUC with controls, as published"] = spelt("auc")
    if others:
        click.echo()
        print_frame(rows.group_by("model", maintain_order=True).agg(**others))


def print_results(study: StudyFolder, style: str = "text") -> None:
    stored = study.store.read_all(tables.METRICS)
    overall = stored.filter(pl.col("cutoff").is_null()).drop("cutoff")
    for line in [*describe_texts(study), *describe_withdrawals(study)]:
        (click.echo if style == "text" else say)(line)
    if style != "text":
        print_frame(overall, style)
        return
    untrained = {seal.cohort for seal in study.ledger.seals() if seal.model is None and not seal.origin}
    if untrained := {cohort for cohort in untrained if not study.ledger.is_withdrawn(cohort)}:
        say(
            f"Sealed without a forecast, as fewer than {MIN_OF_EACH_OUTCOME} questions of one outcome had closed "
            f"by then: {', '.join(map(str, sorted(untrained)))}."
        )
    if overall.is_empty():
        say("No forecast has labels yet, so there is nothing to score. `qforecast status` says why.")
    for (instrument, question_set), rows in overall.group_by("instrument", "question_set", maintain_order=True):
        scored = stored.filter(instrument=instrument, question_set=question_set)["cutoff"].drop_nulls().unique().sort()
        print_skill(rows, scored.to_list(), study.field.simulated)
    uptake = study.store.read_all(tables.UPTAKE).filter(pl.col("source").is_null()).drop("source")
    compared = uptake.filter(pl.col("question_set").n_unique().over("instrument") > 1)
    for title, rows in [
        ("Share of each question set that was addressed, without controls", compared),
        ("Agreement between instruments", study.store.read_all(tables.AGREEMENT)),
        ("Registered hypotheses", study.store.read_all(tables.VERDICTS).drop("claim", "instrument")),
    ]:
        if len(rows):
            click.echo(f"\n{title}\n")
            print_frame(rows.select(column for column in rows if column.count()))


def print_forecast(study: StudyFolder, count: int = 3) -> None:
    from qforecast_assets.evaluation.metrics.results import current_seals, sealed_forecast

    cohort = Cohort(study.cutoffs[-1])
    if seals := current_seals(study, cohort)[-1:]:
        model = str(seals[0].model)
        ranked = sealed_forecast(study, cohort, seals).sort(model, descending=True).select(model, "question")
        click.echo(f"\nThe likeliest and least likely of the forecast sealed at {cohort} ({seals[0].standing}):\n")
        print_frame(pl.concat([ranked.head(count), ranked.tail(count)]))
