"""The words by which a topic is searched for.

The rules are data, because the report's script applies them to what a reader types. A browser has no Snowball stemmer,
so they are patterns that mean the same in Python and in JavaScript.
"""

import re
import unicodedata
from functools import lru_cache

from qforecast_assets.forecasting.questions.abbreviations import PREFIXES, SPELLINGS
from qforecast_assets.literature.queries.words import MARKS, WORD

GREEK = {letter: unicodedata.name(letter).split()[-1].lower() for letter in "αβγδεζηθικμνξπρστυφχψω"} | {"λ": "lambda"}
# For a whole text in lower case, in this order.
TEXT_RULES = {
    MARKS: "",
    # A paper's address stands for its id.
    r"(?:https?://)?(?:arxiv\.org/(?:abs|pdf)/|(?:dx\.)?doi\.org/|aclanthology\.org/)|\b(?:arxiv|doi):": " ",
    r"(?<=\d{4})v\d+\b": "",
    # "H$_{\rm 0}$" is "H0".
    r"\\(?:rm|mathrm|text|textit|emph)\b ?|['’]s\b": "",
    r"\$?[_^](?=\d)|(?<=\d)\$": "",
    rf"\b({PREFIXES})-(?=[a-z]{{4}})": r"\1",
}
GREEK_RULES = {letter: f" {name} " for letter, name in GREEK.items()}
# For each word, in this order. They leave "transition" apart from "transit", and "plane" from "planning".
WORD_RULES = {
    r"(?<=..)ie[sd]$": "y",
    r"(?<=..[^su])s$": "",
    **SPELLINGS,
    r"ification$": "ify",
    r"(?<=..)ability$": "able",
    r"(?<=...(?:ic|al|ar))ity$|(?<=....)ness$|(?<=...v)al$|(?<=ly|he)sis?$": "",
    r"logical$": "logy",
    r"(?<=....)enc[ey]$": "ent",
    r"(?<=[^aeiou][aeiou][^aeiouwxy])(?:ing|ed)$": "e",
    r"(?<=....)ing$|(?<=...[^e])ed$|(?<=....[ts])(?<!it)i(?:on|ve)$": "",
    r"^(?![^aeiou]*[aeiou][^aeiou]e$)(...+)e$": r"\1",
    r"(?<=.....)at$|(?<=..[^su])s$": "",
    r"(?<=..)([dgmnpt])\1$": r"\1",
}
# What is in quotes is one piece of a search. So is "r-process".
PIECE = r'["“][^"”]*["”]?|[^\s"“]+'
# Left out of a search, unless they are part of a phrase.
SMALL_WORDS = (
    "a an and are as at by can do does for from how in is of on or the to we what which why with".split()  # noqa: SIM905
)

FOR_TEXTS = [(re.compile(pattern), replacement) for pattern, replacement in TEXT_RULES.items()]
FOR_GREEK = str.maketrans(GREEK_RULES)
FOR_WORDS = [(re.compile(pattern), replacement) for pattern, replacement in WORD_RULES.items()]


def rewritten(text: str, rules: list[tuple[re.Pattern[str], str]]) -> str:
    for pattern, replacement in rules:
        text = pattern.sub(replacement, text)
    return text


@lru_cache(maxsize=200_000)
def stem(word: str) -> str:
    return rewritten(word, FOR_WORDS)


@lru_cache(maxsize=100_000)
def stems(text: str) -> str:
    """With a space between each two. "Gamma-ray bursts" gives "gamma ray burst"."""
    text = rewritten(unicodedata.normalize("NFKD", text).lower(), FOR_TEXTS).translate(FOR_GREEK)
    return " ".join(map(stem, re.findall(WORD, text)))


def rules_for_page() -> dict[str, object]:
    def listed(rules: dict[str, str]) -> list[tuple[str, str]]:
        return [(pattern, replacement.replace("\\", "$")) for pattern, replacement in rules.items()]

    return {
        "text": listed(TEXT_RULES | GREEK_RULES),
        "word": listed(WORD_RULES),
        "piece": PIECE,
        "small_words": SMALL_WORDS,
    }
