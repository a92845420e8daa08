"""The evidence behind an attention forecast, in sentences that cite past papers."""

from textwrap import shorten

import numpy as np
import polars as pl

from qforecast_assets.literature.nearness import FieldPapers, within_radii

LONGEST_TITLE = 100
REASONS = pl.Schema({"question_id": pl.String(), "reasons": pl.List(pl.String)})


def reasons(
    radii: pl.DataFrame, sources: pl.DataFrame, past: FieldPapers, weights: pl.DataFrame, horizon_years: int
) -> pl.DataFrame:
    """Up to three sentences for every question, in order."""
    recent, rows = past.in_last(horizon_years), []
    period = "the last year" if horizon_years == 1 else f"the last {horizon_years} years"
    found = zip(radii["question_id"], within_radii(radii, weights, past), past.positions(radii, sources), strict=True)
    for question_id, (positions, similarities), own in found:
        others = ~np.isin(positions, own)
        near, sentences = positions[others], []
        if len(near):
            sentences.append(
                f"{recent[near].sum()} of its {len(near)} near papers ({recent[near].mean():.0%}) appeared in "
                f"{period}, against {np.count_nonzero(recent) / len(past):.0%} of the field's."
            )
            sentences.append(closest_work(past, near, similarities[others], recent[near]))
        else:
            sentences.append("Too few past papers are similar to it for a forecast.")
        if len(own):
            sentences.append(raised_by(past, own))
        rows.append((question_id, sentences))
    return pl.DataFrame(rows, REASONS, orient="row")


def cite(past: FieldPapers, position: int) -> str:
    title, published = past.papers["title"][int(position)], past.papers["published"][int(position)]
    return f'"{shorten(title or "Untitled", LONGEST_TITLE, placeholder="...")}" ({published.year})'


def closest_work(past: FieldPapers, near: np.ndarray, similarities: np.ndarray, recent: np.ndarray) -> str:
    if recent.any():
        return f"The closest recent paper is {cite(past, near[recent][similarities[recent].argmax()])}."
    return f"The latest near paper is {cite(past, near[-1])}."


def raised_by(past: FieldPapers, own: np.ndarray) -> str:
    if len(own) == 1:
        return f"Raised by {cite(past, own[0])}."
    since = past.papers["published"][int(own[0])].year
    return f"Raised by {len(own)} papers since {since}, most recently {cite(past, own[-1])}."
