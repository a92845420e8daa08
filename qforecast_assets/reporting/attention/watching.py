"""`watch`: the papers that match each sealed query since its cutoff. Nothing is stored, so an embargo stands."""

from dataclasses import replace

import polars as pl

from qforecast_assets.common.errors import QforecastError
from qforecast_assets.literature.corpus.audit import corpus_audit
from qforecast_assets.literature.corpus.whole_field import whole_field
from qforecast_assets.literature.papers.links import paper_link
from qforecast_assets.reporting.attention.items import attention_seals
from qforecast_assets.reporting.attention.listing import select_items
from qforecast_assets.reporting.attention.paths import SUPERSEDED, counted
from qforecast_assets.reporting.attention.selection import Selection
from qforecast_assets.study.cohort import CENSUS
from qforecast_assets.study.folder import StudyFolder
from qforecast_assets.study.ledger.instrument import ATTENTION
from qforecast_assets.study.sealed import find_cohort
from qforecast_assets.targets.attention.counting import matching_papers
from qforecast_assets.targets.attention.stage import query_seals

SHOWN = ["cutoff", "question_set", "question_id", "question", "probability", "outlook", "query", "withheld", "coverage"]
SHOWN += ["matches_now", "share_past", "share_now", "share_expected", "share_low", "share_high"]


def watch_cohort(study: StudyFolder, name: str | None, topic: str | None) -> Selection:
    """A row a question, those with most papers first. Its papers are newest first, up to the window's end."""
    seals = [seal for seal in study.ledger.seals(target=ATTENTION) if attention_seals(study, seal.cohort)]
    cohort = find_cohort(study, name, seals, preferred=CENSUS)
    if not query_seals(study, cohort):
        raise QforecastError(
            f"{cohort} has no queries to watch. {SUPERSEDED} `qforecast run` seals the study's own anew."
        )
    found = select_items(study, cohort, topic)
    questions = found.rows
    later = whole_field(study).between(cohort.cutoff, study.window_end(cohort.cutoff))
    near = matching_papers(questions, later)
    papers = near.join(later.papers["paper_id", "title", "published", "url"], on="paper_id")
    listed = (
        papers.with_columns(paper_link(study.field.simulated))
        .sort("published", "paper_id", descending=True)
        .group_by("question_id")
        .agg(new_papers=pl.len(), papers=pl.struct("paper_id", "title", "published", "url"))
    )
    rows = (
        questions[SHOWN]
        .join(listed, on="question_id", how="left", maintain_order="left")
        .with_columns(pl.col("new_papers").fill_null(0), pl.col("papers").fill_null([]))
        .sort("new_papers", descending=True, maintain_order=True)
    )
    return replace(found, rows=rows)


def why_no_papers(study: StudyFolder, rows: pl.DataFrame) -> str:
    """For watched rows of which none has a later paper."""
    cutoff = rows["cutoff"][0]
    if not (later := corpus_audit(study).papers_between(cutoff, study.window_end(cutoff))):
        return f"The study holds no paper from after {cutoff}. `qforecast ingest` adds them."
    if not rows["query"].count():
        return "None of them has a query to match papers by."
    return f"None of the {counted(later, 'later paper')} matches a query of theirs."
