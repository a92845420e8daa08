"""Judging a sample again, to measure how much a label depends on its judge."""

from collections.abc import Callable
from functools import cache

import numpy as np
import polars as pl

from qforecast_assets.common.errors import QforecastError, ServiceError
from qforecast_assets.literature.corpus.literature import Literature
from qforecast_assets.literature.corpus.period import WHOLE_FIELD
from qforecast_assets.literature.papers.versions import fetch_versions
from qforecast_assets.literature.retrieval import describe_given
from qforecast_assets.outcomes.outcome import open_judge
from qforecast_assets.outcomes.verdicts import NoLabel
from qforecast_assets.study.folder import StudyFolder
from qforecast_assets.study.instruments import judge_name
from qforecast_assets.study.ledger.instrument import Instrument
from qforecast_assets.study.rounds import read_round
from qforecast_assets.study.sealed import read_cohort
from qforecast_assets.study.storage import tables


def sample_judged(
    study: StudyFolder, instrument: str, size: int, eligible: Callable[[pl.DataFrame], pl.DataFrame] = pl.DataFrame
) -> pl.DataFrame:
    """The candidates of a sample of judged questions, stratified by cohort, source and label.

    `eligible` narrows the questions, which it gets in random order.
    `question_id` is made unique across cohorts; `original_id` keeps the cohort's own.
    """
    entries = [e for (_, name), e in sorted(study.ledger.labellings().items()) if name == instrument and not e.imported]
    if not entries:
        raise QforecastError(f"There are no {instrument} labels with candidates yet. Run `qforecast run` first.")
    keys = ["cutoff", "question_set", "question_id"]
    candidates = pl.concat(read_round(study, entry, tables.CANDIDATES) for entry in entries).drop_nulls("relation")
    labels = pl.concat(read_round(study, entry) for entry in entries).select(*keys, "addressed", "observed_through")
    questions = pl.concat(read_cohort(study, entry.cohort)[0] for entry in entries).join(labels, on=keys)
    judged = questions.join(candidates, on=keys, how="semi").sort(keys)
    if judged.is_empty():
        raise QforecastError(f"No question had a candidate worth judging under {instrument}.")
    shuffled = eligible(judged[np.random.default_rng(study.settings.seed).permutation(len(judged))])
    # Even steps through the sorted strata give each its share.
    ordered = shuffled.sort("cutoff", "question_set", "source", "addressed", maintain_order=True)
    chosen = ordered[np.unique(np.linspace(0, len(ordered) - 1, min(size, len(ordered))).round().astype(int))]
    sample = chosen.join(candidates, on=keys).sort(*keys, "rank")
    return sample.with_columns(original_id="question_id", question_id=pl.concat_str(keys, separator="/"))


def judge_again(study: StudyFolder, instrument: str, choice: str, size: int) -> pl.DataFrame:
    """The stored label and the new one, in columns named for their judges. Nothing is stored."""
    sample, outcome = sample_judged(study, instrument, size), cache(Literature(study).period)
    texts = fetch_versions(study, sample["version_id"]).drop("paper_id")
    papers = texts.join(sample["version_id", "paper_id"].unique(), on="version_id")
    if Instrument(instrument).is_over_field:
        sample = sample.with_columns(subfield=pl.lit(WHOLE_FIELD))
    cells = sample.group_by("cutoff", "observed_through", "subfield", maintain_order=True)
    candidates = pl.concat(
        describe_given(
            cell.unique("question_id", maintain_order=True),
            papers.join(cell, on=["version_id", "paper_id"], how="semi"),
            cell,
            *outcome(cutoff, through).weights(subfield),
            most=len(cell),
        )
        for (cutoff, through, subfield), cell in cells
    )
    if Instrument(instrument).is_over_field:
        # That search measures similarity by stems.
        candidates = candidates.update(sample["question_id", "paper_id", "similarity"], on=["question_id", "paper_id"])
    name = judge_name(study.settings.model_copy(update={"judge": choice}))
    same = Instrument(instrument).maker == name
    verdicts = open_judge(study, choice, cached=not same).judge(candidates)
    failures = [verdict for verdict in verdicts.values() if isinstance(verdict, NoLabel)]
    if len(failures) == len(verdicts) or any(failure.state == "waiting" for failure in failures):
        raise ServiceError(max(failures, key=lambda failure: failure.state).reason)
    first = sample.unique("question_id", maintain_order=True)
    second = [getattr(verdicts[question], "addressed", None) for question in first["question_id"]]
    return pl.DataFrame({instrument: first["addressed"], f"{name} (again)" if same else name: second})
