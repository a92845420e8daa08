"""The fields that the coefficients were fitted on. A study of one of them starts from a set that has not seen it."""

import json
import re
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import polars as pl

# A study is of a field if at least this share of its papers are.
OVERLAP = 0.25
# The smallest checksums of each field's titles, by which an export that has no categories is known.
LANDMARKS_FILE = Path(__file__).parent / "landmarks.json"
LANDMARKS, FEWEST_LANDMARKS = 100, 2


@dataclass(frozen=True)
class OtherField:
    # Matches a paper's id or one of its categories.
    pattern: str
    # The last cutoff whose outcomes were seen while the models' features were chosen, if any was.
    designed_through: int = 0


OTHER_FIELDS = {
    "acl": OtherField(r"cs\.CL|(19|20)\d\d\.[a-z0-9]+-[a-z0-9]+\.\d+|[A-Z]\d\d-\d{4}", 2022),
    "astro_ph": OtherField("astro-ph", 2013),
    "atomic_physics": OtherField(r"physics\.(atom|chem)-ph|cond-mat\.quant-gas", 2016),
    "finance": OtherField("q-fin"),
    "geometric_topology": OtherField(r"math\.GT"),
    "hep_th": OtherField("hep-th", 2000),
    "networking": OtherField(r"cs\.NI"),
    "q_bio": OtherField("q-bio", 2016),
    "social_physics": OtherField(r"physics\.soc-ph", 2015),
    "statistics": OtherField(r"stat\.ME", 2016),
}


def field_among_others(papers: pl.DataFrame, names: Sequence[str] = ()) -> str | None:
    """By its papers' ids and categories, or else by its own name and categories, or else by its papers' titles."""
    marks = pl.concat_str("paper_id", "categories", separator=" ", ignore_nulls=True)
    shares = {name: marks.str.contains(f"(^| )({field.pattern})").mean() for name, field in OTHER_FIELDS.items()}
    found = papers.select(**shares).fill_null(0).row(0, named=True)
    likeliest = max(found, key=found.__getitem__)
    if found[likeliest] >= OVERLAP:
        return likeliest
    named = (key for key, field in OTHER_FIELDS.items() for name in names if re.match(field.pattern, name))
    return next(named, None) or field_by_titles(papers["title"])


def title_checksums(titles: pl.Series) -> set[int]:
    letters = titles.cast(pl.String).str.to_lowercase().str.replace_all("[^a-z]+", "").drop_nulls()
    return {zlib.crc32(title.encode()) for title in letters}


def field_by_titles(titles: pl.Series) -> str | None:
    """A title with a checksum as small as a field's landmarks is one of them, if it is that field's at all."""
    ours, shares = title_checksums(titles), {}
    for name, landmarks in json.loads(LANDMARKS_FILE.read_bytes()).items():
        largest = max(landmarks)
        if (shared := len(ours.intersection(landmarks))) >= FEWEST_LANDMARKS:
            shares[name] = shared / sum(checksum <= largest for checksum in ours)
    return max((name for name in shares if shares[name] >= OVERLAP), key=shares.__getitem__, default=None)
