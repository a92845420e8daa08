"""Which statements raise the same question."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import chain
from math import sqrt

from qforecast_assets.forecasting.questions.open_questions.words import ASPECTS, FILLER, stems_of

# Just too high for two questions of five words that differ in one, which are about two things.
SAME_COSINE = 0.81


def gist_of(subject: str) -> str:
    """Equal for subjects that differ only in word order, endings, filler and synonyms."""
    return " ".join(sorted({ASPECTS.get(word, word) for word in stems_of(subject) if word not in FILLER}))


def founders(gists: Iterable[str]) -> dict[str, str]:
    """For each gist, the first to raise its question. Only earlier gists count, so later ones never change it."""
    founder_of: dict[str, str] = {}
    holding: dict[str, list[str]] = defaultdict(list)
    for gist in dict.fromkeys(gists):
        words = gist.split()
        shared = Counter(chain.from_iterable(holding[word] for word in words))
        cosines = {
            other: count / sqrt(len(words) * (other.count(" ") + 1))
            for other, count in shared.items()
            if count >= len(words) * SAME_COSINE**2
        }
        nearest = max(cosines, key=cosines.__getitem__, default=None)
        if nearest and cosines[nearest] >= SAME_COSINE:
            founder_of[gist] = nearest
        else:
            founder_of[gist] = gist
            for word in words:
                holding[word].append(gist)
    return founder_of
