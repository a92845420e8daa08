"""Who wrote each paper and how much they publish, from free-form lists of names."""

from collections.abc import Sequence

import numpy as np
import polars as pl

# A collaboration's long list says no more than its start does.
FIRST_CHARACTERS = 200
# One author alone, as in "van Dijk, Anna". Two would each have a given name.
SURNAME_FIRST = r"(?i)^(?:(?:d[aeiu]|de[lnr]|dos|l[ae]|te[nr]|v[ao]n) )*[^\s,.]+, [^,]+$"


def written_names(authors: pl.Expr) -> pl.Expr:
    """Each paper's list of names, as they are written."""
    listed = authors.cast(pl.String).str.replace_all(r"\([^)]*\)?", "")
    # Where semicolons part the names, commas part surnames from given names.
    is_parted = listed.str.contains(";") | listed.str.contains(SURNAME_FIRST)
    return pl.when(is_parted).then(listed).otherwise(listed.str.replace_all("(?i),| and ", ";")).str.split(";")


def names_in(authors: pl.Expr) -> pl.Expr:
    names = written_names(authors.cast(pl.String).str.head(FIRST_CHARACTERS))
    return names.list.eval(pl.element().str.to_lowercase().str.replace_many([" ", ".", ",", "-"], [""]))


def count_groups(papers: Sequence[Sequence[str] | None]) -> int:
    """Papers that share an author are one group's. A paper that names nobody is a group of its own."""
    groups: list[set[str]] = []
    for names in papers:
        joined = set(filter(None, names or []))
        linked = [group for group in groups if group & joined]
        groups = [*(group for group in groups if not group & joined), joined.union(*linked)]
    return len(groups)


def author_output(authors: pl.Series) -> np.ndarray:
    """For each paper, the mean over its authors of the log of their papers. Without authors, the others' mean."""
    names = (
        pl.DataFrame({"authors": authors})
        .select(name=names_in(pl.col("authors")))
        .with_row_index("paper")
        .explode("name")
        .filter(pl.col("name") != "")
        .select("paper", output=pl.len().over("name").log())
    )
    papers = names["paper"].to_numpy()
    totals = np.bincount(papers, names["output"].to_numpy(), minlength=len(authors))
    counts: np.ndarray = np.bincount(papers, minlength=len(authors))
    means = totals / np.maximum(counts, 1)
    return np.where(counts > 0, means, means.sum() / max(int(np.count_nonzero(counts)), 1))
