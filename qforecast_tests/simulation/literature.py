"""Seeded papers on invented topics, each of which rises, peaks and falls."""

import random
import re
from collections.abc import Container
from dataclasses import dataclass
from datetime import date, timedelta
from pathlib import Path

import polars as pl

from qforecast_assets.common.dates import DAYS_PER_YEAR

FIELD_FILE = Path(__file__).parent / "field.toml"
HOSTS = ["ember stars", "glass nebulae", "tide worlds", "echo sources"]
SYLLABLES = [
    "bar",
    "cel",
    "dor",
    "fen",
    "gal",
    "hex",
    "ish",
    "jor",
    "kal",
    "lum",
    "mor",
    "nev",
    "orr",
    "pel",
    "quen",
    "ros",
    "sil",
    "tor",
    "ul",
    "ves",
    "wyn",
    "xan",
    "yel",
    "zor",
]
EFFECTS = "flickering dimming winds rings jets glow drift pulses haloes storms shells ripples".split()  # noqa: SIM905
QUANTITIES = "amplitude period temperature brightness lifetime thickness speed colour spread".split()  # noqa: SIM905
METHODS = "photometry spectra imaging timing polarimetry interferometry mapping counts".split()  # noqa: SIM905

TITLES = ["The {quantity} of {name} {effect} in {host}", "New {method} of {name} {effect} in {host}"]
OPENINGS = [
    "We present {method} of {name} {effect} in {count} {host}.",
    "{Name} {effect} can now be traced across {count} {host} with deep {method}.",
]
FINDINGS = [
    "The {quantity} of {name} {effect} grows steadily with distance, as {theory} theory predicts.",
    "New {method} put the {quantity} of {name} {effect} at {count} per cent of earlier estimates.",
    "A simple scaling links the {quantity} of {name} {effect} to the age of the host.",
]
CONFLICTS = [
    "The {quantity} of {name} {effect} is inconsistent with {theory} theory.",
    "There is a discrepancy between {theory} theory and the {quantity} of {name} {effect}.",
]
OPEN_PROBLEMS = [
    "The part that {theory} theory plays in the {quantity} of {name} {effect} remains unclear.",
    "What sets the {quantity} of {name} {effect} in {host} is an open question.",
]


@dataclass(frozen=True)
class Topic:
    words: dict[str, str]
    size: float
    peak_years: float
    width_years: float


def invent_topic(chance: random.Random, years: float) -> Topic:
    name, theory = ("".join(chance.sample(SYLLABLES, 3)) for _ in range(2))
    words = {"name": name, "Name": name.title(), "theory": theory.title(), "host": chance.choice(HOSTS)}
    words |= {"effect": chance.choice(EFFECTS), "quantity": chance.choice(QUANTITIES)}
    return Topic(words, chance.lognormvariate(0, 0.6), chance.uniform(-2, years + 2), chance.uniform(1.2, 3))


def write_paper(chance: random.Random, topic: Topic, taken: Container[tuple[str, str]] = ()) -> tuple[str, str]:
    words = topic.words | {"method": chance.choice(METHODS), "count": str(chance.randint(3, 90))}
    sentences = [chance.choice(OPENINGS), chance.choice(FINDINGS)]
    sentences += [chance.choice(kind) for kind in (CONFLICTS, OPEN_PROBLEMS) if chance.random() < 0.3]
    # With the same figures, it could be a copy of an earlier paper on its topic.
    while (words["name"], words["count"]) in taken:
        words["count"] = str(int(words["count"]) + 1)
    return chance.choice(TITLES).format(**words), " ".join(sentences).format(**words)


def simulate_papers(
    count: int = 6000,
    first: date = date(2000, 1, 1),
    last: date = date(2020, 12, 31),
    seed: int = 0,
    topic_size: int = 20,
) -> pl.DataFrame:
    """In the layout that `ingest` reads, with each paper's `topic` as well."""
    chance, days = random.Random(seed), (last - first).days
    topics = [invent_topic(chance, days / DAYS_PER_YEAR) for _ in range(count // topic_size)]
    sizes, rows = [topic.size for topic in topics], list[dict[str, object]]()
    written: set[tuple[str, str]] = set()
    while len(rows) < count:
        topic = chance.choices(topics, sizes)[0]
        day = round(chance.gauss(topic.peak_years, topic.width_years) * DAYS_PER_YEAR)
        if 0 <= day <= days:
            title, abstract = write_paper(chance, topic, written)
            written.update((topic.words["name"], figure) for figure in re.findall(r"\d+", abstract))
            authors = f"Simulated group {topic.words['name']}-{chance.randint(1, 5)}"
            paper = {"title": title, "abstract": abstract, "authors": authors, "topic": topic.words["name"]}
            rows.append(paper | {"categories": "sim", "published": first + timedelta(days=day)})
    papers = pl.DataFrame(rows).sort("published", maintain_order=True)
    return papers.with_columns(id=pl.format("sim/{}", pl.int_range(pl.len()).cast(pl.String).str.zfill(7)))
