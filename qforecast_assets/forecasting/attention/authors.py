"""How much the authors of each paper publish, from free-form lists of names."""

import numpy as np
import polars as pl

# A collaboration's long list says no more than its start does.
FIRST_CHARACTERS = 200


def author_output(authors: pl.Series) -> np.ndarray:
    """For each paper, the mean over its authors of the log of their papers. Without authors, the others' mean."""
    listed = pl.col("authors").str.head(FIRST_CHARACTERS).str.to_lowercase().str.replace_all(r"\([^)]*\)?", "")
    # Where semicolons part the names, commas part surnames from given names.
    parted = pl.when(listed.str.contains(";")).then(listed).otherwise(listed.str.replace_all(",| and ", ";"))
    names = (
        pl.DataFrame({"authors": authors.cast(pl.String)})
        .select(name=parted.str.replace_many([" ", ".", ",", "-"], [""]).str.split(";"))
        .with_row_index("paper")
        .explode("name")
        .filter(pl.col("name") != "")
        .select("paper", output=pl.len().over("name").log())
    )
    papers = names["paper"].to_numpy()
    totals = np.bincount(papers, names["output"].to_numpy(), minlength=len(authors))
    counts = np.bincount(papers, minlength=len(authors))
    means = totals / np.maximum(counts, 1)
    return np.where(counts > 0, means, means.sum() / max(np.count_nonzero(counts), 1))
