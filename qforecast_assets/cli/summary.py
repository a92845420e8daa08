"""What `run` and `demo` print at the end."""

from collections.abc import Mapping, Sequence
from datetime import date
from functools import partial
from typing import Any

import click
import polars as pl

from qforecast_assets.api import Study
from qforecast_assets.cli.options import say
from qforecast_assets.cli.printing import print_frame, print_rows, wrapped
from qforecast_assets.cli.question_lists import question_lines
from qforecast_assets.evaluation.metrics.skill import models_in
from qforecast_assets.reporting.attention.summary import attention_sentences
from qforecast_assets.reporting.intervals import with_interval
from qforecast_assets.study.ledger.instrument import ATTENTION
from qforecast_assets.targets.uptake.models import headline_model


def spelt(metric: str, signed: bool = False) -> pl.Expr:
    spell = partial(with_interval, sign="+" if signed else "")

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


def print_attention(metrics: pl.DataFrame, simulated: bool) -> None:
    """The first question set in words, and then every set's figures."""
    lead = metrics.filter(question_set=metrics["question_set"][0])
    cutoffs = ", ".join(map(str, lead["cutoff"].drop_nulls().unique().sort()))
    heading = f"Which questions did the field turn towards? {max(lead['n']):,} {lead['question_set'][0]} questions"
    notes = dict.fromkeys(f"  {note}" for standing in metrics["standing"] for note in standing.split("; ")[1:])
    lines = [f"{'Simulated. ' * simulated}{heading} at {cutoffs}.", "", " ".join(attention_sentences(lead)), ""]
    click.echo(wrapped(["", *lines, f"Counted by {lead['instrument'][0]}. Intervals are 95%.", *notes, ""]))
    table = (
        metrics.filter(pl.col("cutoff").is_null())
        .group_by("question_set", "model", maintain_order=True)
        .agg(
            **{"AUC for rising": spelt("auc"), "gain over persistence": spelt("auc", signed=True)},
            questions=pl.col("n").max(),
            standing=pl.col("standing").first().str.split("; ").list.first(),
        )
    )
    print_frame(table)


def print_outlook(questions: pl.DataFrame, count: int = 3) -> None:
    """The two ends of the latest sealed census."""
    if len(ranked := questions.drop_nulls("probability")):
        ends = ranked.filter((pl.int_range(pl.len()) < count) | (pl.int_range(pl.len()) >= pl.len() - count))
        heading = (
            f"Of {len(questions):,} open questions at {questions['cutoff'][0]}, the likeliest and least likely to rise:"
        )
        lines = [line for row in ends.to_dicts() for line in question_lines(row, with_reasons=False)]
        click.echo(wrapped(["", heading, "", *lines, "", "`qforecast questions [TOPIC]` lists the others."]))


def print_findings(study: Study, style: str = "text") -> None:
    findings = study.findings()
    overall = findings.metrics.filter(pl.col("cutoff").is_null()).drop("cutoff")
    if style != "text":
        for note in findings.notes:
            say(note)
        print_frame(overall, style)
        return
    counted = pl.col("instrument").str.starts_with(f"{ATTENTION}/")
    if len(attention := findings.metrics.filter(counted)):
        print_attention(attention, findings.simulated)
    if findings.has_census:
        print_outlook(study.questions())
    if findings.notes:
        click.echo("\n".join(["", *findings.notes]))
    if overall.is_empty():
        say("No forecast has labels yet, so there is nothing to score. `qforecast status` says why.")
    for (instrument, question_set), rows in overall.filter(~counted).group_by(
        "instrument", "question_set", maintain_order=True
    ):
        scored = findings.metrics.filter(instrument=instrument, question_set=question_set)["cutoff"]
        print_skill(rows, scored.drop_nulls().unique().sort().to_list(), findings.simulated)
    uptake = findings.uptake.filter(pl.col("source").is_null()).drop("source", "standing")
    compared = uptake.filter(pl.col("question_set").n_unique().over("instrument") > 1)
    for title, rows in [
        ("Share of each question set that was addressed, without controls", compared),
        ("Agreement between instruments", findings.agreement),
        ("Registered hypotheses", findings.verdicts.drop("claim", "instrument")),
    ]:
        if len(rows):
            click.echo(f"\n{title}\n")
            print_frame(rows.select(column for column in rows if column.count()))


def print_forecast(forecast: pl.DataFrame, count: int = 3) -> None:
    model = headline_model(models_in(forecast))
    click.echo(f"\nThe likeliest and least likely of the forecast sealed at {forecast['cohort'][0]}:\n")
    print_frame(pl.concat([forecast.head(count), forecast.tail(count)]).select(model, "question"))


def print_comparison(rows: pl.DataFrame, settings: Sequence[Mapping[str, Any]]) -> None:
    """A column for each study: what it scored and how it was set up, and then its figures."""
    studies = rows.group_by("study", maintain_order=True).agg(
        pl.col("instrument", "question_set", "cutoffs", "trained_on").first(), questions=pl.col("n").max()
    )
    names = studies["study"].to_list()
    facts = {column.name: column.to_list() for column in studies.drop("study")}
    for name in sorted(settings[0].keys() - {*facts, "services", "schedules", "cluster", "llm", "models"}):
        if any(other[name] != settings[0][name] for other in settings):
            facts[name] = [other[name] for other in settings]
    print_rows(["", *names], [{"": fact} | dict(zip(names, values, strict=True)) for fact, values in facts.items()])
    if any(len(set(facts[name])) > 1 for name in ("instrument", "cutoffs", "questions")):
        click.echo("\nThese studies did not score the same questions and labels, so their figures are not paired.")
    figures = {
        "Pooled AUC": spelt("auc_no_controls"),
        "Within-source AUC": spelt("auc_within_no_controls"),
        "Within-source gain over the baseline": spelt("auc_within_no_controls", signed=True),
    }
    for title, figure in figures.items():
        click.echo(f"\n{title}, without controls\n")
        cells = rows.group_by("study", "model", maintain_order=True).agg(figure=figure).drop_nulls()
        print_frame(cells.rename({"model": ""}).pivot("study", index="", values="figure"))
