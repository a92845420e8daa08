"""The question that a title asks."""

import re
from collections.abc import Iterator

from qforecast_assets.forecasting.questions.open_questions.inversion import AUXILIARY, WH, is_direct
from qforecast_assets.forecasting.questions.open_questions.naming import Context
from qforecast_assets.forecasting.questions.open_questions.words import FUNCTION_WORDS, VERB_STEMS, specific_stems

BREAK = re.compile(r"(?<=\?) |: | -+ | ?[–—] |--(?=[A-Z][a-z]+ )|(?<=[a-z]{3}|.[IVX]{2}|. [IVX])\. ")
WORD = re.compile(r"\$[^$]*\$|[\w']+")
# A title that plays on words shares few of them with its abstract.
LITERAL_SHARE = 0.7


def in_sentence_case(question: str, abstract: str) -> str:
    """With only the capitals that the abstract gives its words, or that a title in sentence case does."""
    words = WORD.findall(question)
    long_words = [word for word in words[1:] if word.isalpha() and word.lower() not in FUNCTION_WORDS]
    has_only_names = 2 * sum(word.islower() for word in long_words) >= len(long_words)

    def cased(match: re.Match[str]) -> str:
        word = match[0].removesuffix("'s")
        if not match.start():
            return match[0].lower()
        if not re.fullmatch(r"[A-Z][a-z]+", word):
            return match[0]
        before, after = question[: match.start()].split()[-1], "".join(question[match.end() :].split()[:1])
        pairs = [(before, f"{before} {word}"), (after, f"{word} {after}")]
        if any(other[:1].isupper() and other != "The" and pair in abstract for other, pair in pairs):
            return match[0]
        if word.lower() in FUNCTION_WORDS or f" {word.lower()[:5]}" in abstract:
            return match[0].lower()
        is_name = has_only_names or len(word) == 2 or word in abstract[1:].replace(f". {word}", "")
        return match[0] if is_name else match[0].lower()

    return re.sub(r"^(\w+) A ", r"\1 a ", WORD.sub(cased, question))


def is_literal(question: str, context: Context) -> bool:
    nouns = specific_stems(question) - VERB_STEMS
    abstract = context.abstract.lower()
    return sum(noun[:5] in abstract for noun in nouns) >= LITERAL_SHARE * len(nouns)


def title_questions(title: str, context: Context) -> Iterator[str]:
    """As in "Ice streams: why do glaciers surge?" and "How to date polar ice?"."""
    for part in BREAK.split(title):
        if part.endswith("?") and not part.isupper() and re.match(rf"(?:{WH}|{AUXILIARY}|do|does|did) ", part.lower()):
            question = context.spelt_out(in_sentence_case(part.rstrip("? "), context.abstract))
            question = re.sub("^how to ", "how can we ", re.sub("^may ", "could ", question))
            if is_direct(question) and is_literal(question, context):
                yield question
