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
later = pl.col("published").cast(pl.String).is_between(pl.lit(seal["cutoff"]), pl.lit(seal["window_end"]), "right")
papers, stop_words = [], set(rules["stop_words"])
for title, abstract in pl.read_parquet(sys.argv[2]).filter(later)["title", "abstract"].rows():
    words = [
        word for word in re.findall(rules["word"], f"{title} {title} {abstract}".lower()) if word not in stop_words
    ]
    vector = {term: (1 + math.log(n)) * weights[term] for term, n in Counter(stem(words)).items() if term in weights}
    papers.append((vector, math.hypot(*vector.values()) or 1))
for row in pl.read_ndjson(f"{sys.argv[1]}/data/radii/*").drop_nulls("radius").to_dicts():
    terms = row["terms"].split()
    least = row["radius"] * math.hypot(*(weights[term] for term in terms))
    print(row["question_id"], sum(sum(weights[t] * v.get(t, 0) for t in terms) / size >= least for v, size in papers))
