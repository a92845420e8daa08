"""The other ways in which a corpus writes a name: abbreviated, in full, or in another spelling."""

import re
import unicodedata
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import Self

import numpy as np
import polars as pl

from qforecast_assets.forecasting.questions.open_questions.abbreviations import long_form, spells
from qforecast_assets.literature.queries.search import Searchable
from qforecast_assets.literature.queries.words import MARKS, PLURALS, WORD

Words = tuple[str, ...]

# With two capitals at least, as in GRBs, mRNA and SNe Ia.
SHORT = r"[a-z]{0,3}[A-Z][a-z-]{0,4}[A-Z][A-Za-z\d-]{0,6}(?: [A-Z][A-Za-z]{0,2})?"
DEFINED = rf"[^().,;:]+\({SHORT}[),;]"
FEWEST_DEFINITIONS = 2
# Of an abbreviation's definitions, the share that must agree.
AGREEING = 0.75
# A search ignores case, so "CAN" finds "can". Of the papers that hold an abbreviation, this share must spell it out.
SPELT_OUT, SPELT_OUT_IF_TWO_LETTERS = 0.25, 0.5
MOST_FORMS = 8
# What a search for one spelling would miss, and the spelling that stands for both.
SPELLINGS = {
    r"(?<=...)is(?=(?:e|ed|er|ing|ation)$)": "iz",
    r"(?<=...)our(?=$|al$)": "or",
    r"(?<=..)tre$": "ter",
    r"(?<=..)ogue$": "og",
    r"(?<=...)ell(?=ing$|ed$)": "el",
    r"(?<=[hlcp])ae(?=[mod])": "e",
    r"(?<=...)ae$": "a",
    r"(?<=..[^aeiou])oe$": "o",
    r"(?<=^nucle)i$|(?<=^stimul)i$": "us",
    r"^spectra$": "spectrum",
    r"^disc$": "disk",
    r"^ageing$": "aging",
}
HAS_SPELLINGS = re.compile("|".join(SPELLINGS))
# Written with or without a hyphen, as in "pre-trained".
PREFIXES = r"(?:pre|post|non|multi|re|co|anti|semi|sub|super|ultra|inter|intra|micro|meta|auto|bi|over|under)"
PREFIXED = re.compile(rf"\b({PREFIXES})[- ](?=[a-z]{{4}})")
JOINED = re.compile(rf"\b({PREFIXES})(?=[a-z]{{4}})")


@lru_cache(maxsize=200_000)
def searched_word(word: str) -> str:
    return next((match[1] + ending for plural, ending in PLURALS if (match := re.match(plural, word))), word)


@lru_cache(maxsize=200_000)
def searched_words(phrase: str) -> Words:
    """What `words_of` gives for a column, for one phrase."""
    plain = re.sub(MARKS, "", unicodedata.normalize("NFKD", phrase)).lower()
    return tuple(map(searched_word, re.findall(WORD, plain)))


@lru_cache(maxsize=200_000)
def usual_spelling(word: str) -> str:
    if HAS_SPELLINGS.search(word):
        for spelling, usual in SPELLINGS.items():
            word = re.sub(spelling, usual, word)
    return word


def usual_words(phrase: str) -> Words:
    return tuple(map(usual_spelling, searched_words(PREFIXED.sub(r"\1", phrase.lower()))))


def defined_as(short: str, before: str) -> str | None:
    if " " not in short:
        return long_form(re.sub(r"(?<=[A-Z])[se]$|-", "", short), before)
    # "SNe Ia" are "Ia supernovae".
    first, second = short.split()
    last = before.split()[-2:]
    is_turned = len(last) == 2 and last[0] == second and spells(last[1].lower(), first.lower())
    return " ".join(last) if is_turned else long_form(first + second, before)


def definitions(abstracts: pl.Series) -> dict[str, Counter[str]]:
    """For each abbreviation, the words that stand before it where it is in brackets."""
    found = abstracts.cast(pl.String).filter(abstracts.str.contains(rf"\({SHORT}[),;]")).str.extract_all(DEFINED)
    parts = found.explode().drop_nulls().str.tail(90).str.head(-1).str.split_exact("(", 1).struct.unnest()
    counted = defaultdict[str, Counter[str]](Counter)
    for before, short in parts.drop_nulls().iter_rows():
        if (long := defined_as(short, before)) and len(long) > len(short) + 2:
            counted[re.sub(r"(?<=[A-Z])s\b", "", short)][long] += 1
    return counted


def agreed_form(written: Counter[str]) -> str | None:
    """The commonest wording, if most definitions differ from it only in endings and spelling."""
    kinds = Counter[str]()
    kind_of = {long: "".join(word[:4] for word in usual_words(long)) for long in written}
    for long, count in written.items():
        kinds[kind_of[long]] += count
    kind = min(kinds, key=lambda kind: (-kinds[kind], kind))
    if kinds[kind] < max(FEWEST_DEFINITIONS, AGREEING * written.total()):
        return None
    # Writers capitalise what they abbreviate, so lower case counts for more.
    alike = [long for long in written if kind_of[long] == kind]
    return min(alike, key=lambda long: (-written[long] * (3 if long[0].islower() else 1), long))


@dataclass(frozen=True)
class Synonyms:
    past: Searchable
    # Only abbreviations that mean one thing in these papers.
    long_forms: dict[str, str]
    known_forms: dict[str, tuple[str, ...]] = field(default_factory=dict, repr=False, compare=False)

    @classmethod
    def of(cls, past: Searchable) -> Self:
        unchecked, long_forms = cls(past, {}), {}
        for short, written in sorted(definitions(past.abstracts(past.papers)).items()):
            if written.total() >= FEWEST_DEFINITIONS and (long := agreed_form(written)):
                holders = past.holding(searched_words(short))
                in_full = np.concatenate([past.holding(searched_words(form)) for form in unchecked.spellings(long)])
                share = SPELT_OUT if len(short) > 2 else SPELT_OUT_IF_TWO_LETTERS
                if len(holders) and np.isin(holders, in_full).mean() >= share:
                    long_forms[short] = long
        return cls(past, long_forms)

    @cached_property
    def variants(self) -> dict[str, list[str]]:
        """The spellings of each word that has several. `holds` then drops those of papers outside the window."""
        words = self.past.index.vocabulary
        found = defaultdict(list)
        for word in words.filter(words.str.contains("is|our|tre|og|ell|ae|oe|i$|spectra|disc|ageing")):
            if (usual := usual_spelling(word)) != word:
                found[usual].append(word + "s" if word.endswith("oe") else word)
        return found

    @cached_property
    def long_of(self) -> dict[Words, str]:
        return {usual_words(short): long for short, long in self.long_forms.items()}

    @cached_property
    def shorts_of(self) -> dict[Words, list[str]]:
        found = defaultdict(list)
        for short, long in self.long_forms.items():
            found[usual_words(long)].append(short)
        return found

    def holds(self, phrase: str) -> bool:
        return len(self.past.holding(searched_words(phrase))) > 0

    def spellings(self, phrase: str) -> list[str]:
        """The phrase first. Nothing says yet that any paper has the others."""
        forms = [phrase, PREFIXED.sub(r"\1", phrase), JOINED.sub(r"\1-", phrase)]
        for word in re.findall(WORD, phrase):
            usual = usual_spelling(searched := searched_word(word.lower()))
            others = [other for other in [usual, *self.variants.get(usual, [])] if searched_word(other) != searched]
            forms += [re.sub(rf"\b{word}\b", other, form) for other in others for form in forms]
        return list(dict.fromkeys(forms))

    def replaced(self, phrase: str, in_full: bool) -> list[str]:
        """With each run of its words that has another name under that name, the longest runs first."""
        words = list(re.finditer(WORD, phrase))
        found = []
        for length in range(len(words), 0, -1):
            for first, last in zip(words, words[length - 1 :], strict=False):
                run = usual_words(phrase[first.start() : last.end()])
                others = [self.long_of.get(run, "")] if in_full else self.shorts_of.get(run, [])
                found += [phrase[: first.start()] + other + phrase[last.end() :] for other in others if other]
        return found

    def in_full(self, phrase: str) -> str:
        # Twice, since a name may hold two abbreviations.
        for _ in range(2):
            phrase = next(iter(self.replaced(phrase, in_full=True)), phrase)
        return phrase

    def key(self, phrase: str) -> str:
        """The same for every form of a name."""
        return " ".join(usual_words(self.in_full(phrase)))

    def forms(self, phrase: str) -> tuple[str, ...]:
        """The phrase, then its other forms that some past paper holds: the alternatives of a query."""
        if phrase not in self.known_forms:
            long = self.in_full(phrase)
            names = [phrase, long, *self.replaced(long, in_full=False)]
            distinct: dict[Words, str] = {}
            for form in (form for name in dict.fromkeys(names) for form in self.spellings(name)):
                distinct.setdefault(searched_words(form), form)
            others = filter(self.holds, list(distinct.values())[1:])
            self.known_forms[phrase] = (phrase, *others)[:MOST_FORMS]
        return self.known_forms[phrase]

    def spelt_out(self, text: str) -> str:
        """With the long form in the place of each abbreviation that is written in its capitals."""

        def long(match: re.Match[str]) -> str:
            return self.long_forms.get(match[0]) or self.long_forms.get(match[0].removesuffix("s"), match[0])

        return re.sub(r"\b[a-z]*[A-Z]\w+", long, text)
