"""Which statements raise the question that another one puts."""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy import sparse

from qforecast_assets.forecasting.questions.problems.gaps import Kind
from qforecast_assets.forecasting.questions.problems.key_words import word_pairs
from qforecast_assets.forecasting.questions.problems.pool import Group, Pool

# Shares are of a text's key words, weighed by their rarity. Two statements are compared only if they share this much.
WORTH_COMPARING = 0.5
# The same in other words: a cosine. The same in the same words: a share, both ways, and a cosine.
PARAPHRASE, SAME_WORDS, WITH_SAME_WORDS = 0.82, 0.66, 0.6
# A subject is narrow if no more than this share of the statements, or this many, have all its words.
NARROW_SHARE, ALWAYS_NARROW = 0.007, 12
# A statement is near if the cosine, plus so much of the share, reaches this. That is enough where few are near.
WORDS_COUNT, NEAR, FEW = 0.4, 0.88, 10
# So many statements may make a problem by their meaning alone. Any more must have its very words.
BY_MEANING_ALONE = 4
# The cosine that a statement needs if only its surroundings name the subject.
ON_THE_TITLES_WORD = 0.72
# "X is ignored" and "X is costly" are not raised by saying that X is hard.
OWN_KIND_ONLY = {Kind.NEGLECTED, Kind.RELIED_ON, Kind.COSTLY}
SEEDS_AT_ONCE = 256


def comparable(pool: Pool, seeds: Sequence[int]) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """For each seed, the statements whose sentence and title have enough of its words, and their shares."""
    holders = pool.words_around.T.tocsr()
    for start in range(0, len(seeds), SEEDS_AT_ONCE):
        shared = sparse.csr_array(pool.word_shares[seeds[start : start + SEEDS_AT_ONCE]] @ holders)
        for begin, end in zip(shared.indptr, shared.indptr[1:], strict=False):
            enough = shared.data[begin:end] >= WORTH_COMPARING
            yield shared.indices[begin:end][enough], shared.data[begin:end][enough]


def says_the_same(pool: Pool, seed: int, row: int, cosine: float) -> bool:
    """A short question must not take every statement about some detail of its subject."""
    words, others = pool.word_sets[seed], pool.word_sets[row]
    if pool.kinds[row] == Kind.LOOSE:
        return pool.texts[seed].removeprefix("the ") in pool.texts[row]
    if (
        (words ^ others) & pool.contrasts
        or words & pool.aspects - others
        or pool.rarest(seed) not in pool.around_sets[row]
    ):
        return False
    shared = pool.weight(words & others) / max(pool.weight(words), pool.weight(others))
    return shared >= SAME_WORDS if cosine < PARAPHRASE else shared >= WORTH_COMPARING


def raising(pool: Pool, seeds: Sequence[int]) -> dict[int, np.ndarray]:
    """For each seed, the statements that raise its question, itself among them."""
    pairs = zip(seeds, comparable(pool, seeds), strict=True)
    return {seed: np.array(sorted(raisers_of(pool, seed, *others))) for seed, others in pairs}


def raisers_of(pool: Pool, seed: int, others: np.ndarray, shares: np.ndarray) -> set[int]:
    if pool.kinds[seed] in OWN_KIND_ONLY:
        is_akin = [pool.kinds[row] in OWN_KIND_ONLY for row in others.tolist()]
        others, shares = others[is_akin], shares[is_akin]
    cosines = pool.vectors[others] @ pool.vectors[seed]
    close = zip(others[cosines >= WITH_SAME_WORDS].tolist(), cosines[cosines >= WITH_SAME_WORDS], strict=True)
    same = {seed, *(row for row, cosine in close if says_the_same(pool, seed, row, cosine))}
    near = others[cosines + WORDS_COUNT * shares >= NEAR].tolist()
    if len(near) <= FEW:
        return same.union(near)
    # Where many statements are near, the subject has many problems, and only the words can tell them apart.
    subject, asked = pool.subject_of(seed), pool.word_sets[seed] & pool.aspects
    if pool.count_with(subject) > max(NARROW_SHARE * len(pool), ALWAYS_NARROW):
        return same
    return same.union(row for row in near if subject | asked <= pool.around_sets[row])


def confirmed(pool: Pool, lead: int, group: Group) -> Group:
    """Merging links like to like, so a large group is checked once more against the question that it ends with."""
    if len(group) <= BY_MEANING_ALONE:
        return group
    subject, pairs = pool.subject_of(lead), word_pairs(pool.texts[lead])

    def holds(row: int, cosine: float) -> bool:
        is_loose = pool.kinds[row] == Kind.LOOSE
        if pool.kinds[row] == Kind.NAMED and pool.word_sets[row] >= subject:
            return True
        if not is_loose and cosine >= PARAPHRASE and pool.rarest(lead) in pool.around_sets[row]:
            return True
        # "Black holes of stellar mass" are not "the mass of black holes in stellar systems".
        around = f" {pool.in_order[row]} "
        apart = sum(f" {one} " in around and f" {one} {other} " not in around for one, other in pairs)
        if 3 * apart > len(pairs) or not subject <= pool.around_sets[row]:
            return False
        return cosine >= (WITH_SAME_WORDS if pool.rarest(lead) in pool.word_sets[row] else ON_THE_TITLES_WORD)

    cosines = pool.vectors[group] @ pool.vectors[lead]
    doubts = {
        row: (row != lead and not holds(row, cosine), -cosine) for row, cosine in zip(group, cosines, strict=True)
    }
    sure = sum(not is_doubtful for is_doubtful, _ in doubts.values())
    return sorted(sorted(group, key=doubts.__getitem__)[: max(sure, BY_MEANING_ALONE)])
