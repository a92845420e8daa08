"""The word lists, and words as stems."""

import re
import tomllib
from functools import cache
from pathlib import Path

from Stemmer import Stemmer

from qforecast_assets.common.text.terms import STOP_WORDS

LISTS = tomllib.loads((Path(__file__).parent / "words.toml").read_text(encoding="utf-8"))
FUNCTION_WORDS = frozenset(STOP_WORDS)


@cache
def stem(word: str) -> str:
    # The stemmer leaves the plural of an abbreviation that has no vowel.
    return str(Stemmer("english", 0).stemWord(re.sub(r"^([^aeiouy]{2,})s$", r"\1", word)))


def stems_of(text: str) -> list[str]:
    return [stem(word) for word in re.findall(r"[^\W_]{2,}|\d", text.lower()) if word not in FUNCTION_WORDS]


def plural(word: str) -> str:
    """Of a noun, or the third person of a verb."""
    if re.search("[^aeiou]y$", word):
        return f"{word[:-1]}ies"
    return f"{word}es" if word.endswith(("ss", "sh", "ch", "x")) else f"{word}s"


def gerunds(verb: str) -> list[str]:
    return [f"{verb.removesuffix('e')}ing", f"{verb}{verb[-1]}ing"]


def nouns(name: str) -> frozenset[str]:
    return frozenset(form for noun in LISTS[name].split() for form in (noun, plural(noun)))


FILLER = frozenset(stems_of(LISTS["filler"]))
VAGUE = frozenset(stems_of(LISTS["vague"])) | FILLER
ASKABLE, PROCESSES = nouns("askable"), nouns("processes")
ASPECTS = {word: aspect for aspect, words in LISTS["aspects"].items() for word in stems_of(words)}
VERBS = frozenset(LISTS["verbs"].split())
THIRD_PERSONS = {plural(verb): verb for verb in VERBS}
GERUNDS = {form: verb for verb in VERBS for form in gerunds(verb)}
