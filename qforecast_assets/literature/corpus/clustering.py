"""Subfields from papers alone: clusters by matrix factorisation, each as the phrases that pick out its papers."""

import warnings

import numpy as np
import polars as pl
from scipy import sparse

from qforecast_assets.literature.corpus.key_terms import as_phrase, describe_terms, uses_of_terms
from qforecast_assets.study.field import Subfield

PAPERS_PER_SUBFIELD, FEWEST_SUBFIELDS, MOST_SUBFIELDS = 150, 4, 12
NEARLY_STRONGEST = 0.6
# A phrase's weight, by the share of its papers that are in the cluster. A paper joins a subfield at 4.
WEIGHTS = {4: 0.7, 2: 0.5}
# That share is taken as if this many more papers used it elsewhere, since chance favours some rare terms.
DOUBT = 5
FEWEST_TITLES = 4
# A term that occurs this often within one longer term is no phrase, and no name.
FRAGMENT, PARTIAL_NAME = 0.8, 0.6
PHRASES_PER_WEIGHT, NAMING_TERMS = 10, 3
# A phrase must add this share of the cluster's papers to those that the phrases before it have found.
SMALLEST_GAIN = 0.01


def find_subfields(papers: pl.DataFrame) -> dict[str, Subfield]:
    """From `title` and `abstract`, largest first. The same papers in the same order give the same subfields."""
    uses = uses_of_terms(papers)
    count = int(np.clip(len(papers) // PAPERS_PER_SUBFIELD, FEWEST_SUBFIELDS, MOST_SUBFIELDS))
    if uses["term"].n_unique() < count:
        return {}
    terms = terms_by_cluster(uses, clusters_of(uses, count))
    subfields: dict[str, Subfield] = {}
    for _, own in terms.group_by("cluster", maintain_order=True):
        phrases, names = choose_phrases(own), choose_names(own)
        if phrases and names:
            # One word seldom says enough.
            name = " and ".join(names[: 1 if " " in names[0] else 2]).replace(" ", "_")
            subfields[name.encode("ascii", "ignore").decode()[:64]] = Subfield(topic=", ".join(names), phrases=phrases)
    return subfields


def clusters_of(uses: pl.DataFrame, count: int) -> pl.DataFrame:
    """Rows of `paper` and `cluster`, for each topic that is nearly its strongest. A use in the title counts twice."""
    from sklearn.decomposition import NMF
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.feature_extraction.text import TfidfTransformer

    places = uses["paper"].to_numpy().astype(np.int32), uses["term"].rank("dense").to_numpy().astype(np.int32) - 1
    vectors = TfidfTransformer(sublinear_tf=True).fit_transform(sparse.csr_array((1.0 + uses["in_title"], places)))
    topics = NMF(count, init="nndsvd", random_state=0)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        strengths = topics.fit_transform(vectors)
    strengths *= np.linalg.norm(topics.components_, axis=1)
    papers, clusters = np.nonzero(strengths > NEARLY_STRONGEST * strengths.max(axis=1, keepdims=True))
    return pl.DataFrame({"paper": pl.Series(papers, dtype=pl.UInt32), "cluster": clusters})


def terms_by_cluster(uses: pl.DataFrame, members: pl.DataFrame) -> pl.DataFrame:
    """The terms that mostly belong to a cluster, with its `papers` that use each, and their `share` of all that do."""
    terms = uses.join(members, on="paper").group_by("cluster", "term")
    papers = pl.col("papers").list.len()
    return (
        terms.agg(papers=pl.col("paper").unique(), titles=pl.col("paper").filter("in_title").n_unique())
        .join(describe_terms(uses).filter(pl.col("within") < FRAGMENT), on="term")
        .with_columns(share=papers / (pl.col("users") + DOUBT))
        .filter(pl.col("share") >= min(WEIGHTS.values()), pl.col("titles") >= FEWEST_TITLES)
        .join(members.group_by("cluster").agg(size=pl.len()), on="cluster")
        .sort("size", "cluster", papers, pl.col("term").str.len_chars(), "term", descending=True)
    )


def choose_phrases(terms: pl.DataFrame) -> dict[int, list[str]]:
    """One at a time, the term that finds most of the cluster's papers that are not yet found."""
    phrases, found = dict[int, list[str]](), set[int]()
    for weight, share in WEIGHTS.items():
        papers = {term: set(users) for term, users in terms.filter(pl.col("share") >= share)["term", "papers"].rows()}
        for _ in range(min(PHRASES_PER_WEIGHT, len(papers))):
            best = max(papers, key=lambda term: len(papers[term] - found))
            if len(papers[best] - found) < SMALLEST_GAIN * terms["size"][0]:
                break
            found |= papers.pop(best)
            phrases.setdefault(weight, []).append(as_phrase(best))
    return phrases


def choose_names(terms: pl.DataFrame) -> list[str]:
    """What the cluster's titles call it, with no word twice. "Machine translation" says more than "translation"."""
    is_compound = pl.col("term").str.contains(" ")
    merit = pl.col("titles") * pl.col("share") * pl.when(is_compound).then(3).otherwise(1)
    ranked = terms.filter(pl.col("within") < PARTIAL_NAME).sort(merit, descending=True, maintain_order=True)
    names, used = list[str](), set[str]()
    for term, spelling in ranked["term", "spelling"].rows():
        if len(names) < NAMING_TERMS and used.isdisjoint(term.split()):
            names.append(spelling)
            used.update(term.split(), spelling.split())
    return names
