"""Finding the questions on a topic or in an area, given in free text.

This is the one search. `Finder.index` says what each item answers to, and the report only looks terms up in that.
"""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from itertools import pairwise
from typing import Self

import polars as pl

from qforecast_assets.common.errors import QforecastError
from qforecast_assets.reporting.attention.paths import Row
from qforecast_assets.reporting.attention.people import with_people
from qforecast_assets.reporting.attention.topic_words import PIECE, SMALL_WORDS, stems
from qforecast_assets.study.cohort import Cohort
from qforecast_assets.study.field import Field
from qforecast_assets.study.folder import StudyFolder
from qforecast_assets.targets.attention.pipeline import View
from qforecast_assets.targets.attention.stage import open_pipeline

# The columns that a search reads.
SEARCHED = ["question_id", "question", "query", "evidence", "authors"]
# No phrase is found across it.
BREAK = " | "
# As "GRB", "mRNA" and "SNe", with or without a plural's s.
CAPITALS = re.compile(r"\b[a-z]*[A-Z][\w-]*[A-Z]\w*")


def subfield_named(field: Field, text: str) -> str | None:
    def plain(name: str) -> str:
        return re.sub(r"[\W_]+", " ", name).strip().lower()

    return next((name for name in field.subfields if plain(name) == plain(text)), None)


def in_area(rows: pl.DataFrame, text: str) -> pl.DataFrame:
    """Those in the area of this name or, if there is none, in each whose name holds the text."""
    areas, wanted = rows["area"].drop_nulls().unique().sort().to_list(), text.strip().casefold()
    found = [area for area in areas if wanted == area.casefold()] or [a for a in areas if wanted in a.casefold()]
    if not found:
        known = f"Choose from: {'; '.join(areas)}." if areas else "These questions have no areas."
        raise QforecastError(f"There is no area {text!r}. {known}")
    return rows.filter(pl.col("area").is_in(found))


@dataclass(frozen=True)
class Finder:
    # The abbreviations of a cutoff's past papers.
    long_forms: dict[str, str]

    @classmethod
    def at(cls, study: StudyFolder, cutoff: date) -> Self:
        view = View(open_pipeline(study), cutoff)
        return cls(view.names.long_forms if len(view.past) else {})

    @cached_property
    def phrases(self) -> list[str]:
        """Names that are searched for as phrases even without quotes, the longest first."""
        names = {name for name in map(stems, self.long_forms.values()) if " " in name}
        return sorted(names, key=lambda name: (-len(name), name))

    @cached_property
    def by_start(self) -> dict[str, list[tuple[str, str]]]:
        """Each long form and its abbreviation, under its first two words."""
        found = defaultdict(list)
        for short, long in self.long_forms.items():
            found[" ".join(stems(long).split()[:2])].append((stems(long), short))
        return found

    def with_other_names(self, text: str) -> str:
        """Its stems, and after them each abbreviation that it uses or spells out, in both forms."""
        own = stems(text)
        # By its capitals, since "CAN" may stand for something and "can" does not.
        written = [part for name in CAPITALS.findall(text) for part in (name, *name.split("-"))]
        shorts = {short for name in written for short in (name, name.removesuffix("s")) if short in self.long_forms}
        words = own.split()
        for start in self.by_start.keys() & {*words, *map(" ".join, pairwise(words))}:
            shorts |= {short for long, short in self.by_start[start] if holds(own, long)}
        others = (stems(name) for short in sorted(shorts) for name in (short, f"{short}s", self.long_forms[short]))
        return BREAK.join([own, *(name for name in dict.fromkeys(others) if not holds(own, name))])

    def index(self, row: Row) -> tuple[list[str], list[str]]:
        """An item's texts, one of which must hold every term of a search. And its names, which must be typed whole."""
        evidence = row.get("evidence") or []
        own = self.with_other_names(row["question"])
        spellings = map(self.with_other_names, re.split(r" OR | AND ", row.get("query") or ""))
        own = BREAK.join([own, *(spelling for spelling in spellings if spelling and not holds(own, spelling))])
        sources = defaultdict[str, dict[str, None]](dict)
        for quote in evidence:
            for text in filter(None, (quote["title"], quote["sentence"])):
                sources[quote["paper_id"]][self.with_other_names(text)] = None
        shared = said_by_most([BREAK.join(texts) for texts in sources.values()])
        names = [row["question_id"], *(one["author"] for one in row.get("authors") or [])]
        names += [quote[name] for quote in evidence for name in ("paper_id", "title")]
        return [own, shared], list(dict.fromkeys(map(stems, filter(None, names))))

    def terms(self, topic: str) -> list[list[str]]:
        """Each with the alternatives that OR gives it."""
        pieces = [piece for piece in re.findall(PIECE, topic) if stems(piece)]
        stemmed, terms, start = list(map(stems, pieces)), list[list[str]](), 0
        while start < len(pieces):
            ends = range(len(pieces), start + 1, -1)
            end = next((end for end in ends if " ".join(stemmed[start:end]) in self.phrases), start + 1)
            term = " ".join(stemmed[start:end])
            if terms and pieces[start - 1] == "OR":
                terms[-1].append(term)
            elif " ".join(pieces[start:end]).lower() not in SMALL_WORDS:
                terms.append([term])
            start = end
        return terms

    def find(self, rows: pl.DataFrame, topic: str) -> pl.DataFrame:
        terms = self.terms(topic)
        if not terms:
            raise QforecastError(f"The topic {topic!r} has no word to search for.")

        def answers(texts: list[str], names: list[str]) -> bool:
            return stems(topic) in names or any(
                all(any(holds(text, form) for form in term) for term in terms) for text in texts
            )

        return rows.filter(
            pl.Series([answers(*self.index(row)) for row in rows.iter_rows(named=True)], dtype=pl.Boolean)
        )


def holds(text: str, phrase: str) -> bool:
    return f" {phrase} " in f" {text} "


def said_by_most(texts: list[str]) -> str:
    """The runs of words in which every two neighbours, or a word alone, are in at least half of the texts."""
    if len(texts) <= 2:
        return BREAK.join(texts)
    said = Counter[str]()
    for words in map(str.split, texts):
        said.update({*words, *map(" ".join, pairwise(words))})
    runs = set[str]()
    for words in map(str.split, texts):
        run = list[str]()
        for word in [*words, "|"]:
            is_common = word != "|" and 2 * said[word] >= len(texts)
            if run and not (is_common and 2 * said[f"{run[-1]} {word}"] >= len(texts)):
                runs.add(" ".join(run))
                run = []
            run += [word] if is_common else []
    return BREAK.join(run for run in sorted(runs) if not any(holds(other, run) for other in runs - {run}))


def about_topic(rows: pl.DataFrame, topic: str, study: StudyFolder) -> pl.DataFrame:
    """Those of one cohort's items that answer to the topic, in the order that they came in."""
    if rows.is_empty():
        return Finder({}).find(rows, topic)
    cohort = Cohort(rows["cutoff"][0], rows["question_set"][0])
    searched = rows if "authors" in rows.columns else with_people(study, cohort, rows)
    return Finder.at(study, cohort.cutoff).find(searched, topic)[rows.columns]
