"""A cohort's problems, themes or questions, each with its forecast and who raised it."""

from dataclasses import dataclass
from datetime import date

import polars as pl

from qforecast_assets.evaluation.metrics.skill import is_control
from qforecast_assets.forecasting.questions.problems.identity import GROWING, NEW
from qforecast_assets.literature.corpus.whole_field import whole_field
from qforecast_assets.reporting.attention.neglect import with_neglect
from qforecast_assets.reporting.attention.paths import with_paths
from qforecast_assets.reporting.attention.subject_papers import with_subject_papers
from qforecast_assets.reporting.attention.support import raised_by
from qforecast_assets.study.cohort import CENSUS, THEMES, Cohort
from qforecast_assets.study.folder import StudyFolder
from qforecast_assets.study.ledger.entries import Seal
from qforecast_assets.study.ledger.instrument import ATTENTION
from qforecast_assets.study.rounds import read_round
from qforecast_assets.study.sealed import read_cohort, read_sealed
from qforecast_assets.study.settings import GROWTH
from qforecast_assets.study.storage import tables
from qforecast_assets.targets.attention.counting import NOW_YEARS
from qforecast_assets.targets.attention.first_look import is_first_look
from qforecast_assets.targets.attention.near40 import NEAR40
from qforecast_assets.targets.attention.own_sets import DETAILS, items_at
from qforecast_assets.targets.attention.pipeline import View
from qforecast_assets.targets.attention.stage import open_pipeline, query_seals

FORECAST = ["question_id", "probability", "ratio", "ratio_low", "ratio_high", "reasons"]
BY_YEAR = ["matches_by_year", "papers_by_year"]
COUNTS = ["question_id", "query", "share_past", "share_now", "matches_past", "matches_now"]
COUNTS += [*BY_YEAR, "withheld", "coverage"]
OF_PROBLEMS = ["question_id", "area", "rank", "groups", "raised", "raised_by_year"]
OF_THEMES = ["question_id", "area", "rank", "trend", "direction", "problems"]
# An emerging theme that is expected to keep less than this of its share goes after the others.
NEARLY_LEVEL = 0.9
# A theme has grown if its share is this multiple of what it was.
GROWN = 1.2


@dataclass(frozen=True)
class Parts:
    questions: pl.DataFrame
    evidence: pl.DataFrame
    # Empty for a set that has none, such as an imported one.
    details: pl.DataFrame
    queries: pl.DataFrame
    forecast: pl.DataFrame


def attention_seals(study: StudyFolder, cohort: Cohort) -> list[Seal]:
    """Those in force: the superseded ones only until it is sealed anew."""
    superseded = [seal for seal in study.ledger.seals(cohort, ATTENTION) if seal.trained_on.maker == NEAR40]
    return query_seals(study, cohort) or superseded


def is_in_force(study: StudyFolder, cohort: Cohort) -> bool:
    return bool(attention_seals(study, cohort)) and not study.ledger.is_withdrawn(cohort)


def why_no_forecast(study: StudyFolder, cohort: Cohort) -> pl.Expr:
    """A withdrawal comes before an item's own reason, since more papers would not bring the forecast back."""
    if attention_seals(study, cohort):
        for entry in study.ledger.withdrawals():
            if entry.matches(cohort, GROWTH, None):
                return pl.lit(f"It was withdrawn on {entry.at:%F}{entry.reason and f' ({entry.reason})'}.")
    unmade = pl.when(pl.col("probability").is_null()).then(
        pl.lit("None is sealed for it. `qforecast status` says why.")
    )
    return pl.coalesce("withheld", unmade)


def sealed_parts(study: StudyFolder, cohort: Cohort, seals: list[Seal]) -> Parts:
    table = DETAILS.get(cohort.question_set, tables.PROBLEM_DETAILS)
    details = study.store.read(table, cohort.key) if study.store.has(table, cohort.key) else table.empty()
    queries = read_sealed(study, tables.QUERIES, cohort) if query_seals(study, cohort) else tables.QUERIES.empty()
    forecast = tables.PREDICTIONS.empty()
    if any(seal.model == GROWTH for seal in seals) and not study.ledger.is_withdrawn(cohort, GROWTH):
        forecast = read_sealed(study, tables.PREDICTIONS, cohort, seals[0].trained_on, GROWTH)
    return Parts(*read_cohort(study, cohort), details, queries, forecast)


def unsealed_parts(study: StudyFolder, cohort: Cohort) -> Parts:
    day, is_first = cohort.cutoff, is_first_look(study, cohort.cutoff)
    view = View(open_pipeline(study, None if is_first else day), day, is_first_look=is_first)
    questions, evidence = items_at(study, view, cohort.question_set)
    made, details = (
        view.forecast(questions, evidence),
        DETAILS[cohort.question_set].conform(questions, **cohort.columns),
    )
    return Parts(questions, evidence, details, made.rows, made.predictions.get(GROWTH, tables.PREDICTIONS.empty()))


def items_of(study: StudyFolder, cohort: Cohort) -> pl.DataFrame:
    """As sealed or, for problems and themes that are not, worked out now. They are in the order of their list."""
    study.require_sealed_settings()
    seals = attention_seals(study, cohort)
    parts = sealed_parts(study, cohort, seals) if seals else unsealed_parts(study, cohort)
    entry = study.ledger.labellings().get((cohort, seals[0].trained_on)) if seals else None
    seen = read_round(study, entry, tables.ATTENTION_COUNTS) if entry else tables.ATTENTION_COUNTS.empty()
    rows = joined(
        parts.questions["question_id", "question", "subfield", "source"],
        parts.forecast[FORECAST],
        parts.queries[COUNTS],
        seen.select("question_id", "closed", "share_after", seen_ratio="ratio"),
        raised_by(parts.questions, parts.evidence, whole_field(study).listed(date.min, cohort.cutoff)),
    )
    rows = with_paths(rows).with_columns(withheld=why_no_forecast(study, cohort))
    if cohort.question_set == THEMES:
        rows = as_themes(rows, parts.details)
    else:
        rows = as_problems(study, rows, parts.details, cohort)
    return rows.with_columns(
        **{name: pl.lit(value) for name, value in cohort.columns.items()},
        sealed=bool(seals),
        superseded=any(seal.trained_on.maker == NEAR40 for seal in seals),
    )


def joined(rows: pl.DataFrame, *parts: pl.DataFrame) -> pl.DataFrame:
    for part in parts:
        rows = rows.join(part, on="question_id", how="left", maintain_order="left")
    return rows


def as_problems(study: StudyFolder, rows: pl.DataFrame, details: pl.DataFrame, cohort: Cohort) -> pl.DataFrame:
    """A census leads with what most groups raise, and any other set with what is likeliest to rise, controls last."""
    rows = joined(rows, details[OF_PROBLEMS].rename({"groups": "sealed_groups"}))
    rows = rows.with_columns(groups=pl.coalesce("sealed_groups", "groups")).drop("sealed_groups")
    is_recent = pl.col("raised").is_in([NEW, GROWING]) & (pl.col("groups") > 1)
    rows = with_neglect(with_subject_papers(study, cohort, rows)).with_columns(recent=is_recent.fill_null(False))
    rows = rows.sort("probability", "question_id", descending=[True, False], nulls_last=True)
    if cohort.question_set != CENSUS:
        return rows.sort(is_control(), maintain_order=True)
    return rows.sort("rank", "groups", descending=[False, True], nulls_last=True, maintain_order=True)


def as_themes(rows: pl.DataFrame, details: pl.DataFrame) -> pl.DataFrame:
    """A theme is emerging if it has grown, and is expected to keep some of the gain or to rise.

    It is fading if it has shrunk and is expected to stay below what it was, or if it is forecast to fade.
    """
    outlook, now, before = pl.col("outlook"), pl.col("share_now"), pl.col("share_before")
    matches, papers = (pl.col(name).list.reverse().list.slice(NOW_YEARS).list.sum() for name in BY_YEAR)
    rows = joined(rows, details[OF_THEMES]).with_columns(share_before=pl.when(papers > 0).then(matches / papers))
    is_going_up = (pl.col("direction") == "emerging") & outlook.ne_missing("fading") | outlook.eq_missing("rising")
    stays_above = (now > GROWN * before).fill_null(True) & (pl.col("share_expected") > before).fill_null(True)
    is_going_down = (pl.col("direction") == "fading") & outlook.ne_missing("rising")
    stays_below = (GROWN * now < before).fill_null(True) & (pl.col("share_expected") < before).fill_null(True)
    is_fading = is_going_down & stays_below | outlook.eq_missing("fading")
    rows = rows.with_columns(emerging=is_going_up & stays_above, fading=is_fading)
    falls_back = pl.col("emerging") & (pl.col("share_expected") < NEARLY_LEVEL * now).fill_null(False)
    return rows.with_columns(falls_back=falls_back).sort(
        "emerging", "falls_back", "rank", descending=[True, False, False]
    )
