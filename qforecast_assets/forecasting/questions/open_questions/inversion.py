"""An indirect question ("how stars form") as a direct one ("How do stars form?")."""

import re

from qforecast_assets.forecasting.questions.open_questions.words import FUNCTION_WORDS, THIRD_PERSONS, VERBS

WH = r"(?:whether|if|how|why|what|which|where|when|to what (?:extent|degree)|under (?:what|which))"
AUXILIARY = r"(?:is|are|was|were|can|could|will|would|should|may|might|must|(?:has|have)(?= been))"
OPENER = re.compile(
    r"(whether or not|whether|if|to what (?:extent|degree)|(?:(?:if|whether|when|where|why|how) (?:and|or) )?"
    r"(?:how(?: (?:well|best|far|often|[a-z]+ly))?|why|where|when)) (?!(?:much|many|and|or)\b)(.+)"
)
NEW_CLAUSE = re.compile(rf"\b(?:and|or|but),? (?:{WH}|{AUXILIARY})\b")


def inverted(clause: str) -> str | None:
    """With the verb, or a form of "do", before the subject. None if the verb cannot be told."""
    words = clause.split()
    for place, word in enumerate(words[1:], 1):
        subject, rest, last = " ".join(words[:place]), words[place + 1 :], words[place - 1]
        if re.match(rf"{AUXILIARY}\b", " ".join(words[place:])):
            return " ".join([word, subject, *rest]) if rest else None
        if word in ("that", "which", "who", "when", "to", "have", "has", "do", "does") or word.endswith(","):
            return None
        if last in FUNCTION_WORDS:
            continue
        is_plural = re.search(r"(?:[^siu]s|ae)$", last)
        if word in VERBS and is_plural:
            return " ".join(["do", subject, word, *rest])
        if word in THIRD_PERSONS and not is_plural and rest[:1] in (["the"], ["a"], ["an"]):
            return " ".join(["does", subject, THIRD_PERSONS[word], *rest])
    return None


def direct(clause: str) -> str:
    """Where the grammar is in doubt, the clause stays as it is, inside a question."""
    if not NEW_CLAUSE.search(clause):
        if match := re.fullmatch(r"how (?:best )?to (.+)", clause):
            return f"how can we {match[1]}"
        if (match := re.match(r"what (\w+) ", clause)) and (match[1] in THIRD_PERSONS or match[1] in ("is", "are")):
            return clause
        if (match := OPENER.fullmatch(clause)) and not match[2].startswith("to "):
            opener = re.sub(r"^(?:whether or not|(?:whether|if)(?: and| or)?) ?", "", match[1])
            if turned := inverted(match[2]):
                return f"{opener} {turned}".strip()
    return f"can we tell {re.sub('^if ', 'whether ', clause)}"
