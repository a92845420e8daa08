"""`questions`, `themes` and `map`: choosing a cohort, and the views of its list."""

from dataclasses import replace

import polars as pl

from qforecast_assets.common.dates import add_years, parse_cutoff
from qforecast_assets.common.errors import QforecastError
from qforecast_assets.literature.corpus.audit import corpus_audit
from qforecast_assets.reporting.attention.items import is_in_force, items_of
from qforecast_assets.reporting.attention.paths import counted
from qforecast_assets.reporting.attention.people import with_people
from qforecast_assets.reporting.attention.selection import Selection
from qforecast_assets.reporting.attention.topics import about_topic, in_area, subfield_named
from qforecast_assets.study.cohort import CENSUS, THEMES, Cohort
from qforecast_assets.study.folder import StudyFolder
from qforecast_assets.study.ledger.instrument import ATTENTION
from qforecast_assets.study.rules import require_forecastable
from qforecast_assets.targets.attention.first_look import unsealed_cutoffs

# A theme is raised by nobody, and has no subfield.
NOT_OF_THEMES = ["subfield", "source", "papers", "groups", "since", "evidence", "related_evidence"]


def every_item(study: StudyFolder, cohort: Cohort) -> Selection:
    rows = items_of(study, cohort)
    noun = {CENSUS: "open problem", THEMES: "theme"}.get(cohort.question_set, "question")
    return Selection(rows, noun, why_empty=None if len(rows) else why_no_items(study, cohort))


def select_items(
    study: StudyFolder, cohort: Cohort, topic: str | None = None, subfield: str | None = None, area: str | None = None
) -> Selection:
    wanted = subfield and subfield_named(study.field, subfield)
    if subfield and not wanted:
        raise QforecastError(f"There is no subfield {subfield!r}. Choose from {', '.join(study.field.subfields)}.")
    found = every_item(study, cohort)
    found = replace(found, rows=with_people(study, cohort, found.rows))
    if area and not found.why_empty:
        found = found.narrowed(in_area(found.rows, area), f" in the area {area!r}")
    if wanted:
        found = found.narrowed(found.rows.filter(subfield=wanted), f" in the subfield {wanted}")
    return found.narrowed(about_topic(found.rows, topic, study), f" on {topic!r}") if topic else found


def why_no_items(study: StudyFolder, cohort: Cohort) -> str:
    papers = corpus_audit(study).papers_between(add_years(cohort.cutoff, -study.settings.past_years), cohort.cutoff)
    past = f"the {counted(papers, 'paper')} of the {study.settings.past_years} years to {cohort.cutoff}"
    if cohort.question_set == THEMES:
        return f"No theme was found: no subject is named often enough in {past}."
    if cohort.question_set == CENSUS:
        return f"No open problem was found: no sentence of {past} raises one that the rules can put as a question."
    return f"The set {cohort.question_set} has no question at {cohort.cutoff}."


def list_questions(
    study: StudyFolder,
    topic: str | None,
    cutoff: str | None,
    subfield: str | None,
    area: str | None,
    outlook: str | None,
    question_set: str,
) -> Selection:
    cohort = choose_cohort(study, cutoff, question_set.lower())
    if cohort.question_set == THEMES:
        raise QforecastError("Themes have a list of their own: `qforecast themes`, or `study.themes()`.")
    return select_items(study, cohort, topic, subfield, area).view(outlook)


def list_themes(
    study: StudyFolder, topic: str | None, cutoff: str | None, area: str | None, outlook: str | None
) -> Selection:
    """Each with its problems' ids and words."""
    cohort = choose_cohort(study, cutoff, THEMES)
    found = select_items(study, cohort, topic, None, area).view(outlook)
    themes = found.rows.drop(NOT_OF_THEMES)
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
    return replace(found, rows=themes.with_columns(pl.col("problems").fill_null([])))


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


def map_at(study: StudyFolder, cutoff: str | None) -> Selection:
    day = choose_cohort(study, cutoff, THEMES).cutoff
    problems, themes = (items_of(study, Cohort(day, name)) for name in (CENSUS, THEMES))
    why = "Its themes are too few to make one." if len(themes) else why_no_items(study, Cohort(day, THEMES))
    areas = field_map(problems, themes).with_columns(cutoff=day)
    return Selection(areas, "area", why_empty=None if len(areas) else f"A map is made of groups of themes. {why}")


def choose_cohort(study: StudyFolder, cutoff: str | None, question_set: str) -> Cohort:
    """At a day, a year's end or "latest". By default at the set's latest cutoff that is sealed or on its way."""
    if study.complete_through is None:
        raise QforecastError("The study has no papers yet. Run `qforecast ingest` first.")
    cohorts = sorted({seal.cohort for seal in study.ledger.seals(target=ATTENTION)})
    sealed = [cohort for cohort in cohorts if is_in_force(study, cohort)]
    day = study.complete_through
    if cutoff is None:
        days = [cohort.cutoff for cohort in sealed if cohort.question_set == question_set]
        if days and question_set in (CENSUS, THEMES):
            days += unsealed_cutoffs(study)
        day = max(days, default=day)
    elif cutoff != "latest":
        day = parse_cutoff(f"{cutoff}-12-31" if len(cutoff) == 4 and cutoff.isdigit() else cutoff)
    cohort = Cohort(day, question_set)
    if cohort not in sealed:
        if question_set not in (CENSUS, THEMES):
            names = ", ".join("/".join(other.key) for other in sealed) or "none"
            raise QforecastError(f"{day}/{question_set} has no attention forecast. The sealed ones are: {names}.")
        require_forecastable(study, day, with_embedder=False)
    return cohort
