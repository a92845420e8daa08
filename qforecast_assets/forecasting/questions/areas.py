"""A map of a field at one cutoff: areas of its past papers, under which every question and theme falls."""

from dataclasses import dataclass, replace
from datetime import date
from typing import Self

import numpy as np
import polars as pl
from scipy import sparse
from scipy.cluster.hierarchy import fcluster, linkage

from qforecast_assets.common.llm.prompts import Asker
from qforecast_assets.forecasting.questions.abbreviations import Synonyms
from qforecast_assets.forecasting.questions.area_names import area_names, names_by_model
from qforecast_assets.forecasting.questions.themes.contents import Contents, in_order
from qforecast_assets.forecasting.questions.themes.matching import matches_of
from qforecast_assets.literature.queries.search import Searchable

WHOLE_FIELD = "The whole field"
MOST_AREAS, THEMES_FOR_AN_AREA, FEWEST_THEMES = 25, 4, 3
# Themes are compared along so many directions. The others hold mostly what is peculiar to one theme.
DIRECTIONS = 40
ROUNDS = 3
TITLES_SHOWN = 20


@dataclass(frozen=True)
class Areas:
    # `area` and its number of `papers`, the largest first.
    table: pl.DataFrame
    past: Searchable
    contents: Contents
    # A row for each past paper, with 1 in the column of its area.
    members: np.ndarray

    def of(self, items: pl.DataFrame) -> pl.Series:
        """Where most of each item's matching papers are. With none, where its question's words are at home."""
        votes = matches_of(items, self.past) @ self.members
        by_words = self.contents.of_texts(items["question"]) @ centres(self.members.T, self.contents).T
        # A cosine is less than one paper, so words only break ties.
        return self.table["area"].gather(np.argmax(votes + by_words.round(4) / 4, axis=1))

    def named_by(self, chat: Asker, cutoff: date) -> Self:
        """With a language model's names. It sees each area's present name and its most typical titles."""
        closeness = self.contents.vectors @ centres(self.members.T, self.contents).T * self.members
        titles = []
        for column, size in zip(closeness.T, self.table["papers"], strict=True):
            # From all over the nearer half, since the very nearest are all on one subject.
            nearer = np.argsort(-column.round(5), kind="stable")[: size // 2 + 1]
            titles.append(self.past.papers["title"].gather(nearer[:: len(nearer) // TITLES_SHOWN + 1]).to_list())
        names = names_by_model(self.table["area"].to_list(), titles, chat, cutoff)
        return replace(self, table=self.table.with_columns(area=pl.Series(names)))


def find_areas(themes: pl.DataFrame, past: Searchable, synonyms: Synonyms | None = None) -> Areas:
    """Alike themes seed the areas, and then every paper joins the one that it is nearest to."""
    past, themes = in_order(past), themes.sort("question_id")
    contents, matches = Contents.of(past), matches_of(themes, past)
    count = min(round(0.6 * len(past) ** (1 / 3)), len(themes) // THEMES_FOR_AN_AREA, MOST_AREAS)
    if count < 2:
        table = pl.DataFrame({"area": [WHOLE_FIELD], "papers": [len(past)]})
        return Areas(table, past, contents, np.ones((len(past), 1), np.float32))
    members = nearest(seeds(matches, contents, count), contents)
    for _ in range(ROUNDS):
        members = nearest(members.T, contents)
    # An area with hardly a theme is a heap of leftovers, and gives its papers to the others.
    while (sizes := themes_in(members, matches)).min() < FEWEST_THEMES:
        members = nearest(np.delete(members.T, np.argmin(sizes), axis=0), contents)
    members = members[:, np.argsort(-members.sum(axis=0), kind="stable")]
    names = area_names(members, past, synonyms or Synonyms.of(past))
    table = pl.DataFrame({"area": names, "papers": members.sum(axis=0).astype(int)})
    return Areas(table, past, contents, members)


def themes_in(members: np.ndarray, matches: sparse.csr_array) -> np.ndarray:
    return np.bincount(np.argmax(matches @ members, axis=1), minlength=members.shape[1])


def seeds(matches: sparse.csr_array, contents: Contents, count: int) -> sparse.csr_array:
    """A row of papers for each group of themes, in which a small theme weighs as much as a large one."""
    papers = sparse.diags_array(1 / np.maximum(matches.sum(axis=1), 1)) @ matches
    means = papers @ contents.vectors
    products = (means @ means.T).toarray()
    products += products.mean() - products.mean(axis=0) - products.mean(axis=1, keepdims=True)
    lengths = np.sqrt(np.maximum(products.diagonal(), 1e-12))
    values, vectors = np.linalg.eigh(products / np.outer(lengths, lengths))
    places = unit(vectors[:, -DIRECTIONS:] * np.sqrt(np.abs(values[-DIRECTIONS:])))
    groups = fcluster(linkage(places, "ward"), count, "maxclust")
    return sparse.csr_array(groups == np.unique(groups)[:, None], dtype=float) @ papers


def centres(groups: np.ndarray | sparse.csr_array, contents: Contents) -> np.ndarray:
    return unit((sparse.csr_array(groups) @ contents.vectors).toarray())


def unit(rows: np.ndarray) -> np.ndarray:
    return np.asarray(rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-12))


def nearest(groups: np.ndarray | sparse.csr_array, contents: Contents) -> np.ndarray:
    closeness = contents.vectors @ centres(groups, contents).T
    return np.asarray(np.eye(groups.shape[0], dtype=np.float32)[np.argmax(closeness.round(5), axis=1)])
