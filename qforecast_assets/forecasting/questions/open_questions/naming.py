"""Putting names from the rest of a paper in place of a sentence's pronouns."""

import re
from dataclasses import dataclass
from functools import cached_property

from qforecast_assets.forecasting.questions.open_questions import abbreviations
from qforecast_assets.forecasting.questions.open_questions.words import FUNCTION_WORDS, specific_stems, stems_of

SUBJECT = re.compile(
    r"(?:Context[.:] )?(?:(?:Although|While|Though) )?((?:[\w'-]+ ){1,6}?)(?:\([^()]*\) ?)?"
    r"(?:(is|has|plays|represents|constitutes)|are|have|play|represent|constitute) "
)
THING = (
    r"(?:source|object|system|event|star|planet|galaxy|galaxie|burst|transient|phenomenon|phenomena|structure|task"
    r"|model|material|compound|molecule|particle|cluster|binary|binarie|remnant|nebula|pulsar|disease|protein)"
)
DESIGNATION = re.compile(r"\b[A-Z][A-Za-z]*[A-Z] (?!(?:19|20)\d\d\b)[JB]?\d{2,}[\w.+-]*(?<![.-])(?: [b-h]\b)?")
POSSESSED = r" ((?:[\w-]+ ){0,4}?[\w-]+)(?=$|,| (?:in|on|to|for|with|as|at|is|are|remains?)\b)"
MAY_BE_THE_OBJECT = re.compile(rf"^its |th(?:e|is) {THING}")
# Further on, a pronoun may stand for too many things.
OPENING_REACH = 2
# The position of a title, which comes before the abstract's first sentence.
TITLE = -1


@dataclass(frozen=True)
class Topic:
    name: str
    is_plural: bool


@dataclass
class Context:
    """What a sentence's paper offers for making sense of it."""

    title: str
    abstract: str
    opening: str
    previous: str
    position: int
    objects: re.Pattern[str]

    @cached_property
    def definitions(self) -> dict[str, str]:
        found = abbreviations.definitions_in(self.abstract, self.title)
        return {short: self.in_lower_case(long) for short, long in found.items()}

    @cached_property
    def title_stems(self) -> set[str]:
        return set(stems_of(f"{self.title} {self.spelt_out(self.title)}"))

    def spelt_out(self, text: str) -> str:
        # Most texts have no abbreviation, and finding the definitions takes time.
        return abbreviations.spelt_out(text, self.definitions) if re.search(abbreviations.SHORT, text) else text

    def abbreviated(self, text: str) -> str:
        return abbreviations.abbreviated(text, self.definitions)

    def in_lower_case(self, text: str) -> str:
        """Without the capital that starts a sentence, unless it starts a name."""
        first = re.match(r"(?:[A-Z][a-z]+|A)\b", text)
        if not first:
            return text
        word = first[0]
        is_name = re.match(r"[ -][A-Z][a-z]| ?[A-Z]?\d", text[first.end() :]) or (
            word in re.findall(r"(?<=[a-z,] )[A-Z][a-z]+", self.abstract) and word.lower() not in self.abstract
        )
        if is_name and word.lower() not in FUNCTION_WORDS and not re.match(r"\w+ing\b|Type\b", word):
            return text
        return text[0].lower() + text[1:]

    def topic_of(self, sentence: str) -> Topic | None:
        """The sentence's subject, if it is a plain name that the title has too."""
        if not (match := SUBJECT.match(sentence)):
            return None
        name = self.spelt_out(self.in_lower_case(match[1].strip()))
        specific = specific_stems(name)
        is_plain = not FUNCTION_WORDS.intersection(name.lower().removeprefix("the ").split())
        is_central = 2 * len(specific & self.title_stems) > len(specific) or self.abbreviated(name).isupper()
        if is_plain and is_central:
            return Topic(name, is_plural=not match[2])
        return None

    def antecedent(self, before: str) -> Topic | None:
        """What a pronoun stands for: the subject of the clause before it."""
        if specific_stems(before) and SUBJECT.match(before) and not re.search(r"(?i)\b(?:they|these)\b", before):
            return self.topic_of(before)
        topic = self.topic_of(self.previous)
        if not topic and self.position <= OPENING_REACH and re.match(r"(?:They|These|Their|It|Its)\b", self.previous):
            return self.topic_of(self.opening)
        return topic

    @cached_property
    def object(self) -> str | None:
        """The one thing that the title names by a catalogue number."""
        names = set(DESIGNATION.findall(self.title))
        found = {match[0] for match in self.objects.finditer(self.title)}
        names |= {name for name in found if not any(name in other for other in names)}
        name = names.pop() if len(names) == 1 else ""
        # A field may list formulas and kinds, such as SU(2) and D3-branes, among its objects.
        return name if re.fullmatch(r"[A-Z\d][\w .+-]+\d ?[A-Za-z]{0,2}", name) else None

    @cached_property
    def setting(self) -> str | None:
        """What the title ends on ("... for Machine Translation"), as the abstract spells it."""
        ending = re.search(r" (?:for|in) ((?:[\w-]+ ){1,3}[\w-]+)$", self.title, re.IGNORECASE)
        found = ending and re.search(rf"(?<= ){ending[1]}\b", self.abstract, re.IGNORECASE)
        if not found or FUNCTION_WORDS.intersection(found[0].lower().split()):
            return None
        return found[0] if len(specific_stems(found[0])) >= 2 else None

    def named(self, text: str, before: str = "") -> str:
        """A part of the sentence, which follows `before`, with abbreviations and its first pronoun in full."""
        text = self.spelt_out(self.in_lower_case(text))
        topic = self.antecedent(before) if re.search(r"\b(?:their|they|these|such|its|this)\b", text) else None
        if topic and topic.is_plural:
            text = with_name(
                text, topic.name, rf"\btheir{POSSESSED}|\b(?:they|(?:these|such) (?:[a-z-]+ )?{THING}s?)\b"
            )
        elif topic:
            text = with_name(text, topic.name, rf"\bits{POSSESSED}|\bthis {THING}\b")
        if MAY_BE_THE_OBJECT.search(text) and self.object and self.object not in text:
            if self.object in self.previous and not before:
                text = with_name(text, self.object, rf"^its{POSSESSED}")
            text = with_name(
                text, self.object, rf"\bth(?:e|is) {THING}(?=$|['’]s |,| (?:is|was|has|can|to|in|with|and)\b)"
            )
        return text


def with_name(text: str, name: str, pronoun: str) -> str:
    match = re.search(pronoun, text)
    if not match or (len(specific_stems(text[: match.start()])) > 1 and not match[0].startswith("th")):
        return text
    if match[0].startswith(("they", "their")) and specific_stems(text[: match.start()]):
        return text
    replacement = f"the {match[1]} of {name}" if match.lastindex else name
    return text[: match.start()] + replacement + text[match.end() :]
