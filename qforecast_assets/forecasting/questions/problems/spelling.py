"""A question as the field would write it."""

import re

from qforecast_assets.forecasting.questions.abbreviations import Synonyms
from qforecast_assets.forecasting.questions.open_questions.abbreviations import spelt_out
from qforecast_assets.forecasting.questions.open_questions.words import FEATS, GERUNDS

CAPITALISED = re.compile(r"(?<=[ -])(?:[A-Z][a-z]+){1,2}\b(?:[ -](?:to |of )?[A-Z][a-z]+\b)*")
# Such as "bayesian".
AFTER_A_PERSON = re.compile(r"\b[a-z]+ian\b")
# They stress a word and add nothing.
STRESS = re.compile(
    r"(?<=the )(?:(?:exact|precise|detailed|true|real|actual|full|overall|underlying|well[- ]known|so[- ]called"
    r"|enigmatic|fundamental(?= [^?]* problem)|intricate"
    r"|(?:potentially )?serious(?= [^?]* problem be)|potential(?= mech| role)) )+"
    r"(?!and )|(?<=we improve )(?:accurate|automatic) |(?<=can we )(?:accurately|automatically) |successfully "
)
# What is left of a footnote, an aside or a TeX accent, and an article before "Wald's conjecture".
STRAY = re.compile(r"(?:\.\(\d+\)| --| )+(?=\?$)|\\(?=' ?s )|(?<=') (?=s )|(?<=^Does )the (?=[A-Z]\w+'s )")
VERB_AND_NOUN = re.compile(r"How can we (\w+) (\w+)\?")
FEAT = r"(?:the |an? )?(?:(?:accurate|precise|reliable|theoretical|computational|automated|automatic) )*(\w+) of (.+)"
ACHIEVED = re.compile(rf"How can (?:{FEAT} be achieved|we achieve {FEAT})\?")


def as_usually_written(question: str, names: Synonyms, sentences: str) -> str:
    """In full, and without the capitals that one author gave a name."""

    def cased(match: re.Match[str]) -> str:
        lowered = match[0].lower()
        return lowered if 4 * sentences.count(f" {lowered} ") >= max(sentences.count(f" {match[0]} "), 1) else match[0]

    def capitalised(match: re.Match[str]) -> str:
        return max(match[0], match[0].capitalize(), key=lambda word: sentences.count(f" {word} "))

    in_full = question if re.search(r"[A-Z]e? I", question) else spelt_out(question, names.long_forms)
    # Spelling out takes "species" for a plural.
    in_full = re.sub(r"\bspecy\b", "species", in_full)
    plain = without_false_verb(STRAY.sub("", STRESS.sub("", in_full)), sentences)
    return AFTER_A_PERSON.sub(capitalised, CAPITALISED.sub(cased, more_directly(plain)))


def without_false_verb(question: str, sentences: str) -> str:
    """A field that speaks of "the normalizing constant" does not want to normalize one."""
    if match := VERB_AND_NOUN.fullmatch(question):
        for name in (f"{gerund} {match[2]}" for gerund, verb in GERUNDS.items() if verb == match[1]):
            if f" the {name} " in sentences:
                return f"How can we meet the challenge of the {name}?"
    return question


def more_directly(question: str) -> str:
    if (match := ACHIEVED.fullmatch(question)) and (verb := FEATS.get(match[1] or match[3])):
        return f"How can we {verb} {match[2] or match[4]}?"
    return re.sub(
        "^What is the (?:nature|origin|identity) of (?=the (?:progenitors|sources) of )", "What are ", question
    )
