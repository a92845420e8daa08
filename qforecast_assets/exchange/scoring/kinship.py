"""Whether the field's work on one thing has to do with its work on another, though no paper may name both."""

from functools import cached_property, lru_cache
from itertools import combinations

import numpy as np
from scipy import sparse
from scipy.cluster.hierarchy import DisjointSet

from qforecast_assets.exchange.scoring.phrases import PRIOR_PAPERS, Phrase
from qforecast_assets.literature.queries.search import Searchable

# Papers that stand for the field, and for a phrase.
FIELD_SAMPLE, PHRASE_SAMPLE = 2000, 300
# A likeness of 0.5 is that of two things that have nothing to do with each other.
AKIN = 0.56
# Two things go together if papers name both at least this share as often as chance would have it.
OF_CHANCE = 0.5


class Kinship:
    def __init__(self, past: Searchable) -> None:
        self.past = past
        self.profile = lru_cache(maxsize=100)(self.find_profile)

    def groups(self, phrases: list[Phrase]) -> list[list[Phrase]]:
        """The phrases that are joined, also through a third."""
        joined = DisjointSet(range(len(phrases)))
        for is_joined in (self.go_together, self.are_akin):
            for one, other in combinations(range(len(phrases)), 2):
                if not joined.connected(one, other) and is_joined(phrases[one], phrases[other]):
                    joined.merge(one, other)
        return [[phrases[number] for number in group] for group in sorted(map(sorted, joined.subsets()))]

    def go_together(self, one: Phrase, other: Phrase) -> bool:
        both = len(np.intersect1d(one.papers, other.papers, assume_unique=True))
        by_chance = len(one.papers) * len(other.papers) / len(self.past)
        return both >= max(1, OF_CHANCE * by_chance)

    def are_akin(self, one: Phrase, other: Phrase) -> bool:
        """A few papers say little, so their likeness is drawn towards 0.5."""
        likeness = (self.likeness(one, other) + self.likeness(other, one)) / 2
        fewest = min(len(one.papers), len(other.papers))
        return 0.5 + (likeness - 0.5) * fewest / (fewest + PRIOR_PAPERS) >= AKIN

    def likeness(self, one: Phrase, other: Phrase) -> float:
        """The chance that a paper on the one is worded more like the papers on the other than any paper is."""
        direction = self.profile(other)[1]
        usual = np.sort(self.field @ direction)
        return float(np.searchsorted(usual, self.profile(one)[0] @ direction).mean() / len(usual))

    def find_profile(self, phrase: Phrase) -> tuple[sparse.csr_array, np.ndarray]:
        """Its papers' vectors, and how their mean differs from the field's."""
        vectors = self.vectors(evenly(phrase.papers, PHRASE_SAMPLE))
        return vectors, vectors.mean(axis=0) - self.field.mean(axis=0)

    def words_in(self, positions: np.ndarray) -> sparse.csr_array:
        index = self.past.index
        rows = self.past.papers["row"].gather(positions).to_list()
        words = [np.unique(index.words[index.ends[row - 1] if row else 0 : index.ends[row]]) for row in rows]
        starts = np.cumsum([0, *map(len, words)])
        return sparse.csr_array(
            (np.ones(starts[-1]), np.concatenate(words), starts), (len(rows), len(index.vocabulary))
        )

    def vectors(self, positions: np.ndarray) -> sparse.csr_array:
        weighted = self.words_in(positions).multiply(self.idf).tocsr()
        lengths = np.sqrt(weighted.power(2).sum(axis=1)).clip(1e-9)
        return sparse.csr_array(weighted.multiply(1 / lengths[:, None]))

    @cached_property
    def sample(self) -> np.ndarray:
        return evenly(np.arange(len(self.past)), FIELD_SAMPLE)

    @cached_property
    def idf(self) -> np.ndarray:
        return np.asarray(np.log((len(self.sample) + 1) / (self.words_in(self.sample).sum(axis=0) + 1)))

    @cached_property
    def field(self) -> sparse.csr_array:
        return self.vectors(self.sample)


def evenly(positions: np.ndarray, most: int) -> np.ndarray:
    return positions[:: -(-len(positions) // most)]
