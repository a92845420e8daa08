"""The changes in a corpus's coverage over a span: which papers are not counted, and which items are withheld."""

from dataclasses import dataclass
from datetime import date

import numpy as np
import polars as pl
from scipy import sparse

from qforecast_assets.study.storage.tables import COVERAGE_CHANGES
from qforecast_assets.targets.attention.coverage import venues
from qforecast_assets.targets.attention.coverage.jumps import JUMPS, Jump, find_jumps, moved_with
from qforecast_assets.targets.attention.coverage.timeline import Timeline
from qforecast_assets.targets.attention.coverage.uneven_venues import GAINS_ABSTRACTS, JOINS, Step, find_steps
from qforecast_assets.targets.attention.coverage.wording import jump_cause, step_cause, summary

# Venues are left out only while the rest hold this share of every year. Otherwise they were renamed, or are the field.
LEAST_KEPT = 0.2
# Papers that begin to come within this first share of a span bend no count by more than that.
GAINS, EARLY_SHARE = (JOINS, GAINS_ABSTRACTS, JUMPS), 0.05
# An item's row names a venue if this share of its papers is not counted.
NOTABLE_SHARE = 0.25
RECORD = {"paper_id": pl.String, "published": pl.Date, "venue": pl.String, "categories": pl.String}


@dataclass(frozen=True)
class Coverage:
    # As in COVERAGE_CHANGES. A row without spellings is a jump of the whole corpus.
    rows: pl.DataFrame

    @property
    def uncounted(self) -> list[str]:
        return sorted({spelling for some in self.rows["spellings"].drop_nulls().to_list() for spelling in some})

    @property
    def is_counted(self) -> pl.Expr:
        return ~venues.spelling().is_in(self.uncounted) if self.uncounted else pl.repeat(True, pl.len())

    @property
    def causes(self) -> list[str]:
        return summary(self.rows)

    def touching(self, matches: sparse.csr_array, papers: pl.DataFrame, since: date = date.min) -> pl.DataFrame:
        """For each item, whether it is `withheld`, and in `coverage` the change that bears on it, if any.

        `matches` has a column for each of the papers, counted or not. Only jumps after `since` withhold.
        """
        notes, withheld = np.full(matches.shape[0], None, object), np.zeros(matches.shape[0], bool)
        is_counted = papers.select(self.is_counted).to_series().to_numpy()
        if not is_counted.all():
            steps = self.rows.drop_nulls("spellings")
            step_of = {spelling: step for step, some in enumerate(steps["spellings"].to_list()) for spelling in some}
            left_out = papers.filter(~is_counted).select(venues.spelling().replace_strict(step_of)).to_series()
            places = np.flatnonzero(~is_counted), left_out.to_numpy()
            lost = matches @ sparse.csr_array((np.ones(len(left_out)), places), (len(papers), len(steps)))
            total, missed, chief = matches.sum(axis=1), lost.sum(axis=1), lost.argmax(axis=1)
            for item in np.flatnonzero(missed >= np.maximum(NOTABLE_SHARE * total, 1)):
                cause = steps["cause"][int(chief[item])]
                notes[item] = f"{missed[item]:.0f} of its {total[item]:.0f} papers are not counted. {cause}"
        counted, published = matches[:, np.flatnonzero(is_counted)], papers["published"].filter(is_counted)
        for day, cause in self.rows.filter(pl.col("spellings").is_null(), pl.col("day") > since)["day", "cause"].rows():
            moved = moved_with(day, counted, published)
            notes[moved] = f"{cause} Its share moved with that, so a change of interest cannot be told from it."
            withheld |= moved
        return pl.DataFrame({"withheld": withheld, "coverage": pl.Series(notes.tolist(), dtype=pl.String)})


def find_coverage(
    papers: pl.DataFrame, after: date, through: date, bare: pl.DataFrame | None = None, sealed: Coverage | None = None
) -> Coverage:
    """The changes between two days. Earlier papers show what was usual, and later ones are not read (rule 1).

    `bare` has the records without an abstract. Whatever `sealed` found at the cutoff still stands.
    """
    known = COVERAGE_CHANGES.conform(sealed.rows) if sealed else COVERAGE_CHANGES.empty()
    papers = with_venues(papers.select(*RECORD, "published_from"), through)
    if papers.is_empty():
        return Coverage(known)
    bare = with_venues(pl.DataFrame(schema=RECORD) if bare is None else bare, through)
    bare, timeline = bare.join(papers, on="paper_id", how="anti"), Timeline.of(papers, through)

    days = papers.filter(pl.col("published") > after)["published"]

    def is_inside(change: Step | Jump) -> bool:
        earlier = (days < change.day).sum()
        return earlier > (EARLY_SHARE * len(days) if change.change in GAINS else 0)

    sealed_series = set(known["series"].drop_nulls())
    steps = [step for step in find_steps(papers, bare, timeline) if is_inside(step)]
    steps = affordable(steps, sealed_series, papers.filter(pl.col("published") > after))
    found = [step_row(step, papers.filter(series=step.series)) for step in steps]

    is_even = ~pl.col("series").is_in([*sealed_series, *(step.series for step in steps)])
    sealed_jumps = known.filter(pl.col("series").is_null())["day"]
    found += [
        {"change": jump.change, "day": jump.day, "papers": jump.after, "cause": jump_cause(jump)}
        for jump in find_jumps(papers.filter(is_even), bare.filter(is_even), timeline)
        if is_inside(jump) and not any(abs(day - jump.day).days < 365 for day in sealed_jumps)
    ]
    rows = pl.concat([known, pl.DataFrame(found, schema=COVERAGE_CHANGES.schema)]).sort("day", "series")
    # Later papers may spell a sealed venue in a new way.
    spellings = papers.group_by("series").agg(spellings=pl.col("spelling").unique().sort())
    return Coverage(rows.update(spellings, on="series"))


def with_venues(records: pl.DataFrame, through: date) -> pl.DataFrame:
    given = ["venue", "categories"]
    records = records.filter(pl.col("published") <= through).with_columns(pl.col(given).cast(pl.String))
    each = records[given].unique().with_columns(venues.series(), venues.name(), venues.spelling(), venues.is_category())
    return records.join(each, on=given, nulls_equal=True)


def affordable(steps: list[Step], sealed: set[str], papers: pl.DataFrame) -> list[Step]:
    """One step for each further venue that can be left out, the largest first."""
    years = papers.select("series", year=pl.col("published").dt.year())
    years = years.filter(pl.len().over("year") >= pl.len() / pl.col("year").n_unique() / 10)
    chosen: dict[str, Step] = {}
    for step in sorted(steps, key=lambda step: (-step.papers, step.series, step.day)):
        kept = years.group_by("year").agg(kept=(~pl.col("series").is_in([*sealed, *chosen, step.series])).mean())
        if step.series not in sealed and (kept["kept"] >= LEAST_KEPT).all():
            chosen.setdefault(step.series, step)
    return list(chosen.values())


def step_row(step: Step, own: pl.DataFrame) -> dict[str, object]:
    name = own["name"].mode().sort()[0]
    named = {"series": step.series, "venue": name, "change": step.change, "day": step.day, "papers": step.papers}
    return named | {"cause": step_cause(step, name, own["published"])}
