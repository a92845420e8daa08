"""A problem's identity from cutoff to cutoff, and how often it is raised."""

import numpy as np
import polars as pl
from scipy.special import bdtrc

# Of the statements that two censuses both hold, the share that must have stayed together.
STAYED_TOGETHER = 0.5
RECENT_YEARS = 2
# A change is named if chance would give it less often than this.
BY_CHANCE = 0.05
NEW, GROWING, STEADY, DROPPED = "new", "growing", "steady", "no longer raised"


def course_of(is_recent: np.ndarray, usual_share: float) -> str:
    """From whether each paper that raises a problem is recent, and the share of all statements that are."""
    papers, recent = len(is_recent), int(is_recent.sum())
    if recent == papers:
        return NEW
    if not recent and (1 - usual_share) ** papers < BY_CHANCE:
        return DROPPED
    return GROWING if recent and bdtrc(recent - 1, papers, usual_share) < BY_CHANCE else STEADY


def with_earlier_ids(
    problems: pl.DataFrame, evidence: pl.DataFrame, earlier_evidence: pl.DataFrame
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Each problem takes the id of the earlier one with which it shares most statements, if no other has more claim."""
    earlier = earlier_evidence.select("paper_id", "sentence", earlier_id="question_id")
    pairs = evidence.join(earlier, on=["paper_id", "sentence"]).group_by("question_id", "earlier_id").len()
    smaller = pl.min_horizontal(pl.col("len").sum().over("question_id"), pl.col("len").sum().over("earlier_id"))
    claims = pairs.filter(pl.col("len") >= STAYED_TOGETHER * smaller).sort(
        -pl.col("len").cast(pl.Int64), "earlier_id", "question_id"
    )
    ids, taken = dict[str, str](), set[str]()
    for own, earlier_id, _ in claims.iter_rows():
        if own not in ids and earlier_id not in taken:
            ids[own] = earlier_id
            taken.add(earlier_id)
    # An id comes from a problem's oldest statement, which may since have gone to a problem that is new.
    taken.update(earlier["earlier_id"])
    for own in problems["question_id"]:
        fresh = own
        while own not in ids and fresh in taken:
            fresh += "b"
        ids.setdefault(own, fresh)
    renamed = pl.col("question_id").replace(ids)
    return problems.with_columns(renamed), evidence.with_columns(renamed)
