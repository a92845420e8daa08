"""How likely a statement's question is to be a real, specific problem in plain words."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from functools import cache
from itertools import dropwhile, pairwise
from statistics import fmean

import numpy as np
import polars as pl
from scipy.special import expit

from qforecast_assets.forecasting.questions.abbreviations import Words, searched_words
from qforecast_assets.forecasting.questions.open_questions.self_contained import loose_definites
from qforecast_assets.forecasting.questions.open_questions.words import GERUNDS, VERBS
from qforecast_assets.forecasting.questions.problems.gaps import AT_A_LOSS, Kind
from qforecast_assets.forecasting.questions.problems.key_words import is_generic, is_telling, names_an_aspect
from qforecast_assets.forecasting.questions.problems.pool import Pool
from qforecast_assets.forecasting.questions.problems.troubles import BY_NAME, name_in
from qforecast_assets.forecasting.questions.problems.weights import CLARITY, is_pretrained, log_odds, weights_of
from qforecast_assets.literature.queries.search import Searchable

# A subject is broad if more than this share of the statements, and this many, have all its words.
BROAD_SHARE, NEVER_BROAD = 0.002, 15
# So is a name that more than this share of the papers hold, and this many.
COMMON_SHARE, NEVER_COMMON = 0.002, 10
# About so many of the papers that use a word have it in their title.
USUALLY_IN_TITLE = 0.15
TOKEN = re.compile(r"[^\W_]+(?:-[^\W_]+)*|[^\w\s]")
LONGEST_OPENER = 4
SORTS = "puzzle", "trouble", "subject"


def clarities(pool: Pool, rows: Sequence[int], past: Searchable) -> np.ndarray:
    """For statements that have a question."""
    weights = weights_of(CLARITY, pool)
    by_words = [math.fsum(weights.get(term, 0) for term in terms_of(pool, row)) for row in rows]
    return np.asarray(expit(log_odds(weights, clarity_measures(pool, rows, past)) + by_words))


def terms_of(pool: Pool, row: int) -> set[str]:
    """Its words, and the ways in which it opens: "What governs" promises less than "What is the origin"."""
    words = searched_words(pool.questions[row] or "")
    beside = set(searched_words(pool.sentences[row])).difference(words) if pool.kinds[row] == Kind.NAMED else set()
    return {
        *(f"word {word}" for word in words),
        *(f"opens {' '.join(words[:length])}" for length in range(1, LONGEST_OPENER + 1)),
        *(f"beside {word}" for word in beside),
    }


def clarity_measures(pool: Pool, rows: Sequence[int], past: Searchable) -> pl.DataFrame:
    usage = Usage(pool, past)
    measures = pl.DataFrame([in_its_paper(pool, row) | usage.in_the_field(row) for row in rows])
    if not is_pretrained(pool):
        return measures
    return measures.hstack(pl.DataFrame(pool.vectors[rows], orient="row").rename(lambda name: f"meaning {name}"))


def in_its_paper(pool: Pool, row: int) -> dict[str, float]:
    question, text, sentence = pool.questions[row] or "", pool.texts[row], pool.sentences[row]
    tokens, subject = TOKEN.findall(text), pool.subject_of(row)
    return {
        **{f"is {kind}": pool.kinds[row] == kind for kind in Kind},
        "stands alone": bool(pool.stands_alone[row]),
        "is guessed": bool(pool.is_guessed[row]),
        "sentences before": min(pool.rows["position"][row], 4),
        "share of sentence": min(len(text) / len(sentence), 1.0),
        "at a loss": bool(re.search(AT_A_LOSS, sentence)),
        # An author puts the real subject in the title, and leaves a passing remark out of it.
        "in title": pool.share(subject, pool.title_sets[row]),
        "key words": min(len(pool.word_sets[row]), 8),
        "subject words": min(len(subject), 3),
        "words past twelve": max(len(question.split()) - 12, 0),
        "asks an aspect": bool(pool.word_sets[row] & pool.aspects),
        "ends vaguely": is_generic(tokens[-1]) or not is_telling(tokens[-1]),
        "generic words": fmean(map(is_generic, tokens)),
        "loose the": bool(loose_definites(question)),
    }


class Usage:
    """How the rest of the field uses a question's words."""

    def __init__(self, pool: Pool, past: Searchable) -> None:
        self.pool, self.size, self.holding = pool, len(past), cache(past.holding)
        self.sentences = pool.sentence_index
        asked = {(pool.word_sets[row], pool.papers[row]) for row, question in enumerate(pool.questions) if question}
        self.askers = Counter(words for words, _ in asked)

    def others(self, words: Words, row: int, in_title: bool = False) -> int:
        return int(np.count_nonzero(self.holding(words, in_title) != self.pool.papers[row]))

    def in_the_field(self, row: int) -> dict[str, float]:
        pool, text = self.pool, self.pool.texts[row]
        tokens, words = TOKEN.findall(text), searched_words(text)
        telling = [searched_words(token) for token in filter(is_telling, tokens)] or [words]
        terms = [searched_words(" ".join(pair)) for pair in pairwise(tokens) if all(map(is_telling, pair))]
        broad = max(BROAD_SHARE * len(pool), NEVER_BROAD)
        return {
            "papers that agree": math.log(self.askers[pool.word_sets[row]]),
            "breadth": math.log(max(pool.count_with(pool.subject_of(row)) / broad, 1)),
            "terms of titles": min(sum(self.others(term, row, True) > 0 for term in terms), 2),
            "words of titles": fmean(
                (self.others(word, row, True) + USUALLY_IN_TITLE) / (self.others(word, row) + 1) for word in telling
            ),
            "known pairs": self.known(list(pairwise(words)), row),
            "known triples": self.known(list(zip(words, words[1:], words[2:], strict=False)), row),
            **self.of_its_name(row),
        }

    def known(self, phrases: Sequence[Words], row: int) -> float:
        """Words that a rule has put together wrongly stand together nowhere else."""
        return fmean([self.others(phrase, row) > 0 for phrase in phrases if any(map(is_telling, phrase))] or [1])

    def of_its_name(self, row: int) -> dict[str, float]:
        """Most papers that speak of "exposure bias" do so in a statement. Few that speak of "noise" do."""
        kind, text = self.pool.kinds[row], self.pool.texts[row]
        name = searched_words(name_in(text)[0] if kind in BY_NAME else " ".join(dropwhile(leads_up, text.split())))
        holders, raisers = self.holding(name, False), self.stating(name)
        measures = {
            "is one word": float(len(name) == 1),
            "is common": math.log(max(len(holders) / max(COMMON_SHARE * self.size, NEVER_COMMON), 1)),
            "in titles": math.log1p(self.others(name, row, True)),
            "in statements": math.log1p(raisers),
            "share in statements": raisers / (max(len(holders), raisers) + 3),
            "stated whole": math.log1p(self.stating(searched_words(text))),
        }
        sort = "puzzle" if kind == Kind.NAMED else "trouble" if kind in BY_NAME else "subject"
        return {f"{one} {measure}": value * (one == sort) for measure, value in measures.items() for one in SORTS}

    def stating(self, words: Words) -> int:
        return len(np.unique(self.pool.papers[self.sentences.holding(words)]))


def leads_up(word: str) -> bool:
    return not is_telling(word) or names_an_aspect(word) or word in VERBS or word in GERUNDS
