"""What changed since the study's previous forecast."""

from dataclasses import dataclass
from datetime import date

import polars as pl
from dateutil.relativedelta import relativedelta

from qforecast_assets.common.dates import add_years
from qforecast_assets.forecasting.questions.problems.identity import DROPPED
from qforecast_assets.literature.corpus.whole_field import whole_field
from qforecast_assets.literature.queries.search import Searchable
from qforecast_assets.reporting.attention.items import attention_seals, is_in_force, items_of
from qforecast_assets.reporting.attention.neglect import SHARED_GROUPS
from qforecast_assets.reporting.attention.paths import SUPERSEDED
from qforecast_assets.reporting.attention.selection import commonest
from qforecast_assets.reporting.attention.topics import about_topic
from qforecast_assets.study.cohort import CENSUS, THEMES, Cohort
from qforecast_assets.study.folder import StudyFolder
from qforecast_assets.study.ledger.instrument import ATTENTION
from qforecast_assets.study.rules import embargo
from qforecast_assets.targets.attention.counting import matching_papers
from qforecast_assets.targets.attention.first_look import is_first_look

# Statements are grouped anew at each cutoff, so an old problem can get a new id.
# It is new only if this share of the papers that raise it are.
NEW_SHARE = 0.75


@dataclass(frozen=True)
class Changes:
    previous: date
    window_end: date
    # Shared problems, as rows of `items_of`: of this cutoff, and of the previous one.
    new: pl.DataFrame
    dropped: pl.DataFrame
    # False if the previous census did not group its statements, so that its problems cannot be compared.
    are_comparable: bool
    # The previous problems and themes that have a forecast. Each has its `new_papers` up to `through`, as `watch`
    # gives them, and its `earlier_papers` of as long a time, which begins after `since`.
    # It has a `share_after` only if a count is stored, which an embargo prevents.
    forecast: pl.DataFrame
    since: date
    through: date
    is_embargoed: bool
    is_prospective: bool
    # Why `forecast` is empty, if there were items to forecast.
    withheld: str | None


def previous_census(study: StudyFolder, cutoff: date) -> Cohort | None:
    cohorts = {seal.cohort for seal in study.ledger.seals(target=ATTENTION) if seal.question_set == CENSUS}
    return max((cohort for cohort in cohorts if cohort.cutoff < cutoff and is_in_force(study, cohort)), default=None)


def changes_since(study: StudyFolder, cutoff: date, topic: str | None = None) -> Changes | None:
    """None if no earlier census is sealed, or the ones in between are yet to come."""
    if not (before := previous_census(study, cutoff)) or is_first_look(study, cutoff):
        return None

    def on_topic(rows: pl.DataFrame) -> pl.DataFrame:
        return about_topic(rows, topic, study) if topic else rows

    now, then = items_of(study, Cohort(cutoff, CENSUS)), items_of(study, before)
    field = whole_field(study)
    are_comparable = bool(now["rank"].count() and then["rank"].count())
    new, dropped = now.clear(), then.clear()
    if are_comparable:
        new = on_topic(newly_raised(now, then, before.cutoff))
        later, start = field.between(before.cutoff, cutoff), add_years(cutoff, -study.settings.past_years)
        dropped = on_topic(no_longer_raised(now, then, before.cutoff, start, later))
    themes = Cohort(before.cutoff, THEMES)
    sets = [items_of(study, themes), then] if is_in_force(study, themes) else [then]
    items = pl.concat([on_topic(rows).drop("evidence") for rows in sets], how="diagonal_relaxed")
    end = study.window_end(before.cutoff)
    through = min(cutoff, end)
    since = before.cutoff - relativedelta(through, before.cutoff)
    forecast = with_papers(items.drop_nulls("outlook"), "new_papers", field.between(before.cutoff, through))
    forecast = with_papers(forecast, "earlier_papers", field.between(since, before.cutoff))
    withheld = SUPERSEDED if then["superseded"].any() else commonest(items["withheld"])
    return Changes(
        *(before.cutoff, end, new, dropped, are_comparable, forecast, since, through),
        is_embargoed=embargo(study, before) is not None,
        is_prospective=attention_seals(study, before)[0].standing == "prospective",
        withheld=None if len(forecast) else withheld,
    )


def shared(rows: pl.DataFrame) -> pl.DataFrame:
    return rows.filter(pl.col("groups") >= SHARED_GROUPS)


def published() -> pl.Expr:
    return pl.col("evidence").list.eval(pl.element().struct.field("published"))


def unlisted(rows: pl.DataFrame, others: pl.DataFrame) -> pl.DataFrame:
    """Those whose id, words and query are all missing from the others."""
    for column in ("question_id", "question", "query"):
        rows = rows.join(others, on=column, how="anti", maintain_order="left")
    return rows


def newly_raised(now: pl.DataFrame, then: pl.DataFrame, previous: date) -> pl.DataFrame:
    since = published().list.eval(pl.element() > previous).list.mean()
    return unlisted(shared(now), shared(then)).filter(since >= NEW_SHARE)


def no_longer_raised(
    now: pl.DataFrame, then: pl.DataFrame, previous: date, start: date, later: Searchable
) -> pl.DataFrame:
    """Those that the census now marks so, or whose papers have all left its window, which begins after `start`."""
    marked = now.filter(pl.col("raised") == DROPPED, published().list.max() <= previous)["question_id"]
    has_left = published().list.max() <= start
    rows = shared(then).filter(pl.col("raised") != DROPPED, pl.col("question_id").is_in(marked.implode()) | has_left)
    # It may live on in other words: then a later paper on its subject raises some problem.
    raising = now["evidence"].explode().struct.field("paper_id").drop_nulls()
    later = later.where(pl.col("paper_id").is_in(raising.implode()))
    return rows.join(matching_papers(rows, later), on="question_id", how="anti", maintain_order="left")


def with_papers(rows: pl.DataFrame, name: str, papers: Searchable) -> pl.DataFrame:
    counts = matching_papers(rows, papers).group_by("question_id").len(name)
    rows = rows.join(counts, on="question_id", how="left", maintain_order="left")
    return rows.with_columns(pl.col(name).fill_null(0))
