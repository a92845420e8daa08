"""Seeded papers on everyday subjects. Each year's are shared out by the interest in each subject."""

import random
from dataclasses import dataclass
from datetime import date, timedelta
from pathlib import Path

import polars as pl

from qforecast_assets.common.toml_files import read_toml
from qforecast_assets.literature.simulation.interest import yearly_interest

FIELD_FILE = Path(__file__).parent / "field.toml"
VOCABULARY = read_toml(Path(__file__).parent / "vocabulary.toml")
FORMS, AREAS = VOCABULARY["forms"], VOCABULARY["areas"]
# An abstract's sentences in order, and the chance that it has each.
ABSTRACT = {"backgrounds": 1, "problems": 0.3, "gaps": 0.1, "methods": 1, "findings": 1, "conclusions": 1}
GROUPS_IN_AN_AREA = 60


@dataclass(frozen=True)
class Subject:
    name: str
    problem: str
    area: str
    related: list[str]
    groups: range


def subjects_of(area: str) -> list[Subject]:
    problems, first_group = AREAS[area]["subjects"], list(AREAS).index(area) * GROUPS_IN_AN_AREA + 1
    names, groups = list(problems), range(first_group, first_group + GROUPS_IN_AN_AREA)
    return [
        Subject(name, problems[name], area, [names[place - 1], names[(place + 1) % len(names)]], groups)
        for place, name in enumerate(names)
    ]


def write_paper(chance: random.Random, subject: Subject) -> dict[str, object]:
    area = AREAS[subject.area]
    factor, other_factor = chance.sample(area["factors"], 2)
    words = {
        "subject": subject.name,
        "problem": subject.problem,
        "related": chance.choice(subject.related),
        "area": subject.area,
        "samples": area["samples"],
        "factor": factor,
        "other_factor": other_factor,
        "measure": chance.choice(area["measures"]),
        "design": chance.choice(FORMS["designs"]),
        "count": chance.randint(20, 400),
        "weeks": chance.randint(3, 50),
        "percent": chance.randint(5, 60),
    }

    def write(kind: str) -> str:
        text: str = chance.choice(FORMS[kind]).format(**words)
        return text[0].upper() + text[1:]

    return {
        "title": write("titles"),
        "abstract": " ".join(write(kind) for kind, share in ABSTRACT.items() if chance.random() < share),
        "authors": f"Simulated group {chance.choice(subject.groups)}",
        "topic": subject.name,
        "categories": "sim",
    }


def simulate_papers(years: range, papers_a_year: int, seed: int = 0) -> pl.DataFrame:
    """In the layout that `ingest` reads, with each paper's true subject as `topic`."""
    chance, rows = random.Random(seed), []
    subjects = [subject for area in AREAS for subject in subjects_of(area)]
    interests = [yearly_interest(chance, len(area["subjects"])) for area in AREAS.values()]
    for year in years:
        weights = [weight for interest in interests for weight in next(interest)]
        for subject in chance.choices(subjects, weights, k=papers_a_year):
            day = date(year, 1, 1) + timedelta(days=chance.randrange(365))
            rows.append(write_paper(chance, subject) | {"published": day})
    papers = pl.DataFrame(rows).sort("published", maintain_order=True)
    return papers.with_columns(id=pl.format("sim/{}", pl.int_range(pl.len()).cast(pl.String).str.zfill(7)))
