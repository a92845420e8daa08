"""Recount a bundle's `matches_after` without qforecast: python recount_attention.py BUNDLE PAPERS.parquet [VENUE...]

Each VENUE is one more of the `spellings` that the view `coverage` gives for a change after the cutoff.
"""

import json
import re
import sys
import unicodedata
from pathlib import Path

import polars as pl

rules, manifest = (json.loads(Path(sys.argv[1], f"{name}.json").read_bytes()) for name in ("matching", "manifest"))
seal, papers = next(iter(manifest["seals"].values())), []
after_end = str(pl.Series([seal["window_end"]]).str.to_date().dt.offset_by("1d")[0])
changes = map(json.loads, next(Path(sys.argv[1], "data/coverage").iterdir()).read_bytes().splitlines())
uncounted = {*sys.argv[3:], *(venue for change in changes for venue in change.get("spellings", []))}


def words(text, most=None):
    found = re.findall(rules["word"], re.sub(rules["marks"], "", unicodedata.normalize("NFKD", text or "")).lower())
    singulars = (next((m[1] + end for rule, end in rules["plurals"] if (m := re.match(rule, w))), w) for w in found)
    return f" {' '.join(list(singulars)[:most])} "


for paper in pl.read_parquet(sys.argv[2]).to_dicts():
    # All of a span must be in the window: 2021, 2021-06, or `published_from` to `published`.
    days = [str(paper.get(name) or paper["published"])[:10].split("-00")[0] for name in ("published_from", "published")]
    venue = re.sub(r"[\W_]+", "", (paper.get("venue") or paper.get("categories") or "").lower())
    if venue not in uncounted and all(seal["cutoff"][: len(day)] < day < after_end[: len(day)] for day in days):
        papers.append(words(paper["title"]) + words(paper["abstract"], rules["opening_words"]))
for row in pl.read_ndjson(f"{sys.argv[1]}/data/queries/*", infer_schema_length=None).drop_nulls("query").to_dicts():
    # A paper must hold one phrase of every group.
    groups = re.findall(r'(?:(?:"[^"]*"|\b(?!AND\b)\w+)(?: OR )?)+', row["query"])
    groups = [[words(phrase) for phrase in re.findall(r'"[^"]*"|\b(?!OR\b)\w+', group)] for group in groups]
    print(row["question_id"], sum(all(any(phrase in text for phrase in group) for group in groups) for text in papers))
