"""Loading windows from a study. The papers are tokenised once, and then sliced."""

from collections.abc import Callable
from dataclasses import replace
from datetime import date
from functools import cached_property, partial

import polars as pl

from qforecast_assets.common.canonical import digest_of
from qforecast_assets.common.dates import add_years
from qforecast_assets.common.errors import QforecastError
from qforecast_assets.common.text.terms import TermCounts, count_terms, stack
from qforecast_assets.literature.corpus.membership import refresh_subfields
from qforecast_assets.literature.corpus.period import RECENT_YEARS, WHOLE_FIELD, Past, Period
from qforecast_assets.literature.corpus.window import OLDEST_FIRST, Window, paper_text
from qforecast_assets.literature.papers.history import current_between, known_on
from qforecast_assets.literature.papers.versions import derive_from_texts, fetch_versions, numbered_versions
from qforecast_assets.study.folder import StudyFolder
from qforecast_assets.study.storage import tables
from qforecast_assets.study.storage.tables import PAPER_HISTORY, VERSION_SUBFIELDS


def terms_of(texts: pl.DataFrame) -> list[pl.DataFrame]:
    return count_terms(texts.select(paper_text()).to_series()).to_frames()


class Literature:
    def __init__(self, study: StudyFolder) -> None:
        self.study = study
        # Changes whenever papers are added or the field file is edited.
        self.state = refresh_subfields(study)

    @cached_property
    def history(self) -> pl.DataFrame:
        return self.study.scratch(
            "history", self.state, lambda: [self.study.store.read_all(PAPER_HISTORY).drop("state")]
        )[0]

    @property
    def publication_dates(self) -> pl.DataFrame:
        return known_on(self.history).select("paper_id", "published_from", "published").unique("paper_id")

    def dates_of(self, ids: pl.Series, day: date) -> pl.DataFrame:
        """As they were known on a day, where they were."""
        rows = self.history.filter(pl.col("paper_id").is_in(ids.implode()))
        papers = pl.concat([known_on(rows, day), known_on(rows)]).unique("paper_id", keep="first")
        return papers.select("paper_id", "published_from", "published")

    def texts_of(self, versions: pl.DataFrame) -> pl.DataFrame:
        """Rows of the history with their texts. `stated` is the date that the stored row itself gives."""
        columns = ["version_id", "title", "abstract", "authors", "url", "published AS stated"]
        return versions.join(fetch_versions(self.study, versions["version_id"], columns), on="version_id")

    def everything(self, subfield: str) -> Window:
        """Every stored version of the subfield's papers, of any date."""

        def tokenise() -> list[pl.DataFrame]:
            papers = self.texts_of(self.history).sort(OLDEST_FIRST)
            groups = derive_from_texts(self.study, "terms", terms_of)
            rows = papers.join(numbered_versions(self.study), on="version_id", maintain_order="left")["row"]
            counts = stack([TermCounts.from_frames(frames) for frames in groups]).rows(rows.to_numpy())
            return [papers, *counts.without_unused_terms().to_frames()]

        def take_from_field() -> list[pl.DataFrame]:
            members = self.study.store.read_parts(VERSION_SUBFIELDS, self.state).filter(subfield=subfield)
            own = self.everything(WHOLE_FIELD).where(pl.col("version_id").is_in(members["version_id"].implode()))
            return [own.papers, *own.counts.without_unused_terms().to_frames()]

        make = tokenise if subfield == WHOLE_FIELD else take_from_field
        papers, *counts = self.study.scratch(f"papers-{subfield}", self.state, make)
        return Window(papers, TermCounts.from_frames(counts), date.max)

    def window(self, subfield: str, after: date, through: date) -> Window:
        return self.everything(subfield).where(current_between(after, through), end=through)

    def period(self, after: date, end: date) -> Period:
        select = partial(self.window, after=after, through=end)
        return Period(field=self.study.field, after=after, end=end, select=select, keep=self.study.keeper(self.state))

    def past(self, end: date) -> Past:
        """The past window ending on a day, as the corpus has it now."""
        select = partial(self.window, after=add_years(end, -self.study.settings.past_years), through=end)
        recent = self.history.select(current_between(add_years(end, -RECENT_YEARS), end).sum()).item()
        return self.as_past(end, select, digest_of([self.study.basis, self.state]), recent)

    def kept_past(self, end: date) -> Past:
        """The same, with all that is derived from it kept on disk, for one day at a time. For `score`."""
        past = self.past(end)

        def kept(name: str, select: Callable[[], Window]) -> Window:
            def frames() -> list[pl.DataFrame]:
                window = select()
                return [window.papers, *window.counts.to_frames()]

            keep = self.study.keeper([past.identity, end], f"scoring-{name}-")
            papers, *counts = keep("papers", frames)
            return Window(papers, TermCounts.from_frames(counts), end, keep)

        return replace(
            past,
            select=lambda subfield: kept(subfield, partial(self.window, subfield, past.after, end)),
            select_latest=partial(kept, WHOLE_FIELD, past.select_latest),
        )

    def recorded_past(self, cutoff: date) -> Past:
        """The past window that the `corpus` table lists. Papers that arrive later do not enter it."""
        study = self.study
        study.require_sealed_settings()
        members = study.store.read(tables.CORPUS, [cutoff])
        summary = study.store.read(tables.WINDOWS, [cutoff]).row(0, named=True)
        if summary["basis"] != study.basis:
            raise QforecastError(f"The settings have changed. Materialise the corpus of {cutoff} again.")

        def select(subfield: str) -> Window:
            return self.everything(subfield).as_listed(members.filter(subfield=subfield), cutoff)

        identity = digest_of([study.basis, members["version_id"].str.join().item()])
        return self.as_past(cutoff, select, identity, summary["field_papers_recent"])

    def known_past(self, cutoff: date) -> Past:
        """As it was sealed or, if it never was, as far as the corpus reaches."""
        if self.study.store.is_frozen(tables.CORPUS, [cutoff]):
            return self.recorded_past(cutoff)
        return self.past(min(cutoff, self.study.complete_through or cutoff))

    def latest_begin(self, end: date) -> date:
        return add_years(end, -min(self.study.settings.horizon_years, self.study.settings.past_years))

    def identity_of_latest(self, end: date) -> str:
        """Changes whenever the papers of `Past.latest` do."""
        versions = self.history.filter(current_between(self.latest_begin(end), end))["version_id"]
        return digest_of(versions.sort().str.join().item())

    def as_past(self, end: date, select: Callable[[str], Window], identity: str, field_papers_recent: int) -> Past:
        settings = self.study.settings
        return Past(
            field=self.study.field,
            after=add_years(end, -settings.past_years),
            end=end,
            select=select,
            keep=self.study.keeper(identity),
            identity=identity,
            years=settings.past_years,
            horizon_years=settings.horizon_years,
            field_papers_recent=field_papers_recent,
            select_latest=partial(self.window, WHOLE_FIELD, self.latest_begin(end), end),
        )
