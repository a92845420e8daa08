"""Each stage beside its baseline, in one run on real abstracts, with a check that both give the same answer.

Usage: stages.py [subfields] [embedding] [cross_encoder] [search] [bootstrap]
"""

import json
import shutil
import subprocess
import sys
import tempfile
import time
from datetime import date
from pathlib import Path

import baselines
import numpy as np
import polars as pl
from real_data import astro_study, data_file

from qforecast_assets.common.dates import add_years
from qforecast_assets.common.estimates import RESAMPLES
from qforecast_assets.common.text.search import Search
from qforecast_assets.common.text.terms import count_terms
from qforecast_assets.evaluation.metrics.score_file import read_scores
from qforecast_assets.evaluation.metrics.skill import skill, strata_of
from qforecast_assets.forecasting.questions.generate import draw_briefs
from qforecast_assets.forecasting.questions.stage import sources_of
from qforecast_assets.literature.corpus.literature import Literature
from qforecast_assets.literature.corpus.membership import refresh_subfields
from qforecast_assets.literature.corpus.subfields import assign_subfields
from qforecast_assets.literature.corpus.window import paper_text
from qforecast_assets.literature.embeddings.embedder import unit
from qforecast_assets.literature.embeddings.minilm import MiniLM
from qforecast_assets.literature.papers.versions import query_versions
from qforecast_assets.literature.relevance.cross_encoder import RELEVANCE
from qforecast_assets.literature.retrieval import nearest_pairs
from qforecast_assets.study.storage.tables import VERSION_SUBFIELDS
from qforecast_assets.targets.uptake.features.neighbourhood import neighbourhood_features


def timed(work):
    started = time.perf_counter()
    return work(), time.perf_counter() - started


def with_sentence_transformers(items):
    here = Path(__file__).parent
    baseline = [here.parent / ".venv-bench/bin/python", here / "pretrained_baseline.py"]
    return json.loads(subprocess.check_output(baseline, input=json.dumps(items), text=True))


def subfields(study):
    papers = query_versions(study, "FROM stored")
    ours, our_time = timed(lambda: assign_subfields(papers, study.field))
    rows = papers.to_dicts()
    theirs, their_time = timed(lambda: baselines.assign_subfields(rows, study.field))
    assert set(ours.rows()) == theirs
    return f"Subfield assignment, {len(papers):,} papers", their_time, our_time, "the same members"


def embedding(study):
    texts = query_versions(study, "FROM stored ORDER BY version_id LIMIT 1000").select(paper_text())["text"].to_list()
    MiniLM().encode(texts[:8])
    ours, our_time = timed(lambda: unit(MiniLM().encode(texts)))
    theirs, their_time = with_sentence_transformers(texts)
    cosines = (ours * theirs).sum(axis=1)
    assert cosines.mean() >= 0.98
    agreement = f"cosine {cosines.mean():.3f}, lowest {cosines.min():.3f}"
    return f"MiniLM, {len(texts):,} abstracts", their_time, our_time, agreement


def cross_encoder(study):
    """On the candidates that the published study's judge saw. Both sides read at most 256 tokens of a pair."""
    verdicts = pl.read_csv(data_file("reference/judge_verdicts.csv"), schema_overrides={"paper_id": pl.String})
    questions = pl.read_ndjson(data_file("reference/labelled_questions.jsonl"), infer_schema_length=None)
    judged = query_versions(study, "FROM stored JOIN verdicts USING (paper_id)", verdicts=verdicts)
    rows = judged.join(questions, on="question_id").sort("question_id", "rank").head(1000)
    pairs = rows.select("question", paper_text()).rows()
    alone = [RELEVANCE.read([pair])[0] for pair in pairs[:8]]
    ours, our_time = timed(lambda: RELEVANCE.read(pairs))
    theirs, their_time = with_sentence_transformers(pairs)
    correlation, gap = np.corrcoef(ours, theirs)[0, 1], np.abs(np.subtract(ours, theirs)).mean()
    assert ours[:8] == alone and correlation >= 0.99
    return f"Cross-encoder, {len(pairs):,} pairs", their_time, our_time, f"correlation {correlation:.3f}, gap {gap:.2f}"


def search(study):
    """Both sides mine each cell, and then search its past and outcome windows for the same 25 real questions."""
    cutoffs = [date(year, 12, 31) for year in range(2007, 2017)]
    published = pl.read_ndjson(data_file("reference/labelled_questions.jsonl"), infer_schema_length=None)
    questions = {name: cell.tail(25) for (name,), cell in published.group_by("subfield")}
    members = study.store.read_parts(VERSION_SUBFIELDS, refresh_subfields(study))
    shelves = query_versions(study, "FROM stored JOIN members USING (version_id)", members=members).partition_by(
        "subfield", as_dict=True
    )

    def ours():
        # From cold: tokenising every paper is part of the time.
        shutil.rmtree(study.root / "derived", ignore_errors=True)
        found, literature = [], Literature(study)
        for cutoff in cutoffs:
            past, outcome = literature.past(cutoff), literature.period(cutoff, study.window_end(cutoff))
            draw_briefs(past, sources_of(study, "generated"), seed=0, by_language_model=False)
            for name, window in past.items():
                found += neighbourhood_features(questions[name], window, study.field)["lexical_top10"].to_list()
                pairs = nearest_pairs(Search(outcome[name].index, count_terms(questions[name]["question"])))
                found += pairs["similarity"].to_list()
        return found

    def theirs():
        found = []
        for cutoff in cutoffs:
            for name in study.field.subfields:
                past, asked = (
                    baselines.between(shelves[name,], add_years(cutoff, -8), cutoff),
                    questions[name]["question"].to_list(),
                )
                baselines.mine(past)
                found += [best.sum() / max(len(best), 1) for best in baselines.nearest(past, asked, 10)]
                later = baselines.between(shelves[name,], cutoff, study.window_end(cutoff))
                found += np.concatenate(baselines.nearest(later, asked, 8)).tolist()
        return found

    (our_result, our_time), (their_result, their_time) = timed(ours), timed(theirs)
    np.testing.assert_allclose(our_result, their_result, atol=1e-9)
    return (
        "Mining, features and retrieval, ten cutoffs",
        their_time,
        our_time,
        f"the same {len(our_result):,} similarities",
    )


def bootstrap(study):
    table = read_scores(data_file("reference/published_scores.csv")).select("cohort", "source", "addressed", "v3")
    ours, our_time = timed(lambda: skill(table, metrics=["auc_within"])["value", "low", "high"].row(0))
    columns = table["addressed"].to_numpy(), table["v3"].to_numpy(), strata_of(table)
    theirs, their_time = timed(lambda: baselines.bootstrap_within(*columns, RESAMPLES))
    np.testing.assert_allclose(ours[0], theirs[0], atol=1e-9)
    np.testing.assert_allclose(ours, theirs, atol=0.01)
    return (
        f"Bootstrap, {RESAMPLES:,} resamples of {len(table)} questions",
        their_time,
        our_time,
        "the same AUC; ends within 0.01",
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        study = astro_study(scratch)
        for stage in (subfields, embedding, cross_encoder, search, bootstrap):
            if stage.__name__ in sys.argv[1:] or len(sys.argv) == 1:
                name, baseline, ours, agreement = stage(study)
                print(
                    f"| {name} | {baseline:.1f} s | {ours:.2f} s | {baseline / ours:.1f}x | {agreement} |", flush=True
                )
