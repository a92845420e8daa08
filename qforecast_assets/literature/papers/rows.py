"""Rows of any paper file as valid papers, and the rest with their reasons."""

from dataclasses import dataclass
from datetime import date

import polars as pl

from qforecast_assets.common.dates import today
from qforecast_assets.common.reading.paper_ids import announced_month, lost_zeros, paper_ids, version_number
from qforecast_assets.common.reading.values import DateReader
from qforecast_assets.common.text.markup import without_markup
from qforecast_assets.literature.papers.boilerplate.notices import without_notices
from qforecast_assets.literature.papers.categories import is_outside, listed_categories
from qforecast_assets.literature.papers.dates import first_possible_day
from qforecast_assets.literature.papers.exported_rows import is_exported, parted_authors, real_abstract
from qforecast_assets.literature.papers.identifiers import with_ids
from qforecast_assets.literature.papers.kinds import why_no_paper
from qforecast_assets.literature.papers.links import record_link
from qforecast_assets.literature.papers.record_dates import with_record_dates
from qforecast_assets.literature.papers.withdrawals import with_withdrawals
from qforecast_assets.study.field import Field

MAX_TEXT_CHARACTERS = 20_000
NO_ABSTRACT = "no abstract"
EARLIEST = date(1900, 1, 1)


@dataclass(frozen=True)
class Batch:
    papers: pl.DataFrame
    # Records without an abstract. Another record of the same paper may have one, and a later date.
    dates_only: pl.DataFrame
    rejected: pl.DataFrame
    outside_field: int
    last_edit: date | None


def latest_edit(rows: pl.DataFrame, dates: DateReader) -> date | None:
    """Not one in the future, which would pass a snapshot off as newer than it is."""
    days = dates(rows["last_edit"])
    return max(days.filter(days <= today()).top_k(1), default=None)


def validate_rows(rows: pl.DataFrame, field: Field, dates: DateReader) -> Batch:
    defaults = {"origin": pl.lit(None, pl.String), "pads_dates": pl.lit(False)}
    rows = rows.with_columns(**{name: value for name, value in defaults.items() if name not in rows.columns})
    inside = rows.with_columns(listed_categories()).filter(~is_outside(field))
    number = pl.coalesce(version_number(pl.col("paper_id")), pl.col("version").str.extract(r"^[vV]?(\d{1,3})$"))
    inside = inside.with_columns(paper_ids(inside["paper_id"]), version=number.cast(pl.Int64))
    named = with_ids(with_plain_text(inside).with_columns(real_abstract(), parted_authors()))
    # Before a title loses the stamp that tells a retracted article from its notice.
    named = named.with_columns(no_paper=why_no_paper())
    checked = with_withdrawals(with_record_dates(named, dates), dates).with_columns(
        recorded=pl.when(pl.col("recorded") > pl.col("published")).then("recorded"),
        reason=reason_to_reject(),
        url=record_link(),
        origin=pl.col("origin") + " " + pl.col("record_id").fill_null(""),
    )
    has_shared_id = pl.any_horizontal(pl.col("doi", "arxiv_id", "pmid").is_not_null())
    bare = checked.filter(is_exported(), has_shared_id, reason=NO_ABSTRACT).with_columns(abstract=pl.lit(""))
    return Batch(
        papers=checked.filter(pl.col("reason").is_null()),
        dates_only=bare.filter(reason_to_reject().is_null()).with_columns(title=pl.lit(""), date_only=True),
        rejected=checked.drop_nulls("reason").select(
            "paper_id", "reason", "published", "venue", "categories", row="_row"
        ),
        outside_field=len(rows) - len(inside),
        last_edit=latest_edit(rows, dates),
    )


def with_plain_text(rows: pl.DataFrame) -> pl.DataFrame:
    plain = rows.with_columns(without_markup(rows[name]) for name in ("title", "abstract"))
    bare = plain.with_columns(abstract=without_notices(pl.col("abstract")))
    return bare.with_columns(pl.col("title", "abstract").replace("", None))


def reason_to_reject() -> pl.Expr:
    length = pl.col("title").str.len_chars() + pl.col("abstract").str.len_chars()
    month, earliest, published = announced_month(pl.col("paper_id")), first_possible_day(), pl.col("published")
    # arXiv has held a paper back for 15 months. A row of a later version may give that version's date.
    too_late = (earliest > month.dt.offset_by("1y")) & (pl.col("version").fill_null(1) == 1)
    belied_by_id = ~is_exported() & ((published < month.dt.offset_by("-2y")) | too_late)
    checks = [
        (pl.col("_problem").is_not_null(), pl.col("_problem")),
        (pl.col("no_paper").is_not_null(), pl.col("no_paper")),
        (pl.col("paper_id").is_null() & ~is_exported(), pl.lit("no id")),
        (pl.col("paper_id").str.len_chars() > 200, pl.lit("the id is over 200 characters long")),
        (lost_zeros(pl.col("paper_id")), pl.lit("the id has lost zeros; save the id column as text")),
        (pl.col("title").is_null(), pl.lit("no title")),
        (pl.col("abstract").is_null(), pl.lit(NO_ABSTRACT)),
        (length > MAX_TEXT_CHARACTERS, pl.lit(f"the text is over {MAX_TEXT_CHARACTERS:,} characters long")),
        (pl.col("spelt").is_null() & published.is_null(), pl.lit("no date")),
        (published.is_null(), unreadable("spelt")),
        (pl.col("spelt_revised").is_not_null() & pl.col("revised").is_null(), unreadable("spelt_revised")),
        (earliest > today(), pl.lit("the date is in the future")),
        (published < EARLIEST, pl.lit(f"the date is before {EARLIEST.year}")),
        (pl.col("revised") < earliest, pl.format("it is revised on {}, before it was published", "revised")),
        (belied_by_id, pl.format("it is dated {}, but its arXiv id is of {}", published, month.dt.strftime("%Y-%m"))),
    ]
    return pl.coalesce(pl.when(wrong).then(reason) for wrong, reason in checks)


def unreadable(column: str) -> pl.Expr:
    return pl.format("'{}' is not a date with a four-digit year", pl.col(column).str.head(40))
