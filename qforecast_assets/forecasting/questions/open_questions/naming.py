"""Putting names from the rest of a paper in place of a sentence's pronouns and abbreviations."""

import re
from dataclasses import dataclass
from functools import cached_property

from qforecast_assets.forecasting.questions.open_questions.words import FUNCTION_WORDS, VAGUE, stems_of
from qforecast_assets.study.field import Field, phrase_pattern

DEFINED = re.compile(r"\(([A-Z][A-Za-z]{0,5}[A-Z][se]?)\)")
ABBREVIATED = re.compile(r"(?<![\w-])[A-Z][A-Za-z]{0,5}[A-Z][se]?(?![\w])(?! ?[A-Z]?\d)")
OPENING_SUBJECT = re.compile(
    r"(?:(?:Although|While|Though) )?((?:[\w'-]+ ){1,6}?)(?:\([^()]*\) ?)?"
    r"(?:(is|has|plays|represents|constitutes)|are|have|play|represent|constitute) "
)
THING = (
    r"(?:source|object|system|event|star|planet|galaxy|galaxie|burst|transient|phenomenon|phenomena|structure|task"
    r"|model|material|compound|molecule|particle|cluster|binary|binarie|remnant|nebula|pulsar|disease|protein)"
)
DESIGNATION = re.compile(r"\b[A-Z][A-Za-z]*[A-Z][ -]?[JB]?\d{2,}[\w.+-]*(?<![.-])(?: [b-h]\b)?")
POSSESSED = (
    r"\b{} ((?:[\w-]+ ){{0,3}}?(?:[\w-]+ and )?[\w-]+?)(?=$|[,?]| (?:in|on|to|for|with|as|at|and|is|are|remains?)\b)"
)


@dataclass
class Paper:
    title: str
    abstract: str
    opening: str
    field: Field

    @cached_property
    def title_stems(self) -> set[str]:
        return set(stems_of(f"{self.title} {self.spelt_out(self.title)}"))

    @cached_property
    def long_forms(self) -> dict[str, str]:
        """Of the abbreviations that the abstract defines, by their singular."""
        found = {
            match[1].rstrip("se"): long_form(match[1].rstrip("se"), self.abstract[: match.start()])
            for match in DEFINED.finditer(self.abstract)
        }
        return {short: long for short, long in found.items() if long}

    def spelt_out(self, text: str) -> str:
        def in_full(match: re.Match[str]) -> str:
            long = self.long_forms.get(match[0].rstrip("se"))
            return in_number(long, match[0][-1].islower()) if long else match[0]

        return ABBREVIATED.sub(in_full, re.sub(rf" ?{DEFINED.pattern}", "", text))

    def in_lower_case(self, text: str) -> str:
        """Without the capital that starts a sentence, unless it starts a name."""
        first = re.match(r"(?:[A-Z][a-z]+|A)\b(?! [A-Z]?\d)", text)
        if not first:
            return text
        is_name = re.search(rf"[a-z,] {first[0]}\b", self.abstract) and first[0].lower() not in self.abstract
        return text if is_name else text[0].lower() + text[1:]

    @cached_property
    def topic(self) -> tuple[str, bool] | None:
        """What the abstract opens with, if the title has it too, and whether that is plural."""
        match = OPENING_SUBJECT.match(re.sub(r"^Context[.:] ", "", self.opening))
        if not match:
            return None
        name = self.in_lower_case(self.spelt_out(match[1].strip()))
        specific = set(stems_of(name)) - VAGUE
        is_plain = not FUNCTION_WORDS.intersection(name.lower().removeprefix("the ").split())
        if is_plain and 2 * len(specific & self.title_stems) > len(specific):
            return name, not match[2]
        return None

    @cached_property
    def object(self) -> str | None:
        """The one thing that the title names by a catalogue number."""
        names = set(DESIGNATION.findall(self.title))
        for phrase in self.field.objects:
            for match in re.finditer(rf"(?:{phrase_pattern(phrase)})[\w.+-]*(?<![.-])", self.title, re.IGNORECASE):
                if not any(match[0] in name for name in names):
                    names.add(match[0])
        return names.pop() if len(names) == 1 else None

    def named(self, text: str, position: int) -> str:
        """Only the opening's subject can be told from other things that a pronoun may stand for."""
        text = self.spelt_out(text)
        if self.topic and position <= 1:
            name, is_plural = self.topic
            if is_plural:
                return with_name(text, name, "their", rf"they|(?:these|such) (?:[a-z-]+ )?{THING}s?")
            return with_name(text, name, "its", rf"this {THING}")
        if self.object and self.object not in text:
            return with_name(text, self.object, "^its", rf"th(?:e|is) {THING}(?=$| (?:is|has|and)\b)")
        return text


def with_name(text: str, name: str, possessive: str, pronoun: str) -> str:
    """Only the first pronoun is replaced, as the later ones then have something to point to."""
    pattern = rf"{POSSESSED.format(possessive)}|\b(?:{pronoun})\b"
    match = re.search(pattern, text)
    if not match or len(set(stems_of(text[: match.start()])) - VAGUE) > 0:
        return text
    replacement = f"the {match[1]} of {name}" if match[1] else name
    return text[: match.start()] + replacement + text[match.end() :]


def long_form(short: str, before: str) -> str | None:
    """The fewest last words that start with the abbreviation's first letter and hold its others in order."""
    words = before.split()
    for count in range(1, len(short) + 2):
        long = " ".join(words[-count:])
        spells = re.match(".*".join(short.lower()), long.lower())
        if spells and re.fullmatch(r"[\w' -]+", long) and words[-count:][0].lower() not in FUNCTION_WORDS:
            return re.sub(r"\b[A-Z](?=[a-z]{2})", lambda capital: capital[0].lower(), long) if is_common(long) else long
    return None


def is_common(name: str) -> bool:
    return name.endswith(("s", "ae", "ei", "ing", "ion"))


def in_number(name: str, is_plural: bool) -> str:
    has_plural_ending = re.search(r"(?:[^siu]s|ae|ei)$", name)
    if is_plural and not has_plural_ending:
        return re.sub(r"(?<=nova)s$", "e", re.sub("ys$", "ies", f"{name}s"))
    if has_plural_ending and not is_plural and not name.endswith(("ics", "ei")):
        return re.sub("ies$", "y", name) if name.endswith("ies") else name[:-1]
    return name
