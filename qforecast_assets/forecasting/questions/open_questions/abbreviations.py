"""Abbreviations, and the words that a paper gives for them."""

import re
from functools import cache

from qforecast_assets.forecasting.questions.open_questions.words import FUNCTION_WORDS, is_plural, plural

SHORT = r"[A-Z][A-Za-z]{0,5}[A-Z][se]?"
DEFINITION = re.compile(rf" ?\(({SHORT})\)")
# Without the space, which makes the search of a whole abstract slow.
IN_BRACKETS = re.compile(rf"\(({SHORT})\)")
# One before a number is part of a name, as in GRB 080319B.
USE = re.compile(rf"(?:\b(an?) )?(?<![\w$\\/{{-])({SHORT})(?![\w/])(?![ -]?[A-Z]?\d)")


def singular(short: str) -> str:
    return short.rstrip("se")


def spells(long: str, short: str) -> bool:
    """Whether both start alike, and the long form holds the other letters in order."""
    letters = iter(long)
    return long[0] == short[0] and all(letter in letters for letter in short)


def long_form(short: str, before: str) -> str | None:
    """The fewest last words that spell the abbreviation."""
    words = before.rsplit(maxsplit=len(short) + 1)
    for count in range(1, min(len(short) + 1, len(words)) + 1):
        long = " ".join(words[-count:])
        if spells(long.lower(), short.lower()) and words[-count].lower() not in FUNCTION_WORDS:
            return long if re.fullmatch(r"[\w' -]+", long) else None
    return None


def as_in_prose(words: str, abstract: str) -> str:
    """Words of a title, with only the capitals that the abstract gives them."""
    names = re.findall(r"(?<=[a-z,] )[A-Z]\w+", abstract)
    return re.sub(r"\w+", lambda word: word[0] if word[0] in names else word[0].lower(), words)


def by_initials(abstract: str, text: str) -> dict[str, str]:
    """The abstract's abbreviations that some run of words in the text spells."""
    if not (shorts := re.findall(r"[A-Z](?<!\w.)[A-Z]{2,4}(?=s?\b)", abstract)):
        return {}
    words = list(re.finditer(r"[^\W\d_]+", text))
    initials = "".join("." if word[0].lower() in FUNCTION_WORDS else word[0][0].upper()[0] for word in words)
    places = {short: initials.find(short) for short in shorts}
    runs = {
        short: text[words[at].start() : words[at + len(short) - 1].end()] for short, at in places.items() if at >= 0
    }
    plain = {short: run for short, run in runs.items() if short not in run and re.fullmatch(r"[\w -]+", run)}
    return {short: as_in_prose(run, abstract) for short, run in plain.items()}


def definitions_in(abstract: str, title: str) -> dict[str, str]:
    found = {
        singular(match[1]): long_form(singular(match[1]), abstract[: match.start()])
        for match in IN_BRACKETS.finditer(abstract)
    }
    return by_initials(abstract, title) | {short: long for short, long in found.items() if long}


@cache
def in_number(name: str, wants_plural: bool) -> str:
    if wants_plural and not is_plural(name):
        return f"{name}e" if name.endswith(("nova", "nebula")) else plural(name)
    if is_plural(name) and not wants_plural and not name.endswith("ics"):
        return re.sub("ei$", "eus", re.sub("(?<=a)e$|s$", "", re.sub("ies$", "y", name)))
    return name


def spelt_out(text: str, definitions: dict[str, str]) -> str:
    def in_full(match: re.Match[str]) -> str:
        article, short = match.groups()
        if singular(short) not in definitions:
            return match[0]
        long = in_number(definitions[singular(short)], short[-1].islower())
        if not article:
            return long
        return f"an {long}" if long[0] in "aeiouAEIOU" else f"a {long}"

    # "EiBI gravity" may stand for "... gravity gravity".
    return re.sub(r"\b([a-z]{4,}) \1\b", r"\1", USE.sub(in_full, DEFINITION.sub("", text)))


def abbreviated(text: str, definitions: dict[str, str]) -> str:
    for short, long in definitions.items():
        for form in (in_number(long, True), in_number(long, False)):
            if form.lower() in text.lower():
                text = re.sub(rf"\b{re.escape(form)}\b", short, text, flags=re.IGNORECASE)
    return text
