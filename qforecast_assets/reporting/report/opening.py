"""The forecast that the report leads with: its ends, and its picture."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any
from urllib.parse import urlencode

import polars as pl

from qforecast_assets.common.dates import years_between
from qforecast_assets.evaluation.verdict.stage import Verdict
from qforecast_assets.reporting.attention.paths import SUPERSEDED
from qforecast_assets.reporting.attention.selection import Selection
from qforecast_assets.reporting.charts.field import field_picture
from qforecast_assets.reporting.charts.saving import Figure
from qforecast_assets.reporting.latex import plain
from qforecast_assets.reporting.report.cohorts import CHANCES, Listing, Track, listed_cohorts, shown_seal
from qforecast_assets.reporting.report.figures import Captions, provenance
from qforecast_assets.reporting.report.rendering import TERMS, spaced
from qforecast_assets.study.cohort import CENSUS, GENERATED, THEMES, TWINS, Cohort
from qforecast_assets.study.folder import StudyFolder
from qforecast_assets.study.ledger.instrument import UPTAKE

LISTED, LEADING = 5, 10
# An example that is longer does not fit beside its topic.
EXAMPLE_CHARACTERS = 75
# A field seldom grows or shrinks by this much within a past window, but a sample of it may.
UNEVEN_YEARS = 2.5


@dataclass(frozen=True)
class Opening:
    listing: Listing
    track: Track | None
    # The questions less the controls, likeliest first, with a `probability` and a `topic` where they have one.
    rows: pl.DataFrame
    cautions: list[str]

    @property
    def verdict(self) -> Verdict | None:
        return self.track.verdict if self.track else None

    @property
    def words(self) -> dict[str, str]:
        """What the page calls this outcome."""
        words = TERMS["forecasts"][self.track.outcome if self.track else UPTAKE]
        noun = "problem" if self.listing.cohort.question_set == CENSUS else "question"
        return {key: text.format(window=self.window, past=self.past, noun=noun) for key, text in words.items()}

    @property
    def has_outlooks(self) -> bool:
        return "ratio" in self.rows.columns

    @property
    def is_superseded(self) -> bool:
        return self.has_outlooks and self.rows["superseded"].any()

    @property
    def has_areas(self) -> bool:
        return "area" in self.rows.columns and self.rows["area"].count() > 0

    @property
    def past(self) -> str:
        return years_between(self.listing.past_start, self.listing.cohort.cutoff)

    @property
    def window(self) -> str:
        return years_between(self.listing.cohort.cutoff, self.listing.first_seal.window_end)

    @property
    def forecast(self) -> pl.DataFrame:
        return self.rows.drop_nulls("probability")

    def lists(self) -> list[dict[str, Any]]:
        """Each with the explorer's filter that gives the rest of it."""
        rows = self.forecast
        if not self.has_outlooks:
            cohort = urlencode({"cohort": self.listing.cohort})
            return [
                listed("Likeliest to be taken up", "up", f"{cohort}&sort=uptake", rows),
                listed("Least likely", "down", f"{cohort}&sort=no-uptake", rows.reverse()),
            ]
        likeliest = listed("Likeliest to rise", "up", "sort=rise", rows)
        if self.is_superseded:
            return [likeliest, listed("Least likely", "down", "sort=fade", rows.reverse())]
        rows = self.rows.sort("place")
        order = "The most raised first. " if self.listing.cohort.question_set == CENSUS else ""
        rising = of_view("rising", "up", "", rows, order)
        return [
            rising if rising["rows"] else likeliest,
            of_view("fading", "down", "", rows, order),
            of_view("neglected", "", "&sort=neglect", rows, "Much raised, little studied. "),
        ]

    def shared_problems(self) -> dict[str, Any] | None:
        if not self.has_outlooks or self.listing.cohort.question_set != CENSUS:
            return None
        rows = self.rows.filter(pl.col("groups") > 1).sort("place")
        return {"total": len(rows), "rows": rows.head(LEADING).to_dicts()} if len(rows) else None


def of_view(name: str, tone: str, rest: str, rows: pl.DataFrame, order: str) -> dict[str, Any]:
    view = Selection(rows, "question").view(name)
    return listed(name.capitalize(), tone, f"outlook={name}{rest}", view.rows, order) | {"why_empty": view.why_empty}


def listed(title: str, tone: str, rest: str, rows: pl.DataFrame, order: str = "") -> dict[str, Any]:
    """The first of each topic, since one hot topic would fill the list. With few topics, the next ones too."""
    # A generated set may ask the same in several subfields.
    distinct = rows.unique("question", keep="first", maintain_order=True)
    numbered = distinct.with_row_index("order").with_columns(turn=pl.int_range(pl.len()).over("topic"))
    is_lone = pl.col("groups").fill_null(1) == 1
    shown = numbered.sort(is_lone, "turn", "order").head(LISTED).sort("order").to_dicts()
    return {
        "title": title,
        "tone": tone,
        "order": order,
        "filter": rest,
        "total": len(rows),
        "rows": shown,
        "why_empty": None,
    }


def leading_cohort(study: StudyFolder) -> Cohort | None:
    """The latest with a forecast, the study's own before an imported one. Failing that, the latest."""

    def rank(cohort: Cohort) -> tuple[bool, bool, bool]:
        has_forecast = any(shown_seal(study, cohort, outcome) for outcome in CHANCES)
        return has_forecast, cohort.question_set == CENSUS, cohort.question_set == GENERATED

    return max(
        (cohort for cohort in listed_cohorts(study) if cohort.question_set not in (TWINS, THEMES)),
        key=rank,
        default=None,
    )


def uptake_beside(study: StudyFolder, opening: Opening, listings: Sequence[Listing]) -> Opening | None:
    """The latest forecast of uptake, the study's own before an imported one, unless the report leads with one."""
    if opening.track and opening.track.outcome == UPTAKE:
        return None
    forecast = [one for one in listings if UPTAKE in one.tracks and one.tracks[UPTAKE].model]
    forecast = [one for one in forecast if one.cohort.question_set != TWINS]
    listing = max(forecast, key=lambda one: one.cohort.question_set == GENERATED, default=None)
    return open_with(study, listing, listing.tracks[UPTAKE]) if listing else None


def open_with(study: StudyFolder, listing: Listing, track: Track | None = None) -> Opening:
    """By default with the first of the cohort's outcomes that has a forecast."""
    track = track or max(listing.tracks.values(), key=lambda track: bool(track.model), default=None)
    chance = pl.col(CHANCES[track.outcome]) if track and track.model else pl.lit(None, pl.Float64)
    rows = listing.rows.filter(~pl.col("control")).with_columns(probability=chance)
    cautions = corpus_cautions(study, listing.covered_years, listing.cohort.cutoff)
    if track is None or track.outcome == UPTAKE:
        rows = rows.select(pl.exclude("ratio", "area")).with_columns(outlook=pl.lit(None, pl.String), groups=1)
        cautions = []
    elif rows["superseded"].any():
        cautions = [SUPERSEDED]
    if "area" in rows.columns and rows["area"].count():
        rows = rows.with_columns(topic="area")
    else:
        rows = rows.with_columns(pl.Series("topic", [spaced(name) or "other" for name in rows["subfield"]], pl.String))
    rows = rows.sort("probability", "question_id", descending=[True, False], nulls_last=True)
    return Opening(listing, track, rows, cautions)


def corpus_cautions(study: StudyFolder, years: pl.DataFrame, cutoff: date) -> list[str]:
    """From the field's papers in each year. A harvest of arXiv is no sample, so its growth is the field's."""
    if study.field.simulated or study.corpus_state.source == "arxiv" or "papers" not in years.columns:
        return []
    past = years.filter(pl.col("end") <= cutoff, pl.col("covered")).sort("papers")["end", "papers"].rows()
    if not past or past[-1][1] < UNEVEN_YEARS * past[0][1]:
        return []
    counts = " and ".join(f"{papers:,} from {end.year}" for end, papers in sorted([past[0], past[-1]]))
    return [
        f"The study holds very different numbers of papers a year: {counts}. If that is a change in what was "
        "collected, and not in the field, it is counted as attention."
    ]


def field_figure(opening: Opening, captions: Captions, for_phone: bool = False) -> Figure | None:
    rows, track, words = opening.forecast.drop_nulls("topic"), opening.track, opening.words
    if rows.is_empty() or track is None or track.verdict is None:
        return None
    rows = rows.with_columns(question=pl.Series(map(plain, rows["question"])))
    marks = "A bar holds the middle half of a row's questions" if for_phone else "Each dot is a question"
    grouping = "area" if opening.has_areas else "subfield"
    key = (
        f"{len(rows):,} questions with a forecast at {opening.listing.cohort.cutoff}, by {grouping}. {marks}, "
        f"and the black mark is the median. {words['meaning']} {' '.join(opening.cautions)}"
    )
    origin = f"Model {track.model}: {track.verdict.grade.lower()}. {provenance(track.instrument, track.standing)}"
    chart = field_picture(rows.with_columns(example=example_of_topic()), words["axis"], for_phone)
    forecast = (
        ["outlook", "ratio", "ratio_low", "ratio_high", "share_now", "share_expected"] if opening.has_outlooks else []
    )
    table = rows.select("topic", "question_id", "question", "probability", *forecast)
    return captions.figure("field", words["title"], chart, table, key, origin, width=58 if for_phone else 200)


def example_of_topic() -> pl.Expr:
    """The most raised of its questions that fit."""
    fits = pl.col("question").str.len_chars() <= EXAMPLE_CHARACTERS
    order = fits, pl.col("groups").fill_null(0), pl.col("probability"), pl.col("question_id")
    return pl.col("question").sort_by(order, descending=True).first().over("topic")
