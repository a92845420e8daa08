"""Which statements raise the question that another one puts."""

from collections.abc import Sequence

import numpy as np
import polars as pl
from scipy import sparse
from scipy.special import expit

from qforecast_assets.forecasting.questions.abbreviations import searched_words
from qforecast_assets.forecasting.questions.open_questions.words import stems_of
from qforecast_assets.forecasting.questions.problems.gaps import Kind
from qforecast_assets.forecasting.questions.problems.pool import Pool
from qforecast_assets.forecasting.questions.problems.troubles import BY_NAME, IS_SHORT, name_in
from qforecast_assets.forecasting.questions.problems.weights import RAISING, log_odds, weights_of

# A statement is compared with a question if its sentence and title have this share of the question's key words,
# weighed by their rarity. Unless they have all, their cosine plus some of that share must also reach NEAR.
WORTH_COMPARING, ALL, NEAR, WORDS_COUNT = 0.4, 0.999, 0.72, 0.35
SEEDS_AT_ONCE, PAIRS_AT_ONCE = 256, 20_000


def raising(pool: Pool, seeds: Sequence[int], least: float) -> pl.DataFrame:
    """A row for each `seed` and each statement, `row`, whose `chance` of raising its question is at least so much."""
    found = []
    needed = {seed: {pool.rarest(seed)} if pool.asks_what_is_so(seed) else set() for seed in seeds}
    holders = pool.words_around.T.tocsr()
    for start in range(0, len(seeds), SEEDS_AT_ONCE):
        some = np.array(seeds[start : start + SEEDS_AT_ONCE])
        shared = sparse.coo_array(pool.word_shares[some] @ holders)
        pairs = pl.DataFrame({"seed": some[shared.row], "row": shared.col.astype(int), "share": shared.data})
        for part in pairs.filter(pl.col("share") >= WORTH_COMPARING).iter_slices(PAIRS_AT_ONCE):
            ones, rows, shares = (column.to_numpy() for column in part)
            is_near = (shares * WORDS_COUNT + dots(pool.vectors, ones, rows) >= NEAR) | (shares >= ALL)
            near = [at for at in np.flatnonzero(is_near).tolist() if needed[ones[at]] <= pool.around_sets[rows[at]]]
            if near:
                chances = chances_of_raising(pool, ones[near], rows[near])
                found.append(part[near].select("seed", "row", chance=chances).filter(pl.col("chance") >= least))
    return pl.concat(found).sort("seed", "row")


def chances_of_raising(pool: Pool, seeds: np.ndarray, rows: np.ndarray) -> np.ndarray:
    return np.asarray(expit(log_odds(weights_of(RAISING, pool), raising_measures(pool, seeds, rows))))


def dots(vectors: np.ndarray, ones: np.ndarray, others: np.ndarray) -> np.ndarray:
    # As one expression, this takes mypy minutes.
    left, right = vectors[ones], vectors[others]
    products: np.ndarray = np.vecdot(left, right)
    return products


def says_verbatim(pool: Pool, seeds: np.ndarray, rows: np.ndarray) -> np.ndarray:
    holders = {seed: set(pool.sentence_index.holding(searched_words(pool.texts[seed])).tolist()) for seed in set(seeds)}
    return np.array([row in holders[seed] for seed, row in zip(seeds.tolist(), rows.tolist(), strict=True)], bool)


def raising_measures(pool: Pool, seeds: np.ndarray, rows: np.ndarray) -> pl.DataFrame:
    asked, subjects = pool.word_shares[seeds], pool.subject_shares[seeds]
    texts, sentences, around = pool.words[rows], pool.in_sentence[rows], pool.words_around[rows]

    def held(shares: sparse.csr_array, words: sparse.csr_array) -> np.ndarray:
        return np.asarray(shares.multiply(words).sum(axis=1))

    def lacks(kind: frozenset[int], words: sparse.csr_array) -> np.ndarray:
        columns = sorted(kind)
        return held(asked[:, columns], words[:, columns]) < asked[:, columns].sum(axis=1) * ALL

    ones, others = pool.rows["kind", "question"][seeds], pool.rows["kind", "sentence"][rows]
    is_whole, is_trouble = held(asked, sentences) >= ALL, ones["kind"].is_in(list(BY_NAME)).to_numpy()
    is_task = ones["question"].str.starts_with("How can").to_numpy() & ~is_trouble
    distinct, places = np.unique(seeds, return_inverse=True)
    is_shortage = np.array([name_in(pool.texts[seed])[1] for seed in distinct], bool)[places]
    breadth = np.log1p([pool.count_with(pool.subject_of(seed)) if pool.word_sets[seed] else 0 for seed in distinct])[
        places
    ]
    fillers = np.array([len(set(stems_of(pool.texts[seed]))) - len(pool.word_sets[seed]) for seed in distinct])[places]
    is_puzzle, is_verbatim = (ones["kind"] == Kind.NAMED).to_numpy(), says_verbatim(pool, seeds, rows)
    cosines = dots(pool.vectors, seeds, rows)
    measures = {
        **{f"is {kind}": others["kind"] == kind for kind in Kind},
        "same kind": ones["kind"] == others["kind"],
        "asks of a trouble": is_trouble,
        "asks of a task": is_task,
        "asks of a puzzle": is_puzzle,
        "breadth": breadth,
        "one key word": np.diff(asked.indptr) == 1,
        "verbatim": is_verbatim,
        # "Lithium" is no trouble, and "the lithium problem" is.
        "verbatim for a puzzle": is_verbatim & is_puzzle,
        "other words unless verbatim": np.clip(fillers, 0, 3) * ~is_verbatim,
        "breadth for an unknown": breadth * ~(is_task | is_trouble),
        "breadth unless verbatim": breadth * ~is_verbatim,
        "breadth for a puzzle unless verbatim": breadth * (is_puzzle & ~is_verbatim),
        "cosine": cosines,
        "cosine for a task": cosines * is_task,
        "cosine from average": dots(pool.vectors_from_average, seeds, rows),
        "cosine of words around": held(pool.unit_words[seeds], pool.unit_words[rows]),
        "words around": held(asked, around),
        "words in sentence for a trouble": held(asked, sentences) * is_trouble,
        "all words in sentence": is_whole,
        "all words in text": held(asked, texts) >= ALL,
        "words in order": [
            whole and f" {pool.own_words[seed]} " in f" {pool.sentence_words[row]} "
            for whole, seed, row in zip(is_whole.tolist(), seeds.tolist(), rows.tolist(), strict=True)
        ],
        "subject in sentence": held(subjects, sentences),
        "subject in text": held(subjects, texts),
        "its words in question": held(pool.word_shares[rows], pool.words[seeds]),
        "key words": np.minimum(np.diff(asked.indptr), 8),
        "lacks the aspect": lacks(pool.aspects, sparse.csr_array((texts + sentences).sign())),
        # Such as "short" or "early".
        "lacks a contrast": lacks(pool.contrasts, around),
        "lacks the shortage": is_shortage & ~others["sentence"].str.contains(IS_SHORT).to_numpy(),
    }
    return pl.DataFrame(measures)
