"""The census problem that a question is, or lies near."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date
from typing import Self

import polars as pl

from qforecast_assets.common.text.subject import subject_of
from qforecast_assets.forecasting.questions.abbreviations import Synonyms
from qforecast_assets.forecasting.questions.problems.key_words import ASKED_ABOUT, GENERIC, key_words
from qforecast_assets.study.cohort import CENSUS, Cohort
from qforecast_assets.study.folder import StudyFolder
from qforecast_assets.study.sealed import read_cohort
from qforecast_assets.study.storage import tables
from qforecast_assets.targets.attention.own_sets import problems_at
from qforecast_assets.targets.attention.pipeline import View

SAME, NEAR = "same", "near"
# Likeness is the share of two questions' key words that stand in both, weighed by their rarity in the census.
SAME_LIKENESS, NEAR_LIKENESS = 0.9, 0.5
# A near problem is a wider or a narrower one: this share of the shorter question's weight stands in the other.
HELD = 0.8
# They only say that something is to be done about it.
COPING = frozenset(
    key_words("meet overcome avoid handle cope deal address mitigate alleviate solve tackle prevent govern")
)
# A word that only says what is asked, or that is as good in any field, counts for this much.
GENERAL_WEIGHT = 0.4
# Of two near problems, the one that more groups raise is the likelier to be meant.
FOR_GROUPS = 0.05
COLUMNS = {"question_id": "problem_id", "question": "problem", "groups": "problem_groups", "query": "problem_query"}


@dataclass(frozen=True)
class Census:
    cutoff: date
    problems: pl.DataFrame
    evidence: pl.DataFrame

    @classmethod
    def at(cls, study: StudyFolder, view: View) -> Self:
        """The latest that was sealed by the view's day or, failing that, the one of that day."""
        for cutoff in reversed(study.cutoffs):
            cohort = Cohort(cutoff, CENSUS)
            parts = tables.PROBLEM_DETAILS, tables.QUERIES
            is_sealed = all(study.store.is_frozen(part, cohort.key) for part in parts)
            if view.window.start < cutoff <= view.day and is_sealed and not study.ledger.is_withdrawn(cohort):
                problems, evidence = read_cohort(study, cohort)
                for part, column in zip(parts, ("groups", "query"), strict=True):
                    values = study.store.read(part, cohort.key)["question_id", column]
                    problems = problems.drop(column, strict=False).join(values, "question_id", maintain_order="left")
                return cls(cutoff, problems, evidence)
        return cls(view.day, *problems_at(study, view))

    def nearest(self, questions: Iterable[str], names: Synonyms) -> pl.DataFrame:
        """A row for each question, of nulls if no problem is near it."""

        def words_of(question: str) -> frozenset[str]:
            return frozenset(key_words(names.spelt_out(subject_of(question)))) - COPING

        problems, groups = list(map(words_of, self.problems["question"])), self.problems["groups"].to_list()
        counts, holders = Counter(word for words in problems for word in words), defaultdict(list)
        for number, words in enumerate(problems):
            for word in filter(names_a_subject, words):
                holders[word].append(number)

        def weight(words: frozenset[str]) -> float:
            rarities = {word: math.log1p(len(problems) / (counts[word] + 1)) for word in words}
            return math.fsum(
                value * (1 if names_a_subject(word) else GENERAL_WEIGHT) for word, value in rarities.items()
            )

        def one_holds_the_other(one: frozenset[str], other: frozenset[str]) -> bool:
            return weight(one & other) >= HELD * min(weight(one), weight(other))

        def best(words: frozenset[str]) -> tuple[int | None, str | None]:
            candidates = sorted({number for word in words for number in holders.get(word, [])})
            likeness = {n: 2 * weight(words & problems[n]) / (weight(words) + weight(problems[n])) for n in candidates}
            if same := [number for number in candidates if likeness[number] >= SAME_LIKENESS]:
                return max(same, key=lambda number: (likeness[number], groups[number])), SAME
            near = [n for n in candidates if likeness[n] >= NEAR_LIKENESS and one_holds_the_other(words, problems[n])]
            if near:
                return max(near, key=lambda number: likeness[number] + FOR_GROUPS * math.log(groups[number])), NEAR
            return None, None

        schema = {"number": pl.UInt32, "problem_match": pl.String}
        found = pl.DataFrame([best(words_of(question)) for question in questions], schema, orient="row")
        named = self.problems.select(*COLUMNS, problem_cutoff=self.cutoff).rename(COLUMNS).with_row_index("number")
        return found.join(named, "number", "left", maintain_order="left").drop("number")


def names_a_subject(word: str) -> bool:
    return word not in ASKED_ABOUT and word not in GENERIC
