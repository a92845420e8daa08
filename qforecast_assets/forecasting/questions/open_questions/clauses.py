"""Cutting a sentence down to the clause that matters."""

import re

BOUNDARY = re.compile(
    r"[;:] |,? (?:but|yet|although|though|while|whereas|because|since) |, (?:and|so|however,) (?=the |their |its |how )"
    r"| and (?=their |its )"
)
LEAD_IN = re.compile(
    r"(?i)(?:although|though|while|whereas|despite|in spite of|due to|because|since|given|after)\b.*, "
)
CONNECTIVE = re.compile(
    r"(?i)^(?:(?:however|yet|so far|to date|currently|presently|at present|still|thus|therefore|today|nevertheless"
    r"|unfortunately|in particular|in general),? )+|, however$"
)
AFTERTHOUGHT = re.compile(
    r"(?:, (?:because|due to|owing to|but|which|where|as|given|even|i\.e|e\.g|namely|such as|thus|with|by|[a-z]+ing)"
    r"|, (?:so that|like|[a-z]+ed (?:by|of|in|from)|an? (?=[^,]*$))| (?:with)?in the (?:context|framework) of"
    r"|, and (?:it|this|how|whether|what|why|that)"
    r"|,? (?:despite|since|although|though|especially|particularly|in particular)"
    r"|,? by (?:comput|analy[sz]|compar|study|examin|perform|measur|conduct|construct|simulat)ing"
    r"|,? and (?:[a-z]+ly )?(?:thus|therefore|hence|we|if so|show|prove|find|give|provide|present|discuss|propose|argue"
    r"|check|test|verify|study|investigate|explore|evaluate|demonstrate|conclude|emphasize|examine))\b.*"
    r"|,? (?:(?:by )?using|by means of|with the (?:help|aid) of) (?:the|an?|our|data"
    r"|[\w -]*simulations)\b.*|, (?:we|I) .*"
    r"| in (?:more |some |great(?:er)? )?detail\b.*| in (?:general|this (?:paper|work|study))(?=[.,?]|$).*"
    r"|(?:[;:] | -+ |—| – ).*|[.?]$"
)
ASIDE = re.compile(r" \((?![\d+=,]+\))[^()$]*\)(?=[ ,.;:?])")
STRESSED = re.compile(r"(?:\{\\(?:it|em|bf) |\\(?:emph|textit|textbf)\{)([^{}]*)\}")
FINITE = r"(?:is|are|was|were|can|could|will|would|do|does|remains)"
JOINS_CLAUSES = r"(?:that|which|who|whose|when|where|while|whether|if|how|why|what|and|or|as|than)"
TWO_VERBS = re.compile(rf"\b{FINITE}\b(?:(?!\b{JOINS_CLAUSES}\b).)* {FINITE}\b")
SETTING_FIRST = re.compile(r"((?:[Ii]n|[Aa]t) (?:[^ ,]+ ){1,6}[^ ,]+), ([^,]+)")
NO_SETTING = re.compile(
    r"\b(?:years|decades?|time|past|moment|order|contrast|spite|light|view|words|paper|work|study)\b"
)
LIST = re.compile(r"(?:, [\w-]+(?: [\w-]+)?)+,? (?:and|or) ")


def last_clause(text: str) -> tuple[str, str]:
    """What comes before the last clause, and that clause."""
    starts = [match.end() for match in [*BOUNDARY.finditer(text), LEAD_IN.match(text)] if match]
    start = max(starts, default=0)
    return text[:start], CONNECTIVE.sub("", text[start:])


def first_clause(text: str) -> str:
    return AFTERTHOUGHT.sub("", text)


def with_setting_last(text: str) -> str:
    """From "in polar ice, surges are rare" to "surges are rare in polar ice"."""
    match = SETTING_FIRST.fullmatch(text)
    if not match or NO_SETTING.search(match[1]):
        return text
    return f"{match[2]} {match[1].lower()[0]}{match[1][1:]}"


def is_one_clause(text: str) -> bool:
    """Its only commas are those of a list, and it has no verb left over from the sentence around it."""
    if ", " in LIST.sub(" ", text, count=1):
        return False
    return not TWO_VERBS.search(text)


def without_asides(sentence: str) -> str:
    """Nor the commands that stress a word."""
    plain = STRESSED.sub(r"\1", sentence) if "\\" in sentence else sentence
    return ASIDE.sub("", plain) if "(" in plain else plain
