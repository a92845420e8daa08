"""The fields that the coefficients were fitted on. A study of one of them starts from a set that has not seen it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import polars as pl

# A study is of a field if at least this share of its papers are.
OVERLAP = 0.25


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
    """By its papers or, if they do not say, by its own name and categories."""
    marks = pl.concat_str("paper_id", "categories", separator=" ", ignore_nulls=True)
    shares = {name: marks.str.contains(f"(^| )({field.pattern})").mean() for name, field in OTHER_FIELDS.items()}
    found = papers.select(**shares).fill_null(0).row(0, named=True)
    likeliest = max(found, key=found.__getitem__)
    if found[likeliest] >= OVERLAP:
        return likeliest
    named = (key for key, field in OTHER_FIELDS.items() for name in names if re.match(field.pattern, name))
    return next(named, None)
