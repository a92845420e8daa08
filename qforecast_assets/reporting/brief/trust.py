"""How far to trust a brief: the verdict on its forecasts, and how its lists were made."""

import polars as pl

from qforecast_assets.evaluation.verdict.grades import Grade
from qforecast_assets.evaluation.verdict.stage import Verdict, verdict_on
from qforecast_assets.reporting.brief.document import Paragraph, Words
from qforecast_assets.study.cohort import CENSUS
from qforecast_assets.study.folder import StudyFolder
from qforecast_assets.study.ledger.instrument import ATTENTION
from qforecast_assets.study.settings import GROWTH
from qforecast_assets.targets.target import TARGETS

BY_RULES = (
    "Problems are found, grouped and worded by rules, from what abstracts call unknown or hard{}. No person has "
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
    if len(set(grades.values())) == 1:
        return min(grades.values())
    return "; ".join(f"for {subject}, {grade}" for subject, grade in grades.items())


def trust_paragraphs(study: StudyFolder, verdicts: dict[str, Verdict]) -> list[Paragraph]:
    paragraphs = []
    for subject, verdict in verdicts.items():
        grade = Words(f"The forecast for {subject}: {verdict.grade.lower()}.", bold=True)
        # A figure from a handful of items would be quoted as if it meant something.
        backtest = "" if verdict.grade == Grade.TOO_EARLY else verdict.backtest
        paragraphs.append(Paragraph([grade, Words(f" {verdict.reason} {backtest}".rstrip())]))
    reworded = ", and a language model may have reworded them" * study.settings.generator.startswith("openai:")
    paragraphs.append(Paragraph([Words("The lists are drafts.", bold=True), Words(f" {BY_RULES.format(reworded)}")]))
    if cautions := cautions_of(verdicts):
        paragraphs.append(Paragraph([Words("Cautions.", bold=True), Words(f" {' '.join(cautions)}")], is_note=True))
    return paragraphs


def cautions_of(verdicts: dict[str, Verdict]) -> list[str]:
    """All of them, and each once."""
    each = [verdict.cautions for verdict in verdicts.values()]
    common = [caution for caution in next(iter(each), ()) if all(caution in cautions for cautions in each)]
    own = {subject: [c for c in verdict.cautions if c not in common] for subject, verdict in verdicts.items()}
    return [*common, *(f"For {subject}: {' '.join(cautions)}" for subject, cautions in own.items() if cautions)]
