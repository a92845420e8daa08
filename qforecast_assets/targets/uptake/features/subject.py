"""v5's features: how closely past papers speak to a question's subject, whatever frames it."""

import re
from collections import Counter
from functools import partial
from typing import Any

import numpy as np
import polars as pl

from qforecast_assets.common.text.rarity import Rarity
from qforecast_assets.common.text.search import by_block, row_means, top
from qforecast_assets.common.text.subject import ASKING_STEMS, is_asked, spellings, subjects
from qforecast_assets.common.text.terms import count_terms
from qforecast_assets.forecasting.features.feature import Asked, Feature
from qforecast_assets.literature.corpus.window import Window
from qforecast_assets.literature.embeddings.embedder import as_matrix, embed, unit
from qforecast_assets.literature.embeddings.space import Space
from qforecast_assets.literature.relevance.cross_encoder import IRRELEVANT, RELEVANCE
from qforecast_assets.literature.retrieval import credits
from qforecast_assets.study.storage import feature_columns
from qforecast_assets.targets.uptake.features.coverage import mean_of_best
from qforecast_assets.targets.uptake.long_forms import in_full

NEAREST, SHORTLIST, BEST_READ, NAMED_TERMS = 10, 6, 3, 4
SHORTEST_QUOTE = 40
# Breadth is whole up to the first number of terms, and gone at the second.
FEW_TERMS, MANY_TERMS = 10, 16
# Similarity, as a share of the embedder's threshold for "near". A short question far from the field is not broad.
OFF_TOPIC, ON_TOPIC = 0.45, 0.7
TYPES = {
    "subject_remainder": pl.Binary,
    "subject_paper": pl.String,
    "subject_topic": pl.String,
    "subject_gap": pl.String,
}
Columns = dict[str, Any]


def letters(text: str) -> str:
    return re.sub(r"[\W_]+", "", text.lower())


def quoted_from(subject: str, texts: list[str]) -> list[bool]:
    quote = letters(subject)
    return [len(quote) >= SHORTEST_QUOTE and quote in letters(text) for text in texts]


def remainders_of(vectors: np.ndarray, topics: np.ndarray) -> list[bytes]:
    remainders = vectors - topics * (vectors * topics).sum(axis=1, keepdims=True)
    return [row.round(6).astype("<f4").tobytes() for row in remainders]


def search(
    about: pl.Series, coverage: np.ndarray, vectors: np.ndarray, papers: np.ndarray, texts: pl.Series
) -> Columns:
    """Some subjects against one window. A paper that a question quotes raised it, and is no sign of uptake."""
    cosines, shortlists = vectors @ papers.T, []
    for row, likely in enumerate(top(cosines + coverage / 2, NEAREST)[0]):
        quoted = np.array(quoted_from(about[row], texts.gather(likely).to_list()), bool)
        coverage[row, likely[quoted]] = cosines[row, likely[quoted]] = 0
        shortlists.append(likely[~quoted][:SHORTLIST].tolist())
    nearest, similarities = top(cosines, NEAREST)
    return {
        "subject_coverage": mean_of_best(coverage),
        "subject_similarity": row_means(similarities),
        "subject_remainder": remainders_of(vectors, unit(papers[nearest].sum(axis=1))),
        "shortlist": pl.Series(shortlists, dtype=pl.List(pl.Int64)),
    }


def shortlisted(questions: pl.DataFrame, window: Window, space: Space, rarity: Rarity) -> pl.DataFrame:
    """All but the cross-encoder's part, with the papers that it is to read."""
    about = subjects(questions["question"])
    stems = count_terms(about).stemmed
    shares, credit = rarity.shares(stems, ASKING_STEMS), credits(stems, window)
    vectors = as_matrix(embed(space.embedder, in_full(about, window), "questions")).astype(float)
    papers = space.paper_vectors(window).reshape(len(window), vectors.shape[1]).astype(float)
    table = by_block(
        len(about),
        len(window),
        lambda rows: search(about[rows], (shares[rows] @ credit).toarray(), vectors[rows], papers, window.texts),
    )
    by_paper, vocabulary = credit.T.tocsr(), stems.vocabulary.to_numpy()
    named = [
        name_terms(words, Counter(vocabulary[by_paper[shortlist].indices]))
        for words, shortlist in zip(spellings(about), table["shortlist"].to_list(), strict=True)
    ]
    cited = window.papers.select(pl.format("“{}” ({})", "title", pl.col("published").dt.year())).to_series()
    lists = {"texts": window.texts, "cited": cited}
    return table.with_columns(
        about,
        *pl.DataFrame(named, dict.fromkeys(["subject_topic", "subject_gap"], pl.String), orient="row"),
        *(pl.Series(name, [values.gather(rows) for rows in table["shortlist"]]) for name, values in lists.items()),
        terms=(shares > 0).sum(axis=1),
        asked=is_asked(questions["question"], about),
    )


def name_terms(words: dict[str, str], papers_with: Counter[str]) -> tuple[str, str]:
    """The words that most of the shortlist uses, and those that none of it does, in the question's order."""
    counts = {word: papers_with[stem] for stem, word in words.items()}
    commonest = sorted(counts, key=lambda word: -counts[word])[:NAMED_TERMS]
    shared = [word for word in counts if word in commonest and counts[word]]
    return ", ".join(shared), ", ".join([word for word in counts if not counts[word]][:NAMED_TERMS])


def breadth(table: pl.DataFrame, near: float) -> pl.Series:
    """From 0 to 1. Null for a statement, where being short means only that it leans on its context."""
    brief = np.interp(table["terms"], [FEW_TERMS, MANY_TERMS], [1, 0])
    on_topic = np.interp(table["subject_similarity"] / near, [OFF_TOPIC, ON_TOPIC], [0, 1])
    return table.select(subject_breadth=pl.when(asked=1).then(pl.lit(np.asarray(brief * on_topic)))).to_series()


def with_readings(table: pl.DataFrame) -> pl.DataFrame:
    """The cross-encoder reads every subfield's shortlists in one go, under one progress bar."""
    pairs = table.select("subject", "texts", "cited").with_row_index().explode("texts", "cited").drop_nulls("texts")
    read = pairs.with_columns(score=RELEVANCE.scores(pairs["subject", "texts"].rows()))
    best = read.group_by("index").agg(
        subject_relevance=pl.col("score").top_k(BEST_READ).sort().mean(),
        subject_paper=pl.col("cited").get(pl.col("score").arg_max()),
    )
    joined = table.with_row_index().join(best, on="index", how="left", maintain_order="left")
    return joined.with_columns(pl.col("subject_relevance").fill_null(IRRELEVANT))


def compute(asked: Asked) -> pl.DataFrame:
    if asked.space is None:
        return pl.DataFrame()
    table = asked.by_subfield(partial(shortlisted, space=asked.space, rarity=asked.past.rarity))
    return with_readings(table.with_columns(breadth(table, asked.space.low)))


FEATURE = Feature(feature_columns.SUBJECT, compute, needs_embedder=True, needs_cross_encoder=True, types=TYPES)
