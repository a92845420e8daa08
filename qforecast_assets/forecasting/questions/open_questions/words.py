"""The word lists, and words as stems."""

import re
import tomllib
from functools import cache, lru_cache
from pathlib import Path

from Stemmer import Stemmer

from qforecast_assets.common.text.terms import STOP_WORDS

LISTS = tomllib.loads((Path(__file__).parent / "words.toml").read_text(encoding="utf-8"))
FUNCTION_WORDS = frozenset([*STOP_WORDS, "a"])
# What the stemmer leaves apart: Latin plurals, those of abbreviations, and British spellings.
SPELLINGS = {
    r"^([^aeiouy]{2,})s$": r"\1",
    r"ae$": "a",
    r"ogue(s?)$": r"og\1",
    r"^nuclei$": "nucleus",
    r"^disc(s?)$": r"disk\1",
    r"(?<=...)is(e|ed|es|ing|ations?)$": r"iz\1",
    r"(?<=...)our(s?)$": r"or\1",
}
HAS_SPELLINGS = re.compile("|".join(SPELLINGS))


@cache
def stem(word: str) -> str:
    if HAS_SPELLINGS.search(word):
        for spelling, usual in SPELLINGS.items():
            word = re.sub(spelling, usual, word)
    return str(Stemmer("english", 0).stemWord(word))


def stems_of(text: str) -> list[str]:
    words = re.findall(r"ultra|[^\W_]{2,}|\d", text.lower())
    return [stem(word) for word in words if word not in FUNCTION_WORDS]


def plural(word: str) -> str:
    """Of a noun, or the third person of a verb."""
    if re.search("[^aeiou]y$", word):
        return f"{word[:-1]}ies"
    return f"{word}es" if word.endswith(("ss", "sh", "ch", "x")) else f"{word}s"


def is_plural(noun: str) -> bool:
    return bool(re.search(r"(?:[^siu]s|ae|ei|phenomena|spectra)$", noun)) and not noun.endswith(("physics", "gas"))


def gerunds(verb: str) -> list[str]:
    return [f"{verb.removesuffix('e')}ing", f"{verb}{verb[-1]}ing"]


def nouns(name: str) -> frozenset[str]:
    return frozenset(form for noun in LISTS[name].split() for form in (noun, plural(noun)))


FILLER = frozenset(stems_of(LISTS["filler"]))
VAGUE = frozenset(stems_of(LISTS["vague"])) | FILLER
ASKABLE, PROCESSES, TASKS = nouns("askable"), nouns("processes"), nouns("tasks")
FEATS = {form: verb for noun, verb in LISTS["feats"].items() for form in (noun, plural(noun))}
CONTRASTS = frozenset(stems_of(LISTS["contrasts"]))
ASPECTS = {word: aspect for aspect, words in LISTS["aspects"].items() for word in stems_of(words)}
VERBS = frozenset(LISTS["verbs"].split())
VERB_STEMS = frozenset(map(stem, VERBS))
THIRD_PERSONS = {plural(verb): verb for verb in VERBS}
PASTS = {f"{verb.removesuffix('e')}ed": verb for verb in VERBS}
GERUNDS = {form: verb for verb in VERBS for form in gerunds(verb) if form not in LISTS["adjectives"].split()}


# Several checks in a row ask about the same text.
@lru_cache(maxsize=64)
def specific_stems(text: str) -> frozenset[str]:
    return frozenset(word for word in stems_of(text) if word not in VAGUE and word not in ASPECTS)
