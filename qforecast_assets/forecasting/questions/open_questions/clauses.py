"""Cutting a sentence down to the clause that matters."""

import re

BOUNDARY = re.compile(
    r"[;:] |,? (?:but|yet|although|though|while|whereas|because|since) |, (?:and|so|however,) (?=the |their |its |how )"
    r"| and (?=their |its )"
)
LEAD_IN = re.compile(
    r"(?i)(?:although|though|while|whereas|despite|in spite of|due to|because|since|given|after)\b.*, "
)
CONNECTIVE = re.compile(r"(?i)^(?:(?:however|yet|so far|to date|currently|still|thus|therefore|today),? )+|, however$")
AFTERTHOUGHT = re.compile(
    r"(?:, (?:because|due to|owing to|but|which|where|as|given|even|i\.e|e\.g|namely|such as|thus|with|by|[a-z]+ing)"
    r"|, and (?:it|this|how|whether|what|why|that)"
    r"|,? (?:despite|since|although|though|especially|particularly|in particular)"
    r"|,? by (?:comput|analy[sz]|compar|study|examin|perform|measur|conduct|construct|simulat)ing"
    r"|,? and (?:[a-z]+ly )?(?:thus|therefore|hence|we|if so|show|prove|find|give|provide|present|discuss|propose|argue"
    r"|check|test|verify|study|investigate|explore|evaluate|demonstrate|conclude))\b.*"
    r"|(?:[;:] | -+ |—| – ).*|[.?]$"
)
ASIDE = re.compile(r" \((?![\d+=,]+\))[^()$]*\)(?=[ ,.;:?])")
STRESSED = re.compile(r"(?:\{\\(?:it|em|bf) |\\(?:emph|textit|textbf)\{)([^{}]*)\}")
FINITE = r"(?:is|are|was|were|can|could|will|would|do|does|remains)"
JOINS_CLAUSES = r"(?:that|which|who|whose|when|where|while|whether|if|how|why|what|and|or|as|than)"
TWO_VERBS = re.compile(rf"\b{FINITE}\b(?:(?!\b{JOINS_CLAUSES}\b).)* {FINITE}\b")
LIST = re.compile(r"(?:, [\w-]+(?: [\w-]+)?)+,? (?:and|or) ")


def last_clause(text: str) -> tuple[str, str]:
    """What comes before the last clause, and that clause."""
    starts = [match.end() for match in [*BOUNDARY.finditer(text), LEAD_IN.match(text)] if match]
    start = max(starts, default=0)
    return text[:start], CONNECTIVE.sub("", text[start:])


def first_clause(text: str) -> str:
    return AFTERTHOUGHT.sub("", text)


def is_one_clause(text: str) -> bool:
    """Its only commas are those of a list, and it has no verb left over from the sentence around it."""
    if ", " in LIST.sub(" ", text, count=1):
        return False
    return not TWO_VERBS.search(text.removeprefix("can we tell "))


def without_asides(sentence: str) -> str:
    """Nor the commands that stress a word."""
    return ASIDE.sub("", STRESSED.sub(r"\1", sentence))
