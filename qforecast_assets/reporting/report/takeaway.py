"""The brief that the page offers as a download, and what changed since the forecast before."""

from base64 import b64encode
from dataclasses import dataclass
from datetime import date
from typing import Any

import polars as pl

from qforecast_assets.common.scratch import Frames
from qforecast_assets.literature.corpus.whole_field import whole_field
from qforecast_assets.reporting.attention.change_words import change_paragraphs
from qforecast_assets.reporting.attention.changes import changes_since, previous_census
from qforecast_assets.reporting.brief.contents import NothingToBrief, compose
from qforecast_assets.reporting.brief.stage import WRITERS
from qforecast_assets.study.cohort import Cohort
from qforecast_assets.study.field_text import field_name
from qforecast_assets.study.folder import StudyFolder


@dataclass(frozen=True)
class Takeaway:
    # Each file of the brief in base 64, by its suffix.
    briefs: dict[str, str]
    previous: Cohort | None
    # Each has a `heading`, a `text`, and the `problems` that it is about.
    changes: list[dict[str, Any]]


def takeaway_at(study: StudyFolder, cutoff: date, remarks: list[str]) -> Takeaway:
    """`remarks` are the verdicts and cautions. A brief takes seconds, so it is kept until they or the study change."""

    def write() -> Frames:
        return [briefs_at(study, cutoff), changes_at(study, cutoff)]

    papers = whole_field(study).identity(date.min, date.max), study.complete_through
    inputs = [cutoff, study.ledger.head, study.basis, field_name(study.field, study.root), papers, remarks]
    briefs, changes = study.scratch("takeaway", inputs, write)
    encoded = {suffix: b64encode(content).decode() for suffix, content in briefs.rows()}
    return Takeaway(encoded, previous_census(study, cutoff), changes.to_dicts())


def briefs_at(study: StudyFolder, cutoff: date) -> pl.DataFrame:
    try:
        brief = compose(study, cutoff, None)
    except NothingToBrief:
        return pl.DataFrame()
    return pl.DataFrame({"suffix": list(WRITERS), "content": [write(brief) for write in WRITERS.values()]})


def changes_at(study: StudyFolder, cutoff: date) -> pl.DataFrame:
    changes = changes_since(study, cutoff)
    if not changes:
        return pl.DataFrame()
    paragraphs = pl.DataFrame(change_paragraphs(changes), ["heading", "text"], orient="row")
    # The first two paragraphs are about these, unless the lists cannot be compared, and then both are empty.
    problems = [
        rows.select(problems=pl.struct("question_id", "question", "groups").implode())
        for rows in (changes.new, changes.dropped, changes.new.clear())
    ]
    return paragraphs.hstack(pl.concat(problems).head(len(paragraphs)))
