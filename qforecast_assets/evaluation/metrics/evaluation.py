"""What `evaluate` reports, for a chosen part of a study or a file."""

from collections.abc import Sequence

import polars as pl

from qforecast_assets.common.errors import QforecastError
from qforecast_assets.evaluation.metrics.results import Results
from qforecast_assets.evaluation.metrics.skill import names_cohort, skill, skill_by
from qforecast_assets.study.instruments import find_instrument


def require_cohorts(wanted: Sequence[str], matched: set[str], known: Sequence[str]) -> None:
    if unknown := [name for name in wanted if name not in matched]:
        raise QforecastError(f"No scored cohort is called {unknown[0]!r}. There are: {', '.join(known)}.")


def evaluate_table(table: pl.DataFrame, cohorts: Sequence[str], by: str | None, versus: str | None) -> pl.DataFrame:
    known = table["cohort"].unique().sort().to_list()
    pairs = [(wanted, name) for wanted in cohorts for name in known if names_cohort(wanted, name)]
    require_cohorts(cohorts, {wanted for wanted, _ in pairs}, known)
    if cohorts:
        table = table.filter(pl.col("cohort").is_in([name for _, name in pairs]))
    if by and by not in ("source", "cohort"):
        raise QforecastError(f"A file of scores cannot be split by {by}. Use source or cohort.")
    return skill_by(table, by, versus) if by else skill(table, versus)


def select_results(found: list[Results], cohorts: Sequence[str], instrument: str | None) -> list[Results]:
    if instrument:
        instrument = find_instrument(instrument, sorted({results.instrument for results in found}))
        found = [results for results in found if results.instrument == instrument]
    if not cohorts:
        return found
    chosen, matched = [], set()
    for results in found:
        pairs = [
            (wanted, str(entry.cutoff))
            for wanted in cohorts
            for entry in results.labellings
            if wanted in (entry.question_set, "/".join(entry.cohort.key)) or names_cohort(wanted, str(entry.cutoff))
        ]
        matched |= {wanted for wanted, _ in pairs}
        chosen += [results.only([cutoff for _, cutoff in pairs])] if pairs else []
    require_cohorts(cohorts, matched, sorted({str(entry.cohort) for r in found for entry in r.labellings}))
    return chosen


def evaluate_results(found: list[Results], by: str | None, versus: str | None) -> pl.DataFrame:
    found = [results for results in found if versus in results.table.columns] or found
    if by == "cohort":
        found = [results.only([str(entry.cutoff)]) for results in found for entry in results.labellings]
    return pl.concat(
        r.annotate(skill_by(r.table, by, versus, r.metrics) if by else skill(r.table, versus, r.metrics), versus)
        for r in found
    )
