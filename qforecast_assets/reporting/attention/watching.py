"""`watch`: the papers near each sealed question since its cutoff. Nothing is stored, so an embargo stands."""

import polars as pl

from qforecast_assets.literature.corpus.whole_field import whole_field
from qforecast_assets.literature.papers.links import paper_link
from qforecast_assets.reporting.attention.listing import list_questions
from qforecast_assets.study.cohort import CENSUS
from qforecast_assets.study.folder import StudyFolder
from qforecast_assets.study.sealed import find_cohort
from qforecast_assets.targets.attention.counting import matching_papers
from qforecast_assets.targets.attention.stage import query_seals


def watch_cohort(study: StudyFolder, name: str | None, topic: str | None) -> pl.DataFrame:
    """A row a question, those with most papers first. Its papers are newest first, up to the window's end."""
    cohort = find_cohort(study, name, query_seals(study), preferred=CENSUS)
    questions = list_questions(study, cohort, topic, None, None)
    later = whole_field(study).between(cohort.cutoff, study.window_end(cohort.cutoff))
    near = matching_papers(questions, later)
    papers = near.join(later.papers["paper_id", "title", "published", "url"], on="paper_id")
    listed = (
        papers.with_columns(paper_link(study.field.simulated))
        .sort("published", "paper_id", descending=True)
        .group_by("question_id")
        .agg(new_papers=pl.len(), papers=pl.struct("paper_id", "title", "published", "url"))
    )
    return (
        questions["cutoff", "question_set", "question_id", "question", "probability"]
        .join(listed, on="question_id", how="left", maintain_order="left")
        .with_columns(pl.col("new_papers").fill_null(0), pl.col("papers").fill_null([]))
        .sort("new_papers", descending=True, maintain_order=True)
    )
