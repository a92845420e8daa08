"""Recount a bundle's `near_after` without qforecast: python recount_attention.py BUNDLE PAPERS.parquet"""

import json
import math
import re
import sys
from collections import Counter
from pathlib import Path

import polars as pl
from Stemmer import Stemmer

rules, manifest = (json.loads(Path(sys.argv[1], f"{name}.json").read_bytes()) for name in ("attention", "manifest"))
seal, stem = next(iter(manifest["seals"].values())), Stemmer(rules["snowball_stemmer"]).stemWords
weights = dict(pl.read_ndjson(f"{sys.argv[1]}/data/stem_weights/*")["stem", "weight"].rows())
after_end, papers = str(pl.Series([seal["window_end"]]).str.to_date().dt.offset_by("1d")[0]), []
for paper in pl.read_parquet(sys.argv[2]).to_dicts():
    # All of a span must be in the window: 2021, 2021-06, or `published_from` to `published`.
    days = [str(paper.get(name) or paper["published"])[:10].split("-00")[0] for name in ("published_from", "published")]
    if all(seal["cutoff"][: len(day)] < day < after_end[: len(day)] for day in days):
        words = re.findall(rules["word"], "{title} {title} {abstract}".format(**paper).lower())
        counts = Counter(stem([word for word in words if word not in rules["stop_words"]]))
        vector = {term: (1 + math.log(n)) * weights[term] for term, n in counts.items() if term in weights}
        papers.append((vector, math.hypot(*vector.values()) or 1))
for row in pl.read_ndjson(f"{sys.argv[1]}/data/radii/*").drop_nulls("radius").to_dicts():
    terms = row["terms"].split()
    least = row["radius"] * math.hypot(*(weights[term] for term in terms))
    print(row["question_id"], sum(sum(weights[t] * v.get(t, 0) for t in terms) / size >= least for v, size in papers))
