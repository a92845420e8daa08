"""Which statements raise the question that another one puts."""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy import sparse

from qforecast_assets.forecasting.questions.problems.gaps import Kind
from qforecast_assets.forecasting.questions.problems.key_words import word_pairs
from qforecast_assets.forecasting.questions.problems.pool import Pool

# Shares are of a text's key words, weighed by their rarity. Two statements are compared only if they share this much,
# and have this cosine.
WORTH_COMPARING, NOT_UNLIKE = 0.5, 0.45
# A statement is near a question if their cosine reaches this, with what it gains for the share of the subject in its
# own sentence, and what it loses for asking about another aspect.
NEAR, FOR_THE_SUBJECT, FOR_ANOTHER_ASPECT = 0.76, 0.15, -0.12
# Where more are near, the subject has many problems. Then only the words can tell them apart, or far more nearness.
FEW, VERY_NEAR = 5, 0.9
# The share of a question's subject that names it, the cosine that a statement needs with that, and without it.
WHOLE_SUBJECT, WITH_SAME_WORDS, PARAPHRASE = 0.85, 0.6, 0.85
# How near a statement must be if it names the whole of a task.
NEAR_A_TASK = 0.66
# How much of a statement's own subject must be in the question, if its rarest word is, and if not.
MOSTLY, NEARLY_ALL = 0.45, 0.7
TASKS = {Kind.HARD, Kind.FAILING}
SEEDS_AT_ONCE = 256


def raising(pool: Pool, seeds: Sequence[int]) -> dict[int, np.ndarray]:
    """For each seed, the statements that raise its question, itself among them."""
    return {seed: raisers_of(pool, seed, rows) for seed, rows in zip(seeds, comparable(pool, seeds), strict=True)}


def raisers_of(pool: Pool, seed: int, rows: np.ndarray) -> np.ndarray:
    cosines = pool.vectors[rows] @ pool.vectors[seed]
    # That a task is hard does not make it costly.
    if pool.kinds[seed] == Kind.COSTLY:
        cosines *= [pool.kinds[row] == Kind.COSTLY for row in rows.tolist()]
    # Neither its rarest word nor one such as "short" or "early" may be missing.
    needed = pool.word_sets[seed] & pool.contrasts | {pool.rarest(seed)}
    alike = zip(rows[cosines >= NOT_UNLIKE].tolist(), cosines[cosines >= NOT_UNLIKE].tolist(), strict=True)
    possible = {row: cosine for row, cosine in alike if needed <= pool.around_sets[row] and pool.word_sets[row]}
    same = {seed, *(row for row, cosine in possible.items() if says_the_same(pool, seed, row, cosine))}
    nearnesses = {row: nearness(pool, seed, row, cosine) for row, cosine in possible.items()}
    near = {row for row in possible if nearnesses[row] >= NEAR}
    if len(near) > FEW:
        near = {row for row in near if nearnesses[row] >= VERY_NEAR}
    return np.array(sorted(same | near if len(same | near) <= FEW else same))


def comparable(pool: Pool, seeds: Sequence[int]) -> Iterator[np.ndarray]:
    """For each seed, the statements whose sentence and title have enough of its words."""
    holders = pool.words_around.T.tocsr()
    for start in range(0, len(seeds), SEEDS_AT_ONCE):
        shared = sparse.csr_array(pool.word_shares[seeds[start : start + SEEDS_AT_ONCE]] @ holders)
        for begin, end in zip(shared.indptr, shared.indptr[1:], strict=False):
            yield shared.indices[begin:end][shared.data[begin:end] >= WORTH_COMPARING]


def nearness(pool: Pool, seed: int, row: int, cosine: float) -> float:
    said = pool.sentence_sets[row]
    return (
        cosine
        + FOR_THE_SUBJECT * pool.share(pool.subject_of(seed), said)
        + FOR_ANOTHER_ASPECT * bool(pool.word_sets[seed] & pool.aspects - pool.word_sets[row] - said)
    )


def says_the_same(pool: Pool, seed: int, row: int, cosine: float) -> bool:
    words, others, around = pool.word_sets[seed], pool.word_sets[row], pool.around_sets[row]
    subject, asked = pool.subject_of(seed), words & pool.aspects
    if len(words) > 1 and f" {pool.own_words[seed]} " in f" {pool.sentence_words[row]} ":
        return True
    is_named = pool.share(subject, around) >= WHOLE_SUBJECT and keeps_names_whole(pool, seed, row)
    # Whatever is hard about a task is a part of it.
    if (
        subject <= around
        and is_named
        and pool.kinds[seed] in TASKS
        and (pool.questions[seed] or "").startswith("How can")
    ):
        return asked - pool.building <= around and nearness(pool, seed, row, cosine) >= NEAR_A_TASK
    # But a thing has many unknowns: the origin of surges is not the origin of the noise that surges make.
    if not asked | {pool.rarest(seed)} <= others | pool.sentence_sets[row] or (others - words) & pool.contrasts:
        return False
    is_focused = pool.share(pool.subject_of(row), subject) >= (MOSTLY if pool.rarest(row) in words else NEARLY_ALL)
    return is_focused and cosine >= (WITH_SAME_WORDS if is_named else PARAPHRASE)


def keeps_names_whole(pool: Pool, seed: int, row: int) -> bool:
    """ "Black holes of stellar mass" are not "the mass of black holes in stellar systems"."""
    pairs, around = word_pairs(pool.texts[seed]), f" {pool.in_order[row]} "
    apart = sum(f" {one} " in around and f" {one} {other} " not in around for one, other in pairs)
    return 2 * apart <= len(pairs)
