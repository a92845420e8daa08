"""The tables of a file of scores. As in the published study, a bare metric counts the controls."""

import polars as pl

from qforecast_assets.evaluation.hypotheses.hypothesis import read_hypotheses
from qforecast_assets.evaluation.hypotheses.verdicts import file_verdicts, named_cohorts
from qforecast_assets.evaluation.metrics.skill import NO_CONTROLS, is_control, skill
from qforecast_assets.reporting.intervals import with_interval
from qforecast_assets.reporting.tables import HEADINGS, Table, by_model


def skill_table(scores: pl.DataFrame, suffix: str = "") -> pl.DataFrame:
    headings = {name + suffix: heading for name, heading in HEADINGS.items()}
    return by_model(skill(scores, metrics=list(headings)), headings)


def cutoff_table(scores: pl.DataFrame, by_cohort: pl.DataFrame) -> pl.DataFrame:
    value = pl.col("value").map_elements("{:.3f}".format, pl.String).fill_null("undefined")
    cells = by_cohort.group_by("cohort", "model", maintain_order=True).agg(value.str.join(" / "))
    # Headings have capitals, which no model's name in a file of scores has.
    sizes = scores.group_by(Cutoff="cohort").agg(Questions=pl.len(), Addressed=pl.col("addressed").mean())
    models = cells.rename({"cohort": "Cutoff"}).pivot("model", index="Cutoff", values="value")
    return sizes.join(models, on="Cutoff", how="left").sort("Cutoff")


def published_tests(scores: pl.DataFrame) -> dict[str, Table]:
    """Only for a file that has their cohorts, and their models for at least one."""
    known = scores["cohort"].unique().sort().to_list()
    tests = [test for test in read_hypotheses("published") if named_cohorts(test, known)]
    verdicts = file_verdicts(tests, scores)
    if not verdicts["value"].count():
        return {}
    rows = verdicts.select(
        Test="hypothesis",
        Claim="claim",
        Estimate=pl.Series([with_interval(row) if row["n"] else row["note"] for row in verdicts.to_dicts()]),
        Verdict="verdict",
    )
    cohorts = [name for name in known if any(named_cohorts(test, [name]) for test in tests)]
    on, tested = " and ".join(cohorts), scores.filter(pl.col("cohort").is_in(cohorts))
    caption = "A comparison is a paired difference. A test holds if its whole interval clears the bar."
    return {
        "tests": Table(f"The published study's tests, on {on}", caption, rows),
        "skill-tested": Table(f"Skill on {on}", "The cohorts of those tests.", skill_table(tested)),
    }


def score_tables(scores: pl.DataFrame, by_cohort: pl.DataFrame) -> dict[str, Table]:
    caption = "Pooled / within-source AUC, beside the share of the questions that were addressed."
    tables = {
        "auc-by-cutoff": Table("AUC by cutoff", caption, cutoff_table(scores, by_cohort)),
        "skill": Table("Skill on all cutoffs", "For the Brier score, lower is better.", skill_table(scores)),
        **published_tests(scores),
    }
    if 0 < len(scores.filter(is_control())) < len(scores):
        caption = "Controls are weak on purpose, and so easy to rank. Every figure above counts them, as published."
        tables["skill-no-controls"] = Table("Skill without controls", caption, skill_table(scores, NO_CONTROLS))
    return tables
