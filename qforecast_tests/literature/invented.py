"""Invented papers of a real paper's length, and the files that bring them."""

import json
import random

import polars as pl

from qforecast_assets.literature.corpus.whole_field import whole_field
from qforecast_assets.literature.papers.stage import ingest_papers
from qforecast_assets.literature.papers.versions import fetch_versions
from qforecast_assets.study.folder import StudyFolder
from qforecast_tests.simulation.literature import SYLLABLES


def words(seed, count):
    chance = random.Random(seed)
    return ["".join(chance.sample(SYLLABLES, 3)) for _ in range(count)]


def prose(seed, sentences=8):
    return " ".join(" ".join(words(f"{seed} {number}", 12)).capitalize() + "." for number in range(sentences))


def edited(text, share, seed=0):
    """With this share of its words replaced."""
    chance = random.Random(seed)
    return " ".join(words(chance.random(), 1)[0] if chance.random() < share else word for word in text.split())


def paper(seed, date="2015-03-02", **more):
    title, (one, other) = " ".join(words(f"title {seed}", 7)).capitalize(), words(f"authors {seed}", 2)
    authors = f"Ann {one.title()}, Ben {other.title()}"
    return {"doi": f"10.5555/{seed}", "title": title, "abstract": prose(seed), "authors": authors, "date": date} | more


def as_work(row, number):
    """As OpenAlex lists it."""
    return {
        "id": f"https://openalex.org/W{number}",
        "doi": row["doi"],
        "title": row["title"],
        "abstract": row["abstract"],
        "publication_date": row["date"],
        "is_retracted": row.get("withdrawn", False),
    }


def ingest(root, name, rows, **options):
    path = root.parent / name
    if path.suffix == ".jsonl":
        path.write_text("\n".join(json.dumps(as_work(row, number)) for number, row in enumerate(rows)))
    else:
        pl.DataFrame(rows, infer_schema_length=None).write_csv(path)
    return ingest_papers(StudyFolder(root), [path], **options)


def window(root, through, after=None):
    """The field's papers as a window has them."""
    study = StudyFolder(root)
    papers = whole_field(study).listed(after or through.replace(year=1900), through)
    texts = fetch_versions(study, papers["version_id"], ["version_id", "abstract"])
    columns = "paper_id", "version_id", "published", "title", "abstract"
    return papers.join(texts, on="version_id").select(columns).sort("paper_id")
