"""An indirect question ("how stars form") as a direct one ("How do stars form?")."""

import re

from qforecast_assets.forecasting.questions.open_questions.words import (
    FUNCTION_WORDS,
    PASTS,
    THIRD_PERSONS,
    VERBS,
    is_plural,
)

WH = r"(?:whether|if|how|why|what|which|where|when|to what (?:extent|degree)|under (?:what|which))"
AUXILIARY = r"(?:is|are|was|were|can|could|will|would|should|may|might|must|(?:has|have)(?= been))"
ADJECTIVES = (
    r"good|robust|accurate|sensitive|effective|efficient|reliable|important|useful|large|big|small|strong|common"
    r"|stable|similar|different|close"
)
# "Which processes are involved" needs no inversion, as its subject is what it asks for.
ASKS_FOR_SUBJECT = re.compile(
    r"(?:what|which)(?: (?!the |an? )[\w-]+){0,2}(?: of(?: the)?(?: [\w-]+){1,3}?)? (?:is|are|can be) "
    r"(?:[a-z]+ed|responsible|necessary|most|best)\b|what (?:is|are) "
    r"|how (?:much|many)(?: (?!the |an? |of )[\w-]+){1,3} (?:is|are|can be) [a-z]+ed\b"
    rf"|(?:what|which) (?:[a-z-]+ )?[a-z]+s (?:{'|'.join(sorted(VERBS))}) (?:the|an?|to) "
)
OPENER = re.compile(
    r"(whether or not|whether|if|to what (?:extent|degree)|(?:(?:if|whether|when|where|why|how) (?:and|or) )?"
    r"(?:how(?: (?:well|best|far|often|fast|long(?= (?:the|an?) )|[a-z]+ly))?|why|where|when)) (?!(?:much|many|and"
    rf"|or|(?:{ADJECTIVES}) (?:an?|one|we))\b)(.+)"
)
DIRECT = re.compile(
    rf"(?:{WH}(?: (?!the |an? )[\w-]+){{0,3}} )?(?:{AUXILIARY}|do|does|did) (?!not )"
    rf"|what (?:{'|'.join(sorted(THIRD_PERSONS.keys() | PASTS.keys()))}) (?!of )"
)
# These show that a word such as "forms" is no noun.
AFTER_A_VERB = {"the", "a", "an", "any", "its", "their"}
ENDS_THE_SUBJECT = re.compile(rf"{WH}|that|who|whose|to|have|has|do|does|cannot|.*,")
LONGEST_SUBJECT = 12
ADVERBIAL = r"(?:to|at|in|on|for|if|when|under|as|by|with|from|after) "
NEW_CLAUSE = re.compile(
    rf"\b(?:and|or|but),? (?:{WH}|{AUXILIARY}|(?:{'|'.join(sorted(THIRD_PERSONS))}) (?:the|an?|on|to))\b"
)


def is_direct(question: str) -> bool:
    """Whether it is already worded as a question, and asks for more than a definition."""
    return bool(DIRECT.match(question)) and not re.match(r"what (?:is|are) (?!the |.* (?:for|of|from|by)$)", question)


def is_main_verb(words: list[str], place: int) -> bool:
    """Whether a word that may be a noun ("forms") is the verb: by what is around it, or for want of another."""
    word, last, rest = words[place], words[place - 1], words[place + 1 :]
    if last in FUNCTION_WORDS:
        return False
    if word in VERBS:
        return is_plural(last)
    if word not in THIRD_PERSONS or is_plural(last) or not rest:
        return False
    is_last_hope = not has_verb(" ".join(words[place:])) and not any(re.search("ed$|^of$", other) for other in rest)
    return rest[0] in AFTER_A_VERB or is_last_hope


def inverted(clause: str) -> str | None:
    """With the verb, or a form of "do", before the subject. None if the verb cannot be told."""
    if re.match(ADVERBIAL, clause) or NEW_CLAUSE.search(clause) or re.search(r"(?<!or) not\b", clause):
        return None
    words = clause.split()
    for place, word in enumerate(words[1 : LONGEST_SUBJECT + 1], 1):
        subject, rest = words[:place], words[place + 1 :]
        if re.match(rf"{AUXILIARY}\b", " ".join(words[place:])):
            is_subject_whole = subject[-1] not in FUNCTION_WORDS or subject[-1] in ("there", "it", "one")
            return (
                " ".join([re.sub("may|might", "could", word), *subject, *rest]) if rest and is_subject_whole else None
            )
        if word in ("has", "have") and rest and rest[0] in AFTER_A_VERB:
            return " ".join(["does" if word == "has" else "do", *subject, "have", *rest])
        if ENDS_THE_SUBJECT.fullmatch(word):
            return None
        if is_main_verb(words, place):
            return " ".join(["do" if word in VERBS else "does", *subject, THIRD_PERSONS.get(word, word), *rest])
        if word in PASTS and subject[-1] not in FUNCTION_WORDS and (not rest or rest[0] in AFTER_A_VERB):
            return None if has_verb(" ".join(words[place:])) else " ".join(["did", *subject, PASTS[word], *rest])
    return None


def has_verb(clause: str) -> bool:
    """After a subject, which is at least its first word."""
    words = clause.split()[1:]
    is_listed = any(word in VERBS or word in THIRD_PERSONS for word in words)
    return is_listed or bool(re.search(rf"\b(?:{AUXILIARY}|has|have|do|does)\b", " ".join(words)))


def direct(clause: str) -> str | None:
    """None where the grammar is in doubt."""
    if NEW_CLAUSE.search(clause):
        return None
    if match := re.fullmatch(r"how (?:best )?to (.+)", clause):
        return f"how can we {match[1]}"
    if ASKS_FOR_SUBJECT.match(clause) or ((match := re.match(r"what (\w+)", clause)) and match[1] in THIRD_PERSONS):
        return clause
    if match := re.fullmatch(r"what (the .+) (is|are)", clause):
        return f"what {match[2]} {match[1]}"
    if match := re.fullmatch(rf"(how (?:{ADJECTIVES})) (.+?) (is|are)\b(?! [a-z]+ed\b)(.*)", clause):
        return f"{match[1]} {match[3]} {match[2]}{match[4]}"
    if (match := OPENER.fullmatch(clause)) and (turned := inverted(match[2])):
        opener = re.sub(r"^(?:whether or not|(?:whether|if)(?: and| or)?) ?", "", match[1])
        return f"{opener} {turned}".strip()
    return None
