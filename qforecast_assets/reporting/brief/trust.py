"""How far to trust a brief: the verdict on its forecasts, and how its lists were made."""

import polars as pl

from qforecast_assets.evaluation.verdict.grades import Grade
from qforecast_assets.evaluation.verdict.stage import Verdict, verdict_on
from qforecast_assets.evaluation.verdict.wording import items_in, times_right
from qforecast_assets.reporting.brief.document import Paragraph, Words
from qforecast_assets.study.cohort import CENSUS
from qforecast_assets.study.folder import StudyFolder
from qforecast_assets.study.ledger.instrument import ATTENTION
from qforecast_assets.study.settings import GROWTH
from qforecast_assets.targets.target import TARGETS

BY_RULES = (
    "Problems are found, grouped and worded by a program, from what abstracts call unknown or hard{}. No person has "
    "checked them: some repeat each other or are worded badly, so read the linked papers. A share counts the papers "
    "whose title or opening matches a search, which can be broader or narrower than the problem. It measures "
    "attention, not importance or progress. Authors are told apart only by their names."
)


def verdicts_on(study: StudyFolder, *lists: pl.DataFrame) -> dict[str, Verdict]:
    """By "problems" and "themes", for each list that has a forecast."""
    sets = [rows["question_set"][0] for rows in lists if rows["outlook"].count()]
    target = TARGETS[ATTENTION]
    return {"problems" if name == CENSUS else name: verdict_on(study, target, GROWTH, name) for name in sets}


def grades_of(verdicts: dict[str, Verdict]) -> str:
    grades = {subject: verdict.grade.lower() for subject, verdict in verdicts.items()}
    if len(grades) > 1 and len(set(grades.values())) == 1:
        return min(grades.values())
    return "; ".join(f"for {subject}, {grade}" for subject, grade in grades.items())


def trust_paragraphs(study: StudyFolder, verdicts: dict[str, Verdict]) -> list[Paragraph]:
    """Every caution is given once: beside its verdict, or at the end if it is true of all."""
    each = [verdict.cautions for verdict in verdicts.values()]
    common = [caution for caution in next(iter(each), ()) if all(caution in cautions for cautions in each)]
    paragraphs = []
    for subject, verdict in verdicts.items():
        grade = Words(f"The forecast for {subject}: {verdict.grade.lower()}.", bold=True)
        words = filter(None, [verdict.reason, test_words(verdict), advice_on(verdict)])
        paragraphs.append(Paragraph([grade, Words(f" {' '.join(words)}")]))
        if own := [caution for caution in verdict.cautions if caution not in common]:
            paragraphs.append(Paragraph([Words(" ".join(own))], is_note=True))
    reworded = ", and a language model may have reworded them" * study.settings.generator.startswith("openai:")
    paragraphs.append(Paragraph([Words("The lists are drafts.", bold=True), Words(f" {BY_RULES.format(reworded)}")]))
    if common:
        paragraphs.append(
            Paragraph([Words("Cautions.", bold=True), Words(f" {' '.join(common).replace('`', '')}")], is_note=True)
        )
    return paragraphs


def test_words(verdict: Verdict) -> str:
    auc, rule = verdict.figures.auc, verdict.figures.baseline_auc
    # A figure from a handful of items would be quoted as if it meant something.
    if not auc or auc.value is None or verdict.grade == Grade.TOO_EARLY:
        return ""
    beside = f", and the simple rule {100 * rule.value:.0f}" if rule and rule.value is not None else ""
    return (
        f"Earlier forecasts for {verdict.figures.questions:,} {items_in(verdict.question_set)} were compared with what "
        f"followed. Given one that went on to rise and one that did not, the model ranked them rightly "
        f"{times_right(auc)}. A coin would manage 50{beside}."
    )


def advice_on(verdict: Verdict) -> str:
    if verdict.earned:
        return "Use it to choose what to look into, and not to decide on one subject."
    return "So go by what has been counted, and give the forecast little weight beside that."
