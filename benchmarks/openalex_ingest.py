"""`ingest` of simulated OpenAlex works, in one gzipped file of JSON Lines. The aim is five minutes and 2 GB a million.

Each has an abstract of 170 words, 35 references, five authors, and the bulk of a real work in fields that are not read.
One in five names an arXiv preprint, and one in ten ends in a licence that no pattern knows. One in fifty is another
record of an earlier work under its DOI, and one in fifty an edited copy under a DOI of its own.

Usage: openalex_ingest.py [WORKS] [SCRATCH_FOLDER]

The file is kept in SCRATCH_FOLDER, so that another checkout can be timed on it by setting PYTHONPATH.
"""

import json
import os
import random
import string
import sys
import tempfile
from datetime import date, timedelta
from itertools import accumulate
from pathlib import Path

from timing import measure
from xopen import xopen

OPENALEX = "https://openalex.org"
SENTENCES, SENTENCE_WORDS = 10, 17
LICENCE = "Readers may share this text if they credit its source."
TERMS = ["dark matter", "exoplanet", "gravitational waves", "fast radio burst", "galaxy evolution", "Hubble constant"]


def entity(kind: str, number: int) -> dict[str, object]:
    return {"id": f"{OPENALEX}/{kind}{number}", "display_name": f"The name of {kind} number {number}"}


def unread_fields() -> str:
    topic = entity("T", 1) | {"score": 0.99} | {level: entity(level, 1) for level in ("subfield", "field", "domain")}
    concept = entity("C", 1) | {"wikidata": "https://www.wikidata.org/wiki/Q1", "level": 2, "score": 0.5}
    fields = {
        "primary_topic": topic,
        "topics": [topic] * 3,
        "concepts": [concept] * 15,
        "keywords": [entity("keywords/", 1)] * 8,
        "related_works": [f"{OPENALEX}/W2000000000"] * 10,
        "counts_by_year": [{"year": 2020, "cited_by_count": 3}] * 8,
    }
    return json.dumps(fields)[1:-1]


def authorship(number: int) -> str:
    institution = entity("I", number) | {"ror": "https://ror.org/0", "lineage": [f"{OPENALEX}/I{number}"]}
    places = ["A department, of some university, in a street, of a city, in a country"]
    return json.dumps({"author": entity("A", number), "institutions": [institution] * 2, "affiliations": places * 2})


def abstract_of(words: list[str]) -> list[str]:
    """In sentences."""
    for start in range(0, len(words), SENTENCE_WORDS):
        words[start], words[start - 1] = words[start].title(), words[start - 1] + "."
    return words


def inverted(words: list[str]) -> str:
    index: dict[str, list[int]] = {}
    for place, word in enumerate(words):
        index.setdefault(word, []).append(place)
    return json.dumps(index)[1:-1]


def write_works(count: int, path: Path) -> None:
    rng = random.Random(0)
    vocabulary = ["".join(rng.choices(string.ascii_lowercase, k=rng.randint(2, 10))) for _ in range(50_000)]
    # About two abstracts in five then hold a Greek letter, which is slower to tidy.
    vocabulary[30] = "α-rich"
    weights = list(accumulate(1 / rank for rank in range(1, len(vocabulary) + 1)))
    # A long text, from which each abstract takes a few stretches at random.
    text = rng.choices(vocabulary, cum_weights=weights, k=5_000_000)
    authors, unread, size = [authorship(number) for number in range(20_000)], unread_fields(), 0
    source = entity("S", 1) | {
        "issn": ["0000-0000"],
        "host_organization_lineage": [f"{OPENALEX}/P1"],
        "type": "journal",
    }
    title, words, names = "", [], []
    with xopen(path, "wt", compresslevel=1, threads=0) as file:
        for number in range(count):
            day = date(2000, 1, 2) + timedelta(days=number * 9000 // count)
            doi = f"https://doi.org/10.5555/journal.{day.year}.{number - (number % 50 == 49)}"
            if number % 25 == 24:
                words = [rng.choice(text) if rng.random() < 0.05 else word for word in words]
            else:
                starts = rng.choices(range(len(text) - SENTENCE_WORDS), k=SENTENCES)
                words = abstract_of([word for start in starts for word in text[start : start + SENTENCE_WORDS]])
                title, names = " ".join([rng.choice(TERMS), *rng.choices(vocabulary, k=9)]), rng.choices(authors, k=5)
            abstract = inverted(words + LICENCE.split() * (number % 10 == 3))
            preprint = [f"https://arxiv.org/abs/{day:%y%m}.{number % 100_000:05}"] * (number % 5 == 0)
            locations = [{"landing_page_url": url, "source": source, "is_oa": True} for url in [doi, *preprint]]
            work = {
                "id": f"{OPENALEX}/W{2_000_000_000 + number}",
                "doi": doi,
                "title": title,
                "publication_date": str(day),
                "ids": {"pmid": f"https://pubmed.ncbi.nlm.nih.gov/{number + 1}"},
                "primary_location": locations[0],
                "locations": locations,
                "referenced_works": [f"{OPENALEX}/W{2_000_000_000 + n}" for n in rng.choices(range(number + 1), k=35)],
            }
            size += file.write(
                f'{json.dumps(work)[:-1]}, "authorships": [{", ".join(names)}], {unread}, '
                f'"abstract_inverted_index": {{{abstract}}}}}\n'
            )
    print(f"{count:,} works, {size / 1e9:.1f} GB of JSON", flush=True)


def main(count: int, folder: Path) -> None:
    os.environ["QFORECAST_CACHE"], works = str(folder / "cache"), folder / f"works-{count}.jsonl.gz"
    if not works.exists():
        write_works(count, works)
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        study = Path(scratch, "study")
        measure("`init`", study, "init", study)
        measure(f"`ingest` of {count:,} OpenAlex works", study, "ingest", works)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(
            int(sys.argv[1]) if len(sys.argv) > 1 else 1_000_000, Path(sys.argv[2] if len(sys.argv) > 2 else temporary)
        )
