"""`questions`, `themes` and `map`: choosing a cohort, and the views of its list."""

import polars as pl

from qforecast_assets.common.dates import parse_cutoff
from qforecast_assets.common.errors import QforecastError
from qforecast_assets.reporting.attention.items import attention_seals, items_of
from qforecast_assets.reporting.attention.people import with_people
from qforecast_assets.reporting.attention.topics import about_topic, in_area, subfield_named
from qforecast_assets.study.cohort import CENSUS, THEMES, Cohort
from qforecast_assets.study.folder import StudyFolder
from qforecast_assets.study.ledger.instrument import ATTENTION
from qforecast_assets.study.rules import require_forecastable

OUTLOOKS = ("rising", "unclear", "fading")
# A theme is raised by nobody, and has no subfield.
NOT_OF_THEMES = ["subfield", "source", "papers", "groups", "since", "evidence"]


def view_of(rows: pl.DataFrame, view: str | None) -> pl.DataFrame:
    """In the list's order, but the most neglected problems and the themes that have shrunk most come first."""
    are_themes = "emerging" in rows.columns
    views = ("emerging", *OUTLOOKS) if are_themes else (*OUTLOOKS, "neglected")
    if view is None:
        return rows
    if view not in views:
        raise QforecastError(f"There is no outlook {view!r}. Choose from {', '.join(views)}.")
    if view == "neglected":
        return rows.filter("neglected").sort("neglect", descending=True, maintain_order=True)
    if view == "fading" and are_themes:
        return rows.filter(outlook=view).sort("rank", descending=True)
    return rows.filter("emerging") if view == "emerging" else rows.filter(outlook=view)


def list_questions(
    study: StudyFolder,
    cohort: Cohort,
    topic: str | None = None,
    subfield: str | None = None,
    area: str | None = None,
    outlook: str | None = None,
) -> pl.DataFrame:
    wanted = subfield and subfield_named(study.field, subfield)
    if subfield and not wanted:
        raise QforecastError(f"There is no subfield {subfield!r}. Choose from {', '.join(study.field.subfields)}.")
    rows = with_people(study, cohort, items_of(study, cohort))
    rows = view_of(in_area(rows, area) if area else rows, outlook)
    if wanted:
        rows = rows.filter(subfield=wanted)
    return about_topic(rows, topic, study) if topic else rows


def list_themes(
    study: StudyFolder, cohort: Cohort, topic: str | None, area: str | None, outlook: str | None
) -> pl.DataFrame:
    """Each with its problems' ids and words."""
    themes = list_questions(study, cohort, topic, None, area, outlook).drop(NOT_OF_THEMES)
    problems = items_of(study, Cohort(cohort.cutoff, CENSUS))["question_id", "question", "groups"]
    links = themes.select(theme="question_id", question_id="problems").explode("question_id")
    listed = (
        links.join(problems, on="question_id", maintain_order="left")
        .group_by("theme")
        .agg(problems=pl.struct(problems.columns))
    )
    themes = themes.drop("problems").join(
        listed, left_on="question_id", right_on="theme", how="left", maintain_order="left"
    )
    return themes.with_columns(pl.col("problems").fill_null([]))


def field_map(problems: pl.DataFrame, themes: pl.DataFrame) -> pl.DataFrame:
    """A row for each area, with its `problems` and `themes` in their lists' order. Most shared problems come first."""
    item = "question_id", "question"
    of_problems = problems.group_by("area").agg(
        shared_problems=(pl.col("groups") > 1).sum(), problems=pl.struct(*item, "groups")
    )
    of_themes = themes.group_by("area").agg(themes=pl.struct(*item))
    return (
        of_problems.join(of_themes, on="area", how="full", coalesce=True)
        .drop_nulls("area")
        .with_columns(pl.col("shared_problems").fill_null(0), pl.col("problems", "themes").fill_null([]))
        .sort("shared_problems", "area", descending=[True, False])
    )


def map_at(study: StudyFolder, cutoff: str | None) -> pl.DataFrame:
    day = choose_cohort(study, cutoff, THEMES).cutoff
    problems, themes = (items_of(study, Cohort(day, name)) for name in (CENSUS, THEMES))
    return field_map(problems, themes).with_columns(cutoff=day)


def choose_cohort(study: StudyFolder, cutoff: str | None, question_set: str) -> Cohort:
    """At a day, a year's end or "latest". By default at the set's latest sealed cutoff, if it has one."""
    if study.complete_through is None:
        raise QforecastError("The study has no papers yet. Run `qforecast ingest` first.")
    cohorts = sorted({seal.cohort for seal in study.ledger.seals(target=ATTENTION)})
    sealed = [cohort for cohort in cohorts if attention_seals(study, cohort) and not study.ledger.is_withdrawn(cohort)]
    day = study.complete_through
    if cutoff is None:
        day = max((cohort.cutoff for cohort in sealed if cohort.question_set == question_set), default=day)
    elif cutoff != "latest":
        day = parse_cutoff(f"{cutoff}-12-31" if len(cutoff) == 4 and cutoff.isdigit() else cutoff)
    cohort = Cohort(day, question_set)
    if cohort not in sealed:
        if question_set not in (CENSUS, THEMES):
            names = ", ".join("/".join(other.key) for other in sealed) or "none"
            raise QforecastError(f"{day}/{question_set} has no attention forecast. The sealed ones are: {names}.")
        require_forecastable(study, day, with_embedder=False)
    return cohort
