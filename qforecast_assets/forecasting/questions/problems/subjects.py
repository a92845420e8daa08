"""The subject that a statement lacks, taken from its paper."""

import re

from qforecast_assets.forecasting.questions.open_questions.naming import Context
from qforecast_assets.forecasting.questions.open_questions.self_contained import PRONOUN
from qforecast_assets.forecasting.questions.open_questions.words import (
    FUNCTION_WORDS,
    THIRD_PERSONS,
    VERBS,
    is_plural,
    specific_stems,
    stem,
    stems_of,
)
from qforecast_assets.forecasting.questions.problems.gaps import Gap, Kind

WORD = re.compile(r"[^\W_][\w'-]*|[^\w\s]")
POINTING = re.compile(
    r"\b(?:this|these|those|such(?! as))\b(?: [\w-]+){1,2}?(?= (?:in|on|to|for|of|and|is|are|can)\b|$)"
)
POINTS = re.compile(r"\b(?:this|these|those|such(?! as))\b")
PERSONAL = re.compile(r"\b(?:they|them|it)\b")
POSSESSED = re.compile(r"\b(?:their|its) ((?:[\w-]+ ){0,4}?[\w-]+)(?=$|,| (?:in|on|to|for|with|as|at)\b)")
# These are the same trouble in any task, so they take no subject.
CUT_ACROSS = {Kind.TROUBLE, Kind.BURDEN, Kind.NAMED, Kind.FAILING}


def names_in_title(text: str, context: Context) -> list[str]:
    """The runs of words in the text that the title has too, in their order."""
    runs = [list[str]()]
    for word in WORD.findall(context.spelt_out(context.in_lower_case(text))):
        stems = stems_of(word)
        if stems and word.lower() not in FUNCTION_WORDS and context.title_stems.issuperset(stems):
            runs[-1].append(word)
        else:
            runs.append([])
    names = (" ".join(run) for run in runs if run and run[-1] not in VERBS and not run[-1].endswith("ed"))
    return [name for name in names if specific_stems(name) and (" " in name or is_plural(name) or not name.islower())]


def subject_for(matter: str, gap: Gap, context: Context) -> str | None:
    """A name with the noun that the matter points to, or failing that the fullest."""
    before = [gap.before, context.previous, context.opening if context.position > 1 else ""]
    names = [name for text in before for name in names_in_title(text, context) if name not in THIRD_PERSONS]
    noun = (pointing := POINTING.search(matter)) and stem(pointing[0].split()[-1])
    return max(names, key=lambda name: (stems_of(name)[-1] == noun, min(len(specific_stems(name)), 3)), default=None)


def with_subject(gap: Gap, context: Context) -> tuple[str, bool]:
    """The matter with its abbreviations and pronouns in full, and whether its subject is only a guess."""
    matter = context.named(gap.matter, gap.before)
    if gap.kind in CUT_ACROSS or gap.kind == Kind.LOOSE:
        return matter, False
    pronoun, specific = PRONOUN.search(matter), specific_stems(matter)
    points_away = POINTS.search(matter) or (pronoun and len(specific_stems(matter[: pronoun.start()])) < 2)
    if not points_away and (len(specific) > 1 or specific & context.title_stems):
        return matter, False
    name = subject_for(matter, gap, context)
    if not name or name in matter:
        return matter, True
    if possessed := POSSESSED.search(matter):
        return matter.replace(possessed[0], f"the {possessed[1]} of {name}", 1), True
    if pointer := POINTING.search(matter) or PERSONAL.search(matter):
        return f"{matter[: pointer.start()]}{name}{matter[pointer.end() :]}", True
    return f"{matter} {'in' if ' of ' in matter or is_plural(name) else 'of'} {name}", True
