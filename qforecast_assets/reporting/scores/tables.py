"""The tables of a file of scores. As in the published study, a bare metric counts the controls."""

from dataclasses import dataclass

import polars as pl

from qforecast_assets.evaluation.hypotheses.hypothesis import read_hypotheses
from qforecast_assets.evaluation.hypotheses.verdicts import file_verdicts, named_cohorts
from qforecast_assets.evaluation.metrics.skill import AS_PUBLISHED, NO_CONTROLS, is_control, skill
from qforecast_assets.reporting.intervals import with_interval

HEADINGS = dict(zip(AS_PUBLISHED, ["Pooled AUC", "Within-source AUC", "Brier score"], strict=True))


@dataclass(frozen=True)
class Table:
    name: str
    title: str
    caption: str
    rows: pl.DataFrame


def skill_table(scores: pl.DataFrame, suffix: str = "") -> pl.DataFrame:
    found = skill(scores, metrics=[name + suffix for name in AS_PUBLISHED])
    heading = pl.col("metric").str.strip_suffix(suffix).replace(HEADINGS)
    cells = found.select(
        heading, Model="model", Questions="n", cell=pl.Series(list(map(with_interval, found.to_dicts())))
    )
    return cells.pivot("metric", index=["Model", "Questions"], values="cell")


def cutoff_table(scores: pl.DataFrame, by_cohort: pl.DataFrame) -> pl.DataFrame:
    value = pl.col("value").map_elements("{:.3f}".format, pl.String).fill_null("undefined")
    cells = by_cohort.group_by("cohort", "model", maintain_order=True).agg(value.str.join(" / "))
    # Headings have capitals, which no model's name in a file of scores has.
    sizes = scores.group_by(Cutoff="cohort").agg(Questions=pl.len(), Addressed=pl.col("addressed").mean())
    models = cells.rename({"cohort": "Cutoff"}).pivot("model", index="Cutoff", values="value")
    return sizes.join(models, on="Cutoff", how="left").sort("Cutoff")


def published_tests(scores: pl.DataFrame) -> list[Table]:
    """Only for a file that has their cohorts, and their models for at least one."""
    known = scores["cohort"].unique().sort().to_list()
    tests = [test for test in read_hypotheses("published") if named_cohorts(test, known)]
    verdicts = file_verdicts(tests, scores)
    if not verdicts["value"].count():
        return []
    rows = verdicts.select(
        Test="hypothesis",
        Claim="claim",
        Estimate=pl.Series([with_interval(row) if row["n"] else row["note"] for row in verdicts.to_dicts()]),
        Verdict="verdict",
    )
    cohorts = [name for name in known if any(named_cohorts(test, [name]) for test in tests)]
    on, tested = " and ".join(cohorts), scores.filter(pl.col("cohort").is_in(cohorts))
    caption = "A comparison is a paired difference. A test holds if its whole interval clears the bar."
    return [
        Table("tests", f"The published study's tests, on {on}", caption, rows),
        Table("skill-tested", f"Skill on {on}", "The cohorts of those tests.", skill_table(tested)),
    ]


def score_tables(scores: pl.DataFrame, by_cohort: pl.DataFrame) -> list[Table]:
    caption = "Pooled / within-source AUC, beside the share of the questions that were addressed."
    tables = [
        Table("auc-by-cutoff", "AUC by cutoff", caption, cutoff_table(scores, by_cohort)),
        Table("skill", "Skill on all cutoffs", "For the Brier score, lower is better.", skill_table(scores)),
        *published_tests(scores),
    ]
    if 0 < len(scores.filter(is_control())) < len(scores):
        caption = "Controls are weak on purpose, and so easy to rank. Every figure above counts them, as published."
        tables.append(Table("skill-no-controls", "Skill without controls", caption, skill_table(scores, NO_CONTROLS)))
    return tables
