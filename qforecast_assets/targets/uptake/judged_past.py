"""The last years before a cutoff, judged as the years after it will be."""

import numpy as np
import polars as pl

from qforecast_assets.common.text.rarity import Rarity
from qforecast_assets.common.text.search import presence
from qforecast_assets.common.text.sentences import split_sentences
from qforecast_assets.common.text.subject import FRAME_STEMS
from qforecast_assets.common.text.terms import count_terms
from qforecast_assets.forecasting.features.feature import Asked
from qforecast_assets.literature.relevance.local_judge import LocalJudge
from qforecast_assets.literature.retrieval import retrieve_by_subject

NO_CANDIDATE = -5.0
RESTATED_SHARE, FEWEST_STEMS = 0.8, 5


def likely_sources(candidates: pl.DataFrame, rarity: Rarity) -> pl.DataFrame:
    """The papers with a sentence that a question restates. Left in, they would make it look taken up."""
    sentences = split_sentences(candidates)
    stems = count_terms(pl.concat([sentences["question"], sentences["sentence"]])).stemmed
    weights, present, half = rarity.shares(stems, FRAME_STEMS), presence(stems.matrix), len(sentences)
    of_question = weights[:half].multiply(present[half:])
    of_sentence = weights[half:].multiply(present[:half])
    restated = np.maximum(of_question.sum(axis=1), of_sentence.sum(axis=1)) >= RESTATED_SHARE
    return sentences.filter(restated & ((of_question > 0).sum(axis=1) >= FEWEST_STEMS))["question_id", "paper_id"]


def best_log_odds(questions: pl.DataFrame, scored: pl.DataFrame) -> pl.DataFrame:
    best = scored.group_by("question_id").agg(persistence=pl.col("log_odds").max())
    joined = questions.join(best, on="question_id", how="left", maintain_order="left")
    return joined.select(pl.col("persistence").fill_null(NO_CANDIDATE).clip(lower_bound=NO_CANDIDATE))


def latest_candidates(asked: Asked) -> pl.DataFrame:
    """Of the whole field, without the papers that a question comes from."""
    window, sources = asked.past.latest, asked.evidence.select("question_id", "paper_id").drop_nulls()
    unsourced = asked.questions.join(sources, on="question_id", how="anti", maintain_order="left")
    if len(unsourced):
        sources = pl.concat([sources, likely_sources(retrieve_by_subject(unsourced, window), window.rarity)])
    return retrieve_by_subject(asked.questions, window, leave_out=sources)


def field_persistence(column: str, judge: str, asked: Asked) -> pl.DataFrame:
    scored = LocalJudge(judge).score(latest_candidates(asked))
    return best_log_odds(asked.questions, scored).rename({"persistence": column})
