"""Where the corpus has holes, and how its windows have changed since they were sealed or labelled (rule 10)."""

from collections.abc import Callable
from datetime import date, timedelta
from functools import cached_property
from typing import Any
from weakref import WeakKeyDictionary, proxy

import polars as pl

from qforecast_assets.common.canonical import digest_of
from qforecast_assets.common.dates import add_years
from qforecast_assets.literature.corpus.membership import refresh_subfields
from qforecast_assets.literature.papers.arrivals import read_log
from qforecast_assets.literature.papers.dates import published_between, straddles
from qforecast_assets.literature.papers.history import current_between, known_on
from qforecast_assets.literature.papers.holes import HOLE_PAPERS, Hole, find_holes, papers_per_span, spread_over_days
from qforecast_assets.literature.papers.stored_history import current_history, history_from, read_history
from qforecast_assets.literature.papers.versions import last_batch, query_versions
from qforecast_assets.study.folder import StudyFolder
from qforecast_assets.study.ledger.entries import Labelling
from qforecast_assets.study.ledger.instrument import Instrument
from qforecast_assets.study.storage import tables
from qforecast_assets.study.storage.store import table_of

# A window has changed materially when more than this share of any subfield's papers came, went or was rewritten.
MATERIAL_SHARE = 0.02
AUDITS: WeakKeyDictionary[StudyFolder, CorpusAudit] = WeakKeyDictionary()


def share_changed(then: pl.DataFrame, now: pl.DataFrame) -> float:
    """The largest in any subfield, from rows of subfield, paper_id and text."""
    keys = ["subfield", "paper_id", "text"]
    both = pl.concat([then[keys], now[keys]])
    papers = both.group_by("subfield", "paper_id").agg(changed=(pl.len() == 1) | (pl.col("text").n_unique() > 1))
    return max(papers.group_by("subfield").agg(pl.col("changed").mean())["changed"], default=0.0)


def citations_size(study: StudyFolder, instrument: Instrument) -> int | None:
    path = study.root / study.settings.citations
    return path.stat().st_size if instrument.kind == "citation" and path.is_file() else None


def state_of(study: StudyFolder) -> object:
    return [study.store.parts(tables.PAPER_VERSIONS), study.field.digest, study.complete_through]


def corpus_audit(study: StudyFolder) -> CorpusAudit:
    if study not in AUDITS or AUDITS[study].state != state_of(study):
        AUDITS[study] = CorpusAudit(study)
    return AUDITS[study]


def is_final(study: StudyFolder, entry: Labelling | None) -> bool:
    """Its window has closed, and the corpus still bears it out."""
    if entry is None or not entry.closed:
        return False
    return not (corpus_audit(study).is_outdated(entry) or made_in_a_hole(study, entry))


def made_in_a_hole(study: StudyFolder, entry: Labelling) -> bool:
    return not entry.imported and corpus_audit(study).missing_papers(entry.cutoff, entry.observed_through) is not None


class CorpusAudit:
    """Of the corpus as it stands. Each finding is kept on disk until papers are added."""

    def __init__(self, study: StudyFolder) -> None:
        self.study, self.state = proxy(study), state_of(study)
        self.findings: dict[str, pl.DataFrame] = {}
        self.histories: dict[int, pl.DataFrame] = {}

    def finding(self, name: str, compute: Callable[[], pl.DataFrame]) -> pl.DataFrame:
        if name not in self.findings:
            # Before the cache's lock is taken, since an import asks for a finding while it holds this one.
            with self.study.lock("papers"):
                self.findings[name] = self.study.scratch(f"audit-{name}", self.state, lambda: [compute()])[0]
        return self.findings[name]

    @property
    def spans(self) -> pl.DataFrame:
        return self.finding("spans", lambda: papers_per_span(read_history(self.study)))

    @cached_property
    def holes(self) -> list[Hole]:
        return find_holes(*spread_over_days(self.spans), self.study.complete_through)

    @property
    def notable_holes(self) -> list[Hole]:
        """Without the gap before a few papers that are dated far too late."""
        return [
            hole
            for hole in self.holes
            if self.study.covers(hole.first) or self.papers_between(hole.last, date.max) >= HOLE_PAPERS
        ]

    def spans_on(self, day: date) -> pl.DataFrame:
        """Of the papers that were out by a day, so that nothing later bears on what is sealed for it (rule 1)."""
        return self.finding(f"spans-{day}", lambda: papers_per_span(known_on(read_history(self.study), day)))

    def papers_between(self, after: date, through: date, day: date | None = None) -> int:
        spans = self.spans_on(day) if day else self.spans
        return int(spans.filter(published_between(after, through))["papers"].sum())

    def looked_whole(self, after: date, through: date, day: date) -> bool:
        holes = find_holes(*spread_over_days(self.spans_on(day)), day)
        return self.papers_between(after, through, day) > 0 and not any(hole.spoils(after, through) for hole in holes)

    def papers_straddling(self, day: date) -> int:
        return int(self.spans.filter(straddles(day))["papers"].sum())

    def missing_papers(self, after: date, through: date) -> str | None:
        """Why a window cannot be taken as whole, whatever day was declared (rule 7)."""
        holes = [hole for hole in self.holes if hole.spoils(after, through)]
        if not holes and self.papers_between(after, through):
            return None
        if not holes and self.papers_straddling(after) + self.papers_straddling(through):
            return f"no paper's date lies wholly between {after} and {through}"
        return (
            f"the corpus lacks the papers {' and '.join(map(str, holes or [Hole(after + timedelta(days=1), through)]))}"
        )

    @cached_property
    def log(self) -> pl.DataFrame:
        return read_log(self.study)

    @cached_property
    def history(self) -> pl.DataFrame:
        return current_history(self.study)

    def history_at(self, batch: int) -> pl.DataFrame:
        """The last one is kept, since the labels of one run have all seen the same batch."""
        if batch not in self.histories:
            self.histories = {batch: history_from(self.study, self.log.filter(pl.col("batch") <= batch))}
        return self.histories[batch]

    @cached_property
    def subfields(self) -> pl.DataFrame:
        return self.study.store.read_parts(tables.VERSION_SUBFIELDS, refresh_subfields(self.study)).unique()

    def members(self, history: pl.DataFrame, after: date, through: date) -> pl.DataFrame:
        return history.filter(current_between(after, through)).join(self.subfields, on="version_id")

    def labelled_from(self, entry: Labelling, history: pl.DataFrame) -> pl.DataFrame:
        """The subfields' papers, or the whole field as if it were one."""
        if entry.instrument.is_over_field:
            return history.filter(current_between(entry.cutoff, entry.observed_through)).with_columns(
                subfield=pl.lit("")
            )
        return self.members(history, entry.cutoff, entry.observed_through)

    def is_outdated(self, entry: Labelling) -> bool:
        """Whether the papers or citations behind a round of our own labels have changed materially since."""
        if entry.imported:
            return False
        then, now = entry.citations_size, citations_size(self.study, entry.instrument)
        if then and now and abs(now - then) > MATERIAL_SHARE * then:
            return True
        if entry.papers_batch == last_batch(self.study):
            return False

        def compare() -> pl.DataFrame:
            earlier = self.history_at(self.batch_seen_by(entry))
            windows = (self.labelled_from(entry, rows) for rows in (earlier, self.history))
            return pl.DataFrame({"share": [max(share_changed(*windows), self.share_citing_anew(entry))]})

        name = digest_of([entry.instrument, entry.cutoff, entry.observed_through, entry.papers_batch or entry.digests])[
            :16
        ]
        return bool(self.finding(name, compare).item() > MATERIAL_SHARE)

    def share_citing_anew(self, entry: Labelling) -> float:
        """Of a window's papers, those whose references have come or changed since citation labels were made of them."""
        if entry.instrument.kind != "citation" or self.study.settings.citations != "references":
            return 0.0
        sql = "SELECT version_id, batch, hash(referenced_works) AS cites FROM stored WHERE referenced_works IS NOT NULL"
        window = self.history.filter(published_between(entry.cutoff, entry.observed_through))
        lists = query_versions(self.study, sql).join(window, on="version_id")
        new = lists.filter(pl.col("batch").min().over("paper_id", "cites") > self.batch_seen_by(entry))
        return new["paper_id"].n_unique() / max(window["paper_id"].n_unique(), 1)

    def batch_seen_by(self, entry: Labelling) -> int:
        """An entry that does not say had seen at least the batches of its candidates."""
        if entry.papers_batch is not None:
            return entry.papers_batch
        part = next(part for part in entry.digests if table_of(part) is tables.CANDIDATES)
        seen = self.log.join(self.study.store.read_frozen(part), on="version_id", how="semi")
        return max(seen.group_by("version_id").agg(pl.col("batch").min())["batch"], default=1)

    def sealed_past(self, cutoff: date) -> dict[str, Any]:
        """Its papers `then` and `now`, the share `changed`, and how many of its texts are `later` or `undated`."""

        def compare() -> pl.DataFrame:
            listed = self.study.store.read(tables.CORPUS, [cutoff])["subfield", "version_id"]
            then = listed.join(self.history, on="version_id")
            now = self.members(self.history, add_years(cutoff, -self.study.settings.past_years), cutoff)
            found = {"then": then["paper_id"].n_unique(), "now": now["paper_id"].n_unique()}
            later = then.filter(pl.col("dated") > cutoff)["paper_id"].n_unique()
            undated = then.filter(pl.col("dated").is_null())["paper_id"].n_unique()
            return pl.DataFrame([found | {"changed": share_changed(then, now), "later": later, "undated": undated}])

        return self.finding(f"past-{cutoff}", compare).row(0, named=True)
