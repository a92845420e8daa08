"""The published candidates, and beside them those that say the same in other words."""

import numpy as np
import polars as pl

from qforecast_assets.common.text.rarity import Rarity
from qforecast_assets.common.text.search import blocks, top
from qforecast_assets.common.text.subject import subjects
from qforecast_assets.literature.corpus.window import Window
from qforecast_assets.literature.embeddings.embedder import as_matrix, embed
from qforecast_assets.literature.embeddings.minilm import MiniLM
from qforecast_assets.literature.retrieval import CANDIDATES, describe_given, retrieve

ADDED = 4


def retrieve_by_meaning(questions: pl.DataFrame, window: Window, rarity: Rarity) -> pl.DataFrame:
    by_wording = retrieve(questions, window, rarity)
    if by_wording.is_empty():
        return by_wording
    asked = as_matrix(embed(MiniLM(), subjects(questions["question"]).to_list(), "questions")).astype(float)
    papers = as_matrix(embed(MiniLM(), window.texts.to_list(), "papers")).T.astype(float)
    nearest = np.vstack([top(asked[rows] @ papers, CANDIDATES + ADDED)[0] for rows in blocks(len(asked), len(window))])
    ids = questions["question_id"].gather(np.indices(nearest.shape)[0].ravel())
    by_meaning = pl.DataFrame([ids, window.papers["paper_id"].gather(nearest.ravel())])
    pairs = pl.concat([by_wording["question_id", "paper_id"], by_meaning]).unique(maintain_order=True)
    pairs = pairs.group_by("question_id").head(CANDIDATES + ADDED)
    return describe_given(questions, window.papers, pairs, window, rarity, CANDIDATES + ADDED)
