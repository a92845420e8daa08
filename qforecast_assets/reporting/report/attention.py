"""The report's section on attention."""

from typing import Any

import polars as pl

from qforecast_assets.reporting.attention.listing import choose_cohort, open_questions
from qforecast_assets.reporting.attention.summary import attention_sentences, estimate_of
from qforecast_assets.study.cohort import CENSUS
from qforecast_assets.study.folder import StudyFolder
from qforecast_assets.study.instruments import attention_instrument
from qforecast_assets.study.sealed import has_census
from qforecast_assets.study.settings import ATTENTION_MODELS

LISTED = 8


def attention_result(study: StudyFolder, metrics: pl.DataFrame) -> dict[str, Any] | None:
    metrics = metrics.filter(instrument=attention_instrument(study.settings))
    if metrics.is_empty():
        return None
    sets = metrics.partition_by("question_set")
    rows = [
        auc | {"gain": estimate_of(of_set, "auc", model, "persistence")}
        for of_set in sets
        for model in reversed(ATTENTION_MODELS)
        if (auc := estimate_of(of_set, "auc", model))
    ]
    return {"sentences": attention_sentences(sets[0]), "instrument": metrics["instrument"][0], "rows": rows}


def latest_census(study: StudyFolder) -> dict[str, Any] | None:
    if not has_census(study):
        return None
    cohort = choose_cohort(study, None, CENSUS)
    rows = open_questions(study, cohort)
    lists = {
        "Likeliest to rise": rows.filter(outlook="rising"),
        "Likeliest to fade": rows.filter(outlook="fading").reverse(),
        "Neglected: raised by several groups, with few papers close": rows.filter("neglected").sort(
            "groups", descending=True, maintain_order=True
        ),
    }
    shown = {title: listed.head(LISTED).to_dicts() for title, listed in lists.items() if len(listed)}
    return {"cutoff": cohort.cutoff, "total": len(rows), "lists": shown}
