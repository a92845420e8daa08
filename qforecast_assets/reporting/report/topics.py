"""Topics for the picture of the field. They only arrange the questions: no forecast or score rests on them."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cache
from itertools import groupby

import numpy as np
import polars as pl
from sklearn.cluster import KMeans
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from qforecast_assets.common.text.terms import STOP_WORDS

# More rows than this cannot be read on a slide.
MOST_TOPICS, QUESTIONS_PER_TOPIC = 24, 12
DIMENSIONS, LONGEST_PHRASE, LONGEST_NAME = 60, 3, 38
# A phrase of two or three words says more than one word, and is rarer.
LENGTH_BONUS = (1, 2.5, 3)
WORD = re.compile(r"\$[^$]*\$|\\\w+|(?P<word>[^\W\d_][\w-]*\w)|[^\s]")
SKIPPED = frozenset(STOP_WORDS) | {"", "using", "based", "new", "via", "towards", "study"}


def runs_in(title: str) -> list[list[str]]:
    """The runs of words between its stop words, formulas and punctuation."""
    words = (token["word"] or "" for token in WORD.finditer(title))
    return [list(run) for kept, run in groupby(words, lambda word: word.lower() not in SKIPPED) if kept]


def phrases_in(title: str) -> list[str]:
    """Each ends where a run does, which is mostly on a noun."""
    return [" ".join(run[-length:]) for run in runs_in(title) for length in range(1, min(len(run), LONGEST_PHRASE) + 1)]


def folded(phrase: str) -> str:
    return re.sub(r"s\b", "", phrase.lower().replace("-", " "))


def as_written(spellings: Counter[str]) -> str:
    """Many titles capitalise every word, so this is the common spelling with the fewest capitals."""
    ranked = spellings.most_common()
    common = [spelling for spelling, count in ranked if count >= ranked[0][1] / 3]
    return min(common, key=lambda spelling: sum(map(str.isupper, spelling)))


def name_topics(titles: Sequence[set[str]]) -> list[str]:
    """Each by the phrases that are both common in its titles and rare in the others'."""
    spellings: dict[str, Counter[str]] = {}
    counts = [Counter[str]() for _ in titles]
    for count, of_topic in zip(counts, titles, strict=True):
        for phrase in (phrase for title in sorted(of_topic) for phrase in phrases_in(title)):
            spellings.setdefault(key := folded(phrase), Counter())[phrase] += 1
            count[key] += 1
    names = []
    for count in counts:
        merit = {key: n * n / spellings[key].total() * LENGTH_BONUS[min(key.count(" "), 2)] for key, n in count.items()}
        chosen: list[str] = []
        for key in sorted(merit, key=merit.__getitem__, reverse=True)[:12]:
            phrase, said = as_written(spellings[key]), folded(" ".join(chosen)).split()
            if not set(key.split()) & set(said) and len(", ".join([*chosen, phrase])) <= LONGEST_NAME:
                chosen.append(phrase)
        names.append(", ".join(chosen[:2]) or "other")
    return names


def find_topics(rows: pl.DataFrame) -> pl.DataFrame:
    """From `question` and `near_titles`: each question's `topic`, and how `typical` of it the question is."""
    near = [list(filter(None, titles)) for titles in rows["near_titles"].to_list()]
    # A question is a few words, so the titles of its nearest papers say far more about where it belongs.
    texts = [[question, *titles] for question, titles in zip(rows["question"], near, strict=True)]
    words_in = cache(lambda line: [folded(word) for run in runs_in(line) for word in run])
    words = TfidfVectorizer(
        analyzer=lambda text: [word for line in text for word in words_in(line)] or [""], sublinear_tf=True
    ).fit_transform(texts)
    left, sizes, _ = randomized_svd(words, min(DIMENSIONS, *words.shape), random_state=0)
    places = normalize(left * sizes)
    wanted = min(MOST_TOPICS, len(np.unique(places.round(6), axis=0)) // QUESTIONS_PER_TOPIC)
    fitted = KMeans(max(wanted, 1), n_init=5, random_state=0).fit(places)
    titles: list[set[str]] = [set() for _ in fitted.cluster_centers_]
    for topic, own in zip(fitted.labels_, near, strict=True):
        titles[topic].update(own)
    return rows.select(
        "question_id",
        topic=pl.Series(name_topics(titles)).gather(fitted.labels_),
        typical=pl.Series((places * fitted.cluster_centers_[fitted.labels_]).sum(axis=1)),
    )
