"""The baseline of rule 8: would the local judge have called the question addressed in the years just past?"""

from functools import partial

import numpy as np
import polars as pl

from qforecast_assets.common.dates import add_years
from qforecast_assets.common.text.rarity import Rarity
from qforecast_assets.common.text.search import presence
from qforecast_assets.common.text.sentences import split_sentences
from qforecast_assets.common.text.subject import FRAME_STEMS
from qforecast_assets.common.text.terms import count_terms
from qforecast_assets.forecasting.features.feature import Asked, Feature
from qforecast_assets.literature.corpus.window import Window
from qforecast_assets.literature.relevance.local_judge import LocalJudge
from qforecast_assets.literature.retrieval import retrieve
from qforecast_assets.study.settings import LOCAL_V1
from qforecast_assets.study.storage import feature_columns

NO_CANDIDATE = -5.0
# Of local-v2's eight candidates. The best is among these for 19 questions in 20.
MOST_READ = 4
RESTATED_SHARE, FEWEST_STEMS = 0.8, 5


def likely_sources(questions: pl.DataFrame, window: Window, rarity: Rarity) -> pl.DataFrame:
    """The papers with a sentence that a question restates. Left in, they would make it look taken up."""
    sentences = split_sentences(retrieve(questions, window, rarity))
    stems = count_terms(pl.concat([sentences["question"], sentences["sentence"]])).stemmed
    weights, present, half = rarity.shares(stems, FRAME_STEMS), presence(stems.matrix), len(sentences)
    of_question = weights[:half].multiply(present[half:])
    of_sentence = weights[half:].multiply(present[:half])
    restated = np.maximum(of_question.sum(axis=1), of_sentence.sum(axis=1)) >= RESTATED_SHARE
    return sentences.filter(restated & ((of_question > 0).sum(axis=1) >= FEWEST_STEMS))["question_id", "paper_id"]


def persistence_feature(
    questions: pl.DataFrame, evidence: pl.DataFrame, window: Window, rarity: Rarity, years: int, judge: LocalJudge
) -> pl.DataFrame:
    """The best candidate's log-odds, leaving out the question's own source papers."""
    just_before = window.where(pl.col("published_from") > add_years(window.end, -years))
    known = evidence.select("question_id", "paper_id").join(window.papers, on="paper_id", how="semi")
    unsourced = questions.join(known, on="question_id", how="anti", maintain_order="left")
    sources = pl.concat([known, likely_sources(unsourced, just_before, rarity)]) if len(unsourced) else known
    candidates = retrieve(questions, just_before, rarity, leave_out=sources)
    best = judge.score(candidates, MOST_READ).group_by("question_id").agg(persistence=pl.col("log_odds").max())
    joined = questions.join(best, on="question_id", how="left", maintain_order="left")
    return joined.select(pl.col("persistence").fill_null(NO_CANDIDATE).clip(lower_bound=NO_CANDIDATE))


def persistence_by(judge: str, asked: Asked) -> pl.DataFrame:
    def measure(questions: pl.DataFrame, window: Window) -> pl.DataFrame:
        past = asked.past
        return persistence_feature(
            questions, asked.evidence, window, past.rarity, past.horizon_years, LocalJudge(judge)
        )

    return asked.by_subfield(measure)


FEATURE = Feature(feature_columns.PERSISTENCE, partial(persistence_by, LOCAL_V1))
