"""What `evaluate` and `compare` print: tables for a reader, or plain rows for a program."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import polars as pl

from qforecast_assets.api import Study
from qforecast_assets.cli.printing import FOR_PROGRAMS, print_frame, print_tables, print_verdicts, shown
from qforecast_assets.evaluation.comparison import side_by_side
from qforecast_assets.evaluation.metrics.evaluation import comparable, select_results
from qforecast_assets.evaluation.metrics.uptake import uptake_table
from qforecast_assets.evaluation.verdict.stage import study_verdicts
from qforecast_assets.reporting.tables import (
    Table,
    comparison_tables,
    rate_tables,
    skill_tables,
    study_tables,
    with_gains,
)
from qforecast_assets.study.folder import StudyFolder

# They do not bear on a result, or the tables show them.
UNCOMPARED = {"cutoffs", "keep_up", "services", "schedules", "cluster", "llm", "models"}


def for_style(tables: list[Table], style: str) -> list[Table]:
    """A paper prints the headline figures alone."""
    return tables if style == "text" else tables[:1]


def print_file_skill(rows: pl.DataFrame, name: str, versus: str | None, style: str) -> None:
    print_tables(for_style(skill_tables(rows, versus, f"Skill in {name}"), style), style)


def print_skill(study: Study, chosen: Mapping[str, Any], by: str | None, versus: str | None, style: str) -> None:
    folder = StudyFolder(study.path)
    found = comparable(select_results(folder, **chosen), versus)
    if style in FOR_PROGRAMS:
        print_frame(pl.concat(results.skill(versus, by) for results in found), style)
    else:
        for results in found:
            rows = results.skill(versus, by)
            if style == "text" and results.baseline and not (versus or by):
                # Rule 8. A table for a paper keeps the published study's columns.
                rows = with_gains(results, rows, results.skill(results.baseline))
            print_tables(for_style(study_tables(results, rows, versus), style), style)
    scored = {(results.target.name, model) for results in found for model in results.models}
    print_verdicts((verdict for verdict in study_verdicts(folder) if (verdict.outcome, verdict.model) in scored), style)


def print_rates(study: Study, chosen: Mapping[str, Any], versus: str | None, style: str) -> None:
    found = select_results(StudyFolder(study.path), **chosen, with_unforecast=True)
    if style in FOR_PROGRAMS:
        print_frame(uptake_table(found, versus), style)
    else:
        print_tables(rate_tables(found, uptake_table(found, versus)), style)


def print_comparison(paths: Sequence[Path], outcome: str | None, style: str) -> None:
    outcomes = side_by_side([StudyFolder(path) for path in paths], outcome)
    settings = {name: Study(results.study.root).settings for studies in outcomes for name, results in studies.items()}
    first = next(iter(settings.values()))
    differing = [
        key for key in sorted(first.keys() - UNCOMPARED) if any(s[key] != first[key] for s in settings.values())
    ]
    rows = [{"": key} | {name: shown(own[key]) for name, own in settings.items()} for key in differing]
    print_tables([Table("The settings that differ", "", pl.DataFrame(rows))] if rows else [], style)
    for studies in outcomes:
        print_tables(comparison_tables(studies), style)
