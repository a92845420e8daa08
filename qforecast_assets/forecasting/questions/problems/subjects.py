"""The subject that a statement lacks, taken from its paper."""

import re

from qforecast_assets.forecasting.questions.open_questions.naming import Context
from qforecast_assets.forecasting.questions.open_questions.self_contained import PRONOUN
from qforecast_assets.forecasting.questions.open_questions.words import FUNCTION_WORDS, specific_stems, stem
from qforecast_assets.forecasting.questions.problems.gaps import Gap, Kind

WORD = re.compile(r"[^\W_][\w'-]*|[^\w\s]")
POINTER = re.compile(r"\b(?:this|these|those|such(?! as))\b(?: [\w-]+)?|\b(?:they|them|it)\b")
POSSESSED = re.compile(r"\b(?:their|its|whose) ((?:[\w-]+ ){0,4}?[\w-]+)(?=$|,| (?:in|on|to|for|with|as|at)\b)")
# Which subject goes with these is beside the point: they are the same trouble in any task.
CUT_ACROSS = {Kind.TROUBLE, Kind.NAMED, Kind.FAILING}


def shared_name(text: str, context: Context) -> str:
    """The run of words in the text that says most, of those whose every word the title has too."""
    runs = [list[str]()]
    for word in WORD.findall(context.spelt_out(context.in_lower_case(text))):
        parts = re.findall(r"[^\W_]{2,}", word.lower())
        if parts and word.lower() not in FUNCTION_WORDS and stem(parts[-1]) in context.title_stems:
            runs[-1].append(word)
        else:
            runs.append([])
    name = max(map(" ".join, runs), key=lambda run: len(specific_stems(run)))
    return name if specific_stems(name) else ""


def with_subject(gap: Gap, context: Context) -> tuple[str, bool]:
    """The matter with its abbreviations and pronouns in full, and whether its subject is only a guess."""
    matter = context.named(gap.matter, gap.before)
    if gap.kind in CUT_ACROSS or gap.kind == Kind.LOOSE:
        return matter, False
    pronoun = PRONOUN.search(matter)
    points_away = pronoun and len(specific_stems(matter[: pronoun.start()])) < 2
    points_away = points_away or bool(re.search(r"\b(?:this|these|those|such(?! as))\b", matter))
    if not points_away and (len(specific_stems(matter)) > 1 or specific_stems(matter) & context.title_stems):
        return matter, False
    name = shared_name(f"{context.previous} {gap.before}", context) or shared_name(context.opening, context)
    if not name or name in matter:
        return matter, True
    for pattern, replacement in [(POSSESSED, lambda match: f"the {match[1]} of {name}"), (POINTER, lambda _: name)]:
        if pattern.search(matter):
            return pattern.sub(replacement, matter, count=1), True
    return f"{matter} of {name}", True
