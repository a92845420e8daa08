"""An attention result in plain words."""

from typing import Any

import polars as pl

from qforecast_assets.study.settings import GROWTH


def estimate_of(metrics: pl.DataFrame, metric: str, model: str = GROWTH, versus: str | None = None) -> dict[str, Any]:
    """Over all cutoffs together. It is empty if there is none."""
    rows = metrics.filter(pl.col("cutoff").is_null(), pl.col("versus").eq_missing(versus), model=model, metric=metric)
    return next(iter(rows.drop_nulls("value").to_dicts()), {})


def attention_sentences(metrics: pl.DataFrame) -> list[str]:
    """From the metrics of one question set."""
    auc = estimate_of(metrics, "auc")
    if not auc:
        return ["The questions that were counted all went the same way, or have no forecast, so nothing can be ranked."]
    sentences = [
        f"Given a question that rose and one that did not, the model {GROWTH} had ranked them the right way "
        f"{auc['value']:.0%} of the time. Chance is 50%."
    ]
    if gain := estimate_of(metrics, "auc", versus="persistence"):
        verdict = "too few questions tell whether it is better"
        if gain["low"] is not None:
            word = "better" if gain["low"] > 0 else "worse" if gain["high"] < 0 else "not clearly better or worse"
            verdict = f"{GROWTH} is {word}"
        baseline = estimate_of(metrics, "auc", "persistence")["value"]
        sentences.append(f"Assuming that recent trends persist gives {baseline:.0%}, and {verdict}.")
    top, bottom = estimate_of(metrics, "top_tenth_ratio"), estimate_of(metrics, "bottom_tenth_ratio")
    if top and bottom:
        sentences.append(
            f"Its top tenth came to {top['value']:.1f} times their earlier share of the field's papers, and its "
            f"bottom tenth to {bottom['value']:.1f} times."
        )
    if coverage := estimate_of(metrics, "coverage"):
        sentences.append(f"Its 80% intervals held {coverage['value']:.0%} of the outcomes.")
    return sentences
