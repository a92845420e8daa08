"""v4's one feature: how much of a question the subfield's best-matching past papers already hold."""

import numpy as np
import polars as pl

from qforecast_assets.corpus.literature import Window
from qforecast_assets.text.search import by_block, held, row_means, term_shares, top
from qforecast_assets.text.terms import count_terms


def coverage_feature(
    questions: pl.DataFrame, window: Window, frequencies: pl.DataFrame, papers: int
) -> pl.DataFrame:
    """IDF comes from all subfields together, so that a subfield's own subject still counts for something."""
    terms = count_terms(questions["question"]).stemmed
    known = terms.vocabulary.to_frame("stem").join(frequencies, on="stem", how="left", maintain_order="left")
    shares = term_shares(terms.matrix, known["papers"].fill_null(0).to_numpy(), papers)
    # A term earns half for being in a paper, and the other half for being in its title.
    anywhere, in_title = window.stem_index.counts, count_terms(window.papers["title"]).stemmed
    credit = ((held(anywhere.onto(terms.vocabulary)) + held(in_title.onto(terms.vocabulary))) / 2).T.tocsr()
    # More papers give a higher best match by chance alone. Averaging over more of them offsets that.
    best = max(1, round(np.sqrt(len(window)) / 2))
    return by_block(
        len(questions),
        len(window),
        lambda rows: {"coverage": row_means(top((shares[rows] @ credit).toarray(), best)[1])},
    )
