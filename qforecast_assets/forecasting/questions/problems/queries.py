"""The query of a problem: the most precise form of its question that enough papers hold."""

import re
from array import array
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import reduce
from itertools import dropwhile, pairwise, product
from operator import or_

import numpy as np
from pyroaring import BitMap

from qforecast_assets.forecasting.questions.abbreviations import Synonyms, searched_words
from qforecast_assets.forecasting.questions.open_questions.words import (
    ASPECTS,
    FEATS,
    FUNCTION_WORDS,
    GERUNDS,
    VERBS,
    gerunds,
    stem,
)
from qforecast_assets.forecasting.questions.problems.key_words import is_generic, key_word
from qforecast_assets.forecasting.questions.problems.matches import Matches
from qforecast_assets.forecasting.questions.problems.precision import Matter, Part
from qforecast_assets.forecasting.questions.problems.troubles import name_in
from qforecast_assets.literature.queries.query import Query

# So many papers give a steady count, and so many a count at all.
ENOUGH, FEWEST = 40, 10
# The count leaves out up to so many of a problem's own papers, and of more only one.
FEW_SOURCES = 4
# So many queries, of those whose words promise this precision, are tried on the papers.
TRIED, PROMISING = 6, 0.25
# Below this share of papers on the subject, no forecast is better than one about another subject.
ON_SUBJECT = 0.6
# What a query gains beside its precision.
FOR_ENOUGH, FOR_FINDING_ANY = 0.12, 0.25
NEARLY_ALL = 0.7
LONGEST_PHRASE, MOST_PARTS, MOST_CANDIDATES, MOST_ALTERNATIVES = 5, 4, 24, 5
# "Coronal heating" can stand for its problem if no more than this many papers hold it for each that raises that.
PAPERS_A_STATEMENT, PAPERS_IF_RARE = 6, 12
SHORT_OF = "lack of {}", "lack {}", "scarcity of {}", "{} scarcity", "limited {}", "insufficient {}", "{} is scarce"
JOINED = "{0} of {1}", "{0} of the {1}", "{0} {1}", "{1} {0}"
# Any paper may use these, whatever it asks.
ASKS_NOTHING = re.compile("mechanisms?|process(?:es|ing)?|physics|natural|structures?|properties|form")
NOUN_OF = {verb: noun for noun, verb in FEATS.items() if noun.endswith(("ion", "ment"))} | {"form": "formation"}

# Some parts, and the papers that hold them all.
Choice = tuple[tuple[Part, ...], BitMap]


class QueryWriter:
    def __init__(self, names: Synonyms) -> None:
        self.names, self.matches = names, Matches(names.past)
        self.holders_by_phrase: dict[str, BitMap] = {}

    def holders(self, forms: Sequence[str]) -> BitMap:
        for form in forms:
            if form not in self.holders_by_phrase:
                self.holders_by_phrase[form] = as_set(self.names.past.holding(searched_words(form)))
        return reduce(or_, map(self.holders_by_phrase.__getitem__, forms))

    def commonest(self, forms: Sequence[str]) -> list[str]:
        """Those that some paper holds, the commonest first."""
        counts = {form: len(self.holders([form])) for form in forms}
        return sorted(filter(counts.get, counts), key=lambda form: -counts[form])

    def for_trouble(self, texts: Sequence[str], sources: np.ndarray) -> Query:
        """From what each statement calls it, the lead's first."""
        counts = Counter(text.lower() for text in texts)
        usual = sorted(dict.fromkeys(texts), key=lambda text: -counts[text.lower()])
        is_shortage = name_in(texts[0])[1]
        forms: list[str] = []
        for text in [texts[0], *(text for text in usual if counts[text.lower()] > 1 and " " in text)]:
            name, is_short_of_it = name_in(text)
            if is_short_of_it == is_shortage:
                forms += self.names.forms(name if is_shortage or self.is_enough(name, text, sources) else text)
        if is_shortage:
            forms = self.commonest([short.format(form) for form in forms for short in SHORT_OF]) or [texts[0]]
        # A name that holds a shorter one finds nothing more.
        needed = [form for form in forms if not any(form != other and f" {other} " in f" {form} " for other in forms)]
        return Query.of(distinct(needed)[: 2 * MOST_ALTERNATIVES])

    def is_enough(self, name: str, text: str, sources: np.ndarray) -> bool:
        """Whether "coronal heating" can stand for "the coronal heating problem"."""
        if name == text or (re.search("[ /]", name) and len(self.holders([name])) <= PAPERS_A_STATEMENT * len(sources)):
            return True
        # Few write "the hallucination problem" once the word alone says as much.
        is_rare = len(self.holders([text])) <= FEWEST and len(self.holders([name])) <= PAPERS_IF_RARE * len(sources)
        return is_rare and self.matches.on_subject(text, {Query.of(name): 1.0}, sources)[0] >= ON_SUBJECT

    def for_matter(self, text: str, statements: Sequence[str], sources: np.ndarray) -> Query | None:
        """None if the text has no word that names a subject."""
        matter, own = Matter.of(text), as_set(sources)
        said = Counter(word for statement in statements for word in sorted(set(re.findall("[a-z]+", statement))))
        usual = [word for word, count in said.most_common() if count > 1 and word not in matter.tokens]
        words = {place: self.word_forms(matter.tokens[place], usual) for place in matter.telling}
        holders = {place: self.holders(forms) - own for place, forms in words.items()}
        raisers = len(own)

        def is_counted(matches: BitMap) -> bool:
            left_out = 1 if raisers > FEW_SOURCES else matches.intersection_cardinality(own)
            return len(matches) - left_out >= max(FEWEST, raisers / 2)

        def merit(choice: Choice) -> tuple[bool, float]:
            chosen, matches = choice
            others = matches.difference_cardinality(own)
            shared = matches.intersection_cardinality
            holding = {place: shared(holders[place]) / (others + 2) for place in matter.left_out(chosen)}
            # Where many of a subject's papers raise the problem, that is what the subject is studied for.
            precision = matter.precision(chosen, holding, min(PAPERS_A_STATEMENT * raisers / (others + 1), 1))
            if not is_counted(matches):
                return False, precision + FOR_FINDING_ANY * (others > 0)
            return True, precision + FOR_ENOUGH * min(others / ENOUGH, 1)

        parts = fullest(list(self.phrases(matter, words)))
        parts = sorted([*parts, *self.with_aspects(matter, words, parts)], key=lambda part: part.first)
        choices = [choice for choice in apart(parts[:MOST_CANDIDATES]) if is_sound(choice[0])]
        merits = [merit(choice) for choice in choices]
        best_first = sorted(range(len(choices)), key=merits.__getitem__, reverse=True)
        places = [place for place in best_first[:TRIED] if merits[place] >= (True, PROMISING)]
        if tried := {as_query(choices[place]): merits[place][1] for place in places}:
            shares = self.matches.on_subject(text, tried, sources)
            if shares.max() >= ON_SUBJECT:
                return list(tried)[shares.argmax()]
        if uncounted := [choices[place] for place in best_first if not merits[place][0]]:
            return as_query(uncounted[0])
        # Every shorter query would get a forecast about something else.
        whole = matter.tokens[matter.telling[0] :] if len(matter.telling) > 1 else matter.tokens
        return Query.of(" ".join(dropwhile(FUNCTION_WORDS.__contains__, whole))) if choices else None

    def phrases(self, matter: Matter, words: dict[int, tuple[str, ...]]) -> Iterator[Part]:
        tokens = matter.tokens
        for first, word_forms in words.items():
            is_asked = first in matter.asked
            if (holders := self.holders(word_forms)) and not ASKS_NOTHING.fullmatch(tokens[first]):
                yield Part(first, first, word_forms, holders, not is_asked and not is_generic(tokens[first]))
            for last in range(first + 1, first if is_asked else min(first + LONGEST_PHRASE, len(tokens))):
                if not tokens[last][0].isalnum() or (tokens[last] in FUNCTION_WORDS and tokens[last] != "of"):
                    break
                if matter.can_end_a_name(last):
                    forms = self.names.forms(" ".join(tokens[first : last + 1]))
                    if not (holders := self.holders(forms)):
                        break
                    yield Part(first, last, forms, holders, True)

    def with_aspects(self, matter: Matter, words: dict[int, tuple[str, ...]], parts: list[Part]) -> Iterator[Part]:
        """What is asked, joined to its subject as papers join them: "origin of surges", or "surge origin"."""
        for asked, following in pairwise(words):
            if asked not in matter.asked or {"and", ","} & set(matter.tokens[asked:following]):
                continue
            for part in parts:
                if part.first == following and part.names_a_subject:
                    pairs = product(words[asked], part.forms[:MOST_ALTERNATIVES])
                    joined = self.commonest([form.format(*pair) for pair in pairs for form in JOINED])
                    if forms := distinct(joined)[: MOST_ALTERNATIVES + 1]:
                        yield Part(asked, part.last, forms, self.holders(forms), True)

    def word_forms(self, word: str, usual: Sequence[str]) -> tuple[str, ...]:
        """A verb with its noun, and a word such as "origin" with those that the statements use in its place."""
        forms = list(self.names.forms(word))
        if verb := word if word in VERBS else GERUNDS.get(word) or FEATS.get(word):
            forms += [NOUN_OF.get(verb, verb), verb, *gerunds(verb)]
        if aspect := ASPECTS.get(stem(word.lower())):
            forms += [other for other in usual if key_word(other) == aspect and not ASKS_NOTHING.fullmatch(other)]
        return distinct([word, *(form for form in forms if self.holders([form]))])[:MOST_ALTERNATIVES]


def as_query(choice: Choice) -> Query:
    return Query.of(*(part.forms for part in choice[0]))


def as_set(positions: np.ndarray) -> BitMap:
    return BitMap(array("I", positions.astype(np.uint32).tobytes()))


def distinct(forms: Sequence[str]) -> tuple[str, ...]:
    by_words: dict[tuple[str, ...], str] = {}
    for form in forms:
        by_words.setdefault(searched_words(form), form)
    return tuple(by_words.values())


def fullest(parts: list[Part]) -> list[Part]:
    """Without those that find hardly more papers than a longer part that holds them."""
    sizes = [len(part.holders) for part in parts]
    return [
        part
        for part, size in zip(parts, sizes, strict=True)
        if not any(
            other is not part and other.first <= part.first and other.last >= part.last and found >= NEARLY_ALL * size
            for other, found in zip(parts, sizes, strict=True)
        )
    ]


def apart(parts: list[Part], chosen: tuple[Part, ...] = (), matches: BitMap | None = None) -> Iterator[Choice]:
    """Every choice of a few parts that do not overlap, and that some paper holds together."""
    for part in parts:
        if chosen and part.first <= chosen[-1].last:
            continue
        if left := part.holders if matches is None else matches & part.holders:
            yield (*chosen, part), left
            if len(chosen) + 1 < MOST_PARTS:
                yield from apart(parts, (*chosen, part), left)


def is_sound(chosen: tuple[Part, ...]) -> bool:
    """It names a subject, with one generic word at most, and asks for no name twice."""
    generic = sum(not part.names_a_subject for part in chosen)
    forms = [form.lower() for part in chosen for form in part.forms]
    return generic < min(len(chosen), 2) and len(set(forms)) == len(forms)
