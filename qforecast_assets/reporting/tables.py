"""Results as a paper prints them: a row a model, values with their intervals, and headings in words."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import polars as pl

from qforecast_assets.evaluation.comparison import SideBySide, headline_rows
from qforecast_assets.evaluation.metrics.results import Results
from qforecast_assets.evaluation.metrics.skill import AS_PUBLISHED, NEW, NO_CONTROLS, SAME_CUTOFF
from qforecast_assets.evaluation.standing import is_superseded
from qforecast_assets.reporting.intervals import with_interval
from qforecast_assets.study.cohort import CENSUS, GENERATED, THEMES

HEADINGS = dict(zip(AS_PUBLISHED, ["Pooled AUC", "Within-source AUC", "Brier score"], strict=True))
DIFFERENCES = dict(zip(AS_PUBLISHED, ["Pooled AUC gain", "Within-source gain", "Brier difference"], strict=True))
SPLITS = {"cohort": "Cutoff", "source": "Source", "subfield": "Subfield"}
INTERVALS = "95% intervals are in brackets."
# Stands among the metrics for a model's gain over the baseline.
GAIN = "gain"


@dataclass(frozen=True)
class Table:
    title: str
    # Only a terminal keeps its line breaks.
    caption: str
    rows: pl.DataFrame


def by_model(rows: pl.DataFrame, headings: Mapping[str, str], signed: bool = False) -> pl.DataFrame:
    """A column for each metric that `headings` names. The first of them gives the number of questions."""
    splits, found = [name for name in SPLITS if name in rows.columns], dict[tuple[str, ...], dict[str, object]]()
    for row in rows.filter(pl.col("metric").is_in(list(headings))).to_dicts():
        about = {SPLITS[name]: row[name] or "none" for name in splits} | {"Model": row["model"]}
        cells = found.setdefault(tuple(about.values()), about | {"Questions": row["n"]})
        cells[headings[row["metric"]]] = with_interval(row, "+" if signed or row["metric"] == GAIN else "")
    table = pl.DataFrame(list(found.values()), infer_schema_length=None)
    figures = [heading for heading in headings.values() if heading in table.columns]
    return table.select(pl.exclude(figures), *figures)


def counts_of(rows: pl.DataFrame, suffix: str) -> tuple[int, int, int]:
    """All the questions, those that are not controls, and the new ones among these, for the model that has most."""
    each = rows.group_by("model", "metric").agg(pl.col("n").sum())
    everything, real, new = (max(each.filter(metric=f"auc{end}")["n"], default=0) for end in ("", suffix, NEW))
    return everything, real, new


def headings_of(within_source: bool, signed: bool = False) -> dict[str, str]:
    """By metric. Where sources tell little, an AUC within each would only give weight to the smallest."""
    if within_source:
        return DIFFERENCES if signed else HEADINGS
    return {SAME_CUTOFF: "AUC gain" if signed else "AUC", "brier": (DIFFERENCES if signed else HEADINGS)["brier"]}


def skill_tables(
    rows: pl.DataFrame, versus: str | None, title: str, caption: str = "", within_source: bool = True
) -> list[Table]:
    """The headline figures, without controls. Then, if they differ, those on the new questions and on all."""
    suffix, names = NO_CONTROLS if within_source else "", headings_of(within_source, bool(versus))
    everything, real, new = counts_of(rows, suffix)
    caption = f"{INTERVALS} {caption}".strip()
    if versus:
        caption = f"Each figure is the paired difference from {versus}. {caption}"
    if rows.is_empty():
        return [Table(title, "There is nothing to score.", pl.DataFrame({"Model": []}))]
    if not real:
        return [Table(title, f"All are controls. {caption}", by_model(rows, names, bool(versus)))]
    others, about = dict[str, str](), []
    if 0 < new < real:
        others |= {name + NEW: f"{heading}, new only" for name, heading in names.items() if name != "brier"}
        about.append(f"“New only” is on the {new:,} questions that are not in their own training sets.")
    if everything > real:
        caption = f"{everything - real:,} controls are left out. {caption}"
        others |= {name: f"{names[name]}, with controls" for name in (["auc"] if others else names)}
        about.append("The published study pools its questions with the controls.")
    main = {name + suffix: heading for name, heading in names.items()} | {GAIN: "Gain"}
    found = [Table(title, caption, by_model(rows, main, bool(versus)))]
    if others:
        cells = by_model(rows, others, bool(versus)).drop("Questions")
        found.append(Table("The same on other questions", " ".join(about), cells))
    return found


def title_of(results: Results) -> str:
    simulated = "Simulated. " if results.study.field.simulated else ""
    superseded = "Superseded. " if is_superseded(results.instrument) else ""
    return (
        f"{simulated}{superseded}Which questions will {results.target.event}? Skill on the set {results.question_set}"
    )


def study_tables(results: Results, rows: pl.DataFrame, versus: str | None = None) -> list[Table]:
    """From what `results.skill` gives. Rule 4: the caption names the instrument and the standing."""
    if rows.is_empty():
        return []
    _, real, new = counts_of(rows, results.headline(""))
    repeats = f"{real - new:,} of the {real:,} questions stand word for word in their own training sets." * (new < real)
    labels = f"Instrument {results.instrument}; trained on {results.trained_on(*results.models)}"
    standing = ";\n".join(results.standing(*results.models).parts)
    caption = f"{repeats}\n{labels}; standing {standing}."
    if GAIN in rows["metric"] and results.target.within_source:
        caption = f"The gain is in the within-source AUC. {caption}"
    if len(results.cutoffs) > 1 and not results.target.within_source:
        caption = f"The AUC compares questions of the same cutoff. {caption}"
    main, *others = skill_tables(rows, versus, title_of(results), caption, results.target.within_source)
    scored = [results.only([row["Cutoff"]]) if "Cutoff" in row else results for row in main.rows.to_dicts()]
    standings = [part.standing(model, versus).sealed for part, model in zip(scored, main.rows["Model"], strict=True)]
    cells = main.rows.with_columns(Standing=pl.Series(standings))
    cells = cells.rename({"Gain": f"Gain over {results.baseline}"}, strict=False)
    # What is the same in every row is said once.
    count = f"{cells['Questions'][0]:,} questions" if cells["Questions"].n_unique() == 1 else "its questions"
    title = f"{main.title}: {count} at {', '.join(results.cutoffs)}"
    cells = cells.drop(name for name in ("Questions", "Standing") if cells[name].n_unique() == 1)
    return [Table(title, main.caption, cells), *others]


def stored_tables(results: Results, metrics: pl.DataFrame) -> list[Table]:
    """From the table `metrics`, which also has each model's gain over the baseline."""
    overall = results.among(metrics).filter(pl.col("cutoff").is_null())
    own = overall.filter(pl.col("versus").is_null())
    return study_tables(results, with_gains(results, own, overall.drop_nulls("versus")))


def with_gains(results: Results, rows: pl.DataFrame, differences: pl.DataFrame) -> pl.DataFrame:
    """`differences` are those from the baseline."""
    gains = differences.filter(metric=results.gain_metric).with_columns(metric=pl.lit(GAIN))
    return pl.concat([rows, gains], how="diagonal_relaxed")


def compared_sets(rates: pl.DataFrame) -> pl.DataFrame:
    """The rows of whole sets, under the instruments that have labelled a set beside the study's own."""
    sets, own = pl.col("question_set"), [CENSUS, GENERATED]
    # Themes are no questions, so no set competes with them.
    rates = rates.filter(sets != THEMES)
    compared = (sets.n_unique() > 1) & ~sets.is_in(own).all()
    return rates.filter(pl.col("source").is_null(), compared.over("instrument"))


def rate_tables(found: Sequence[Results], rates: pl.DataFrame) -> list[Table]:
    """From rows of the table `uptake`. One for each instrument."""
    tables = []
    for instrument, results in {results.instrument: results for results in found}.items():
        rows = rates.filter(instrument=instrument).to_dicts()
        cells = pl.DataFrame([rate_cells(row) for row in rows])
        standings = dict.fromkeys(f" {row['question_set']}: {row['standing']}." for row in rows if row["standing"])
        caption = (
            "“Beyond its past” is the share less what persistence forecast, on the questions that it forecast. "
            "A whole set leaves out its controls, and a difference is at the cutoffs that both sets have. "
            f"{INTERVALS} Instrument {instrument}.{''.join(standings)}"
        )
        title = f"Share of each question set that {results.target.past_event}"
        if rows:
            shown = cells if any(row["source"] for row in rows) else cells.drop("Source")
            tables.append(Table("Simulated. " * results.study.field.simulated + title, caption, shown))
    return tables


def rate_cells(row: Mapping[str, Any]) -> dict[str, object]:
    beyond = {"value": row["beyond_past"], "low": row["beyond_low"], "high": row["beyond_high"]}
    return {
        "Question set": row["question_set"] + (f" less {row['versus']}" if row["versus"] else ""),
        "Source": row["source"] or "all",
        "Questions": row["n"],
        "Share": with_interval(row, "+" if row["versus"] else ""),
        "Beyond its past": f"{with_interval(beyond, '+')}, on {row['beyond_n']:,}" if row["beyond_n"] else "",
    }


def comparison_tables(studies: SideBySide) -> list[Table]:
    """For one outcome, with a column for each study: what it scored, and then each of its headline figures."""
    first, names, rows = next(iter(studies.values())), list(studies), headline_rows(studies)
    facts: dict[str, list[str]] = {
        "Instrument": [results.instrument for results in studies.values()],
        "Question set": [results.question_set for results in studies.values()],
        "Cutoffs": [", ".join(results.cutoffs) for results in studies.values()],
        "Questions": [str(max(rows.filter(study=name)["n"], default=0)) for name in names],
    }
    paired = all(len(set(values)) == 1 for values in facts.values())
    facts["Trained on"] = [results.trained_on(*results.models) for results in studies.values()]
    facts["Baseline"] = [results.baseline or "none" for results in studies.values()]
    facts["Standing"] = [str(results.standing(*results.models)) for results in studies.values()]
    caption = (
        "" if paired else "These studies did not score the same questions and labels, so their figures are not paired."
    )
    about = pl.DataFrame([{"": fact} | dict(zip(names, values, strict=True)) for fact, values in facts.items()])
    simulated = "Simulated. " * any(results.study.field.simulated for results in studies.values())
    tables = [Table(f"{simulated}Which questions will {first.target.event}?", caption, about)]
    own, gains = rows.filter(pl.col("versus").is_null()), rows.drop_nulls("versus")
    headings = headings_of(first.target.within_source)
    figures = {heading: own.filter(metric=first.headline(name)) for name, heading in headings.items()}
    figures[f"{'Within-source gain' if first.target.within_source else 'Gain'} over the baseline"] = gains
    for title, part in figures.items():
        cells = [with_interval(row, "+" if row["versus"] else "") for row in part.to_dicts()]
        if cells:
            wide = part.select("study", cell=pl.Series(cells), **{"": "model"}).pivot("study", index="", values="cell")
            tables.append(Table(f"{title} for {first.target.name}, without controls", "", wide))
    return tables
