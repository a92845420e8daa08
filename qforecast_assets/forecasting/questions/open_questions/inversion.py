"""An indirect question ("how stars form") as a direct one ("How do stars form?")."""

import re

from qforecast_assets.forecasting.questions.open_questions.words import FUNCTION_WORDS, THIRD_PERSONS, VERBS, is_plural

WH = r"(?:whether|if|how|why|what|which|where|when|to what (?:extent|degree)|under (?:what|which))"
AUXILIARY = r"(?:is|are|was|were|can|could|will|would|should|may|might|must|(?:has|have)(?= been))"
HOW_MUCH = (
    r"well|best|far|often|fast|long|good|robust|accurate|sensitive|effective|efficient|reliable|important|useful"
    r"|large|big|small|strong|common|stable|similar|different|close|[a-z]+ly"
)
# "Which processes are involved" needs no inversion, as its subject is what it asks for.
ASKS_FOR_SUBJECT = re.compile(
    r"(?:what|which)(?: (?!the |an? )[\w-]+){0,2}(?: of(?: the)?(?: [\w-]+){1,3}?)? (?:is|are|can be) "
    r"(?:[a-z]+ed|responsible|necessary|most|best)\b|what (?:is|are) "
)
OPENER = re.compile(
    r"(whether or not|whether|if|to what (?:extent|degree)|(?:(?:if|whether|when|where|why|how) (?:and|or) )?"
    rf"(?:how(?: (?:{HOW_MUCH}))?|why|where|when)) (?!(?:much|many|and|or)\b)(.+)"
)
# These show that a word such as "forms" is no noun.
AFTER_A_VERB = {"the", "a", "an", "any", "its", "their"}
ADVERBIAL = r"(?:at|in|on|for|if|when|under|as|by|with|from|after) "
NEW_CLAUSE = re.compile(rf"\b(?:and|or|but),? (?:{WH}|{AUXILIARY})\b")


def inverted(clause: str) -> str | None:
    """With the verb, or a form of "do", before the subject. None if the verb cannot be told."""
    words = clause.split()
    if re.match(ADVERBIAL, clause):
        return None
    for place, word in enumerate(words[1:], 1):
        subject, rest, last = " ".join(words[:place]), words[place + 1 :], words[place - 1]
        if re.match(rf"{AUXILIARY}\b", " ".join(words[place:])):
            return (
                " ".join([re.sub("may|might", "could", word), subject, *rest])
                if rest and last not in FUNCTION_WORDS - {"there", "it", "one"}
                else None
            )
        if word in (
            "that",
            "which",
            "who",
            "when",
            "to",
            "have",
            "has",
            "do",
            "does",
            "if",
            "what",
            "how",
        ) or word.endswith(","):
            return None
        if last in FUNCTION_WORDS:
            continue
        if word in VERBS and is_plural(last):
            return " ".join(["do", subject, word, *rest])
        if word in THIRD_PERSONS and not is_plural(last) and rest and rest[0] in AFTER_A_VERB:
            return " ".join(["does", subject, THIRD_PERSONS[word], *rest])
    return None


def has_verb(clause: str) -> bool:
    """After a subject, which is at least its first word."""
    words = clause.split()[1:]
    is_listed = any(word in VERBS or word in THIRD_PERSONS for word in words)
    return is_listed or bool(re.search(rf"\b(?:{AUXILIARY}|has|have|do|does)\b", " ".join(words)))


def direct(clause: str) -> str | None:
    """Where the grammar is in doubt, the clause stays as it is, inside a question."""
    if not NEW_CLAUSE.search(clause):
        if match := re.fullmatch(r"how (?:best )?to (.+)", clause):
            return f"how can we {match[1]}"
        if ASKS_FOR_SUBJECT.match(clause) or (clause.startswith("what ") and clause.split()[1] in THIRD_PERSONS):
            return clause
        if match := re.fullmatch(r"what (the .+) (is|are)", clause):
            return f"what {match[2]} {match[1]}"
        if (match := OPENER.fullmatch(clause)) and not match[2].startswith("to "):
            opener = re.sub(r"^(?:whether or not|(?:whether|if)(?: and| or)?) ?", "", match[1])
            if turned := inverted(match[2]):
                return f"{opener} {turned}".strip()
    if not has_verb(clause.partition(" ")[2]) or re.match(rf"(?:which|where|when) {AUXILIARY} ", clause):
        return None
    return f"can we tell {re.sub('^if ', 'whether ', clause)}"
