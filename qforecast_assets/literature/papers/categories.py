"""Whether a row's arXiv categories put it in the field."""

import polars as pl

from qforecast_assets.study.field import Field

# Archives that arXiv closed in the 1990s, and the category that took each one's papers.
SUBSUMED = {
    "acc-phys": "physics.acc-ph",
    "adap-org": "nlin.AO",
    "alg-geom": "math.AG",
    "ao-sci": "physics.ao-ph",
    "atom-ph": "physics.atom-ph",
    "bayes-an": "physics.data-an",
    "chao-dyn": "nlin.CD",
    "chem-ph": "physics.chem-ph",
    "cmp-lg": "cs.CL",
    "comp-gas": "nlin.CG",
    "dg-ga": "math.DG",
    "funct-an": "math.FA",
    "mtrl-th": "cond-mat.mtrl-sci",
    "patt-sol": "nlin.PS",
    "plasm-ph": "physics.plasm-ph",
    "q-alg": "math.QA",
    "solv-int": "nlin.SI",
    "supr-con": "cond-mat.supr-con",
}
# One category that is listed in two archives. Older records give only one of its names.
ALIASES = {
    "cs.NA": "math.NA",
    "cs.SY": "eess.SY",
    "math.IT": "cs.IT",
    "math.MP": "math-ph",
    "q-fin.EC": "econ.GN",
    "stat.TH": "math.ST",
}
PAIRS = [(old.lower(), new.lower()) for old, new in (SUBSUMED | ALIASES).items()]
OTHER_NAME = dict(PAIRS) | {new: old for old, new in PAIRS}


def other_names(categories: list[str], *, with_subcategories: bool) -> list[str]:
    """What else these categories are called, in lower case."""
    given = {category.lower() for category in categories}

    def is_given(name: str) -> bool:
        return name in given or (with_subcategories and name.partition(".")[0] in given)

    return sorted(other for name, other in OTHER_NAME.items() if is_given(name) and not is_given(other))


def in_categories(categories: list[str]) -> pl.Expr:
    """A category takes in its sub-categories, and cross-lists count. A field without categories takes every paper."""
    if not categories:
        return pl.lit(True)
    names = "|".join(map(pl.escape_regex, [*categories, *other_names(categories, with_subcategories=True)]))
    return pl.col("categories").str.contains(rf"(?i)(^| )({names})([. ]|$)")


def listed_categories() -> pl.Expr:
    return pl.col("categories").str.extract_all(r"[\w.-]+").list.join(" ")


def is_outside(field: Field) -> pl.Expr:
    """A row that names no category is taken to belong."""
    return ~(in_categories(field.categories) | (pl.col("categories").fill_null("") == ""))
