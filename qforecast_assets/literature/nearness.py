"""Which papers lie near a question, before a cutoff and after it.

A paper's vector holds (1 + ln count) x weight for each of its stems, and a question's holds the weight of each of its
terms. A stem without a weight counts for nothing. A paper is near when the cosine is at least the question's radius.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import date
from functools import cached_property

import numpy as np
import polars as pl
from scipy import sparse

from qforecast_assets.common.dates import add_years
from qforecast_assets.common.scratch import Keep, compute_now
from qforecast_assets.common.text.search import Index, Search, idf_of
from qforecast_assets.common.text.terms import STOP_WORDS, TermCounts, count_terms, sparse_from_frames, sparse_to_frames
from qforecast_assets.literature.papers.dates import ages_on, published_between

NEIGHBOURS = 40
DECIMALS = 6
# Its characters are spelled out because regex engines disagree about \w.
WORD = "[0-9a-zß-öø-ɏα-ω]{2,}"
# Later papers' unseen stems have no weight. If past papers kept their rarest ones, they would lie further off.
FEWEST_PAPERS_PER_STEM = 3
# All that a recount needs to turn a text into stems.
WORD_RULES = {"word": WORD, "stop_words": STOP_WORDS, "snowball_stemmer": "english"}

RADII = pl.Schema(
    {
        "question_id": pl.String,
        "terms": pl.String,
        "radius": pl.Float64,
        "near_before": pl.Int64,
        "papers_before": pl.Int64,
    }
)


@dataclass(frozen=True)
class FieldPapers:
    """The whole field's papers in a span of days, oldest first: paper_id, title, dates and authors."""

    papers: pl.DataFrame
    stems: TermCounts
    end: date
    keep: Keep = compute_now
    # Gives `version_id` and `abstract` for those ids. Abstracts are large, and only plug-ins read them.
    abstracts: Callable[[pl.Series], pl.DataFrame] | None = None

    def __len__(self) -> int:
        return len(self.papers)

    @cached_property
    def ages(self) -> np.ndarray:
        return ages_on(self.end, self.papers)

    @cached_property
    def weights(self) -> pl.DataFrame:
        return stem_weights(self)

    @cached_property
    def index(self) -> Index:
        """Under their own weights."""
        counts = self.keep("weighted", lambda: self.index_by(self.weights).counts.to_frames())
        return Index(TermCounts.from_frames(counts), self.keep, self.weights["weight"].to_numpy())

    @cached_property
    def vectors(self) -> sparse.csr_array:
        return sparse_from_frames(
            self.keep("vectors", lambda: sparse_to_frames(self.index.vectors())), len(self.weights)
        )

    def index_by(self, weights: pl.DataFrame) -> Index:
        stems, idf = weights.sort("stem")["stem", "weight"]
        return Index(TermCounts(stems, self.stems.onto(stems)), idf=idf.to_numpy())

    def similarities(self, terms: pl.Series, weights: pl.DataFrame) -> Iterator[np.ndarray]:
        """Of each question with every paper."""
        # The papers' own weights are asked for only if they have been worked out, as a past window's have.
        index = self.index if weights is vars(self).get("weights") else self.index_by(weights)
        return Search(index, count_listed(terms)).cosines()

    def with_abstracts(self) -> pl.DataFrame:
        if self.abstracts is None:
            return self.papers
        return self.papers.join(self.abstracts(self.papers["version_id"]), on="version_id", maintain_order="left")

    def in_last(self, years: int) -> np.ndarray:
        return self.papers.select(published_between(add_years(self.end, -years), self.end)).to_series().to_numpy()

    def positions(self, questions: pl.DataFrame, sources: pl.DataFrame) -> list[np.ndarray]:
        """Where each question's source papers stand among these."""
        places = self.papers.select("paper_id").with_row_index("position")
        listed = sources.select("question_id", "paper_id").join(places, on="paper_id")
        found = listed.group_by("question_id").agg(pl.col("position").unique().sort())
        by_question = dict(found.iter_rows())
        return [np.array(by_question.get(question, []), int) for question in questions["question_id"]]


def stems_of(texts: pl.Series) -> TermCounts:
    return count_terms(texts, token=WORD).stemmed


def count_listed(terms: pl.Series) -> TermCounts:
    """Stems that are separated by spaces, as a seal holds them."""
    return count_terms(terms, [], r"\S+")


def count_stems(papers: pl.DataFrame) -> TermCounts:
    text = pl.concat_str("title", "title", "abstract", separator=" ", ignore_nulls=True)
    return stems_of(papers.select(text).to_series())


def stem_weights(past: FieldPapers) -> pl.DataFrame:
    frequency = past.stems.frequency
    weights = pl.DataFrame({"stem": past.stems.vocabulary, "weight": idf_of(frequency, len(past)).round(DECIMALS)})
    return weights.filter(frequency >= FEWEST_PAPERS_PER_STEM)


def weighted_terms(subjects: pl.Series, weights: pl.DataFrame) -> list[str]:
    """Each subject's distinct stems that have a weight, sorted and separated by spaces."""
    vocabulary = weights["stem"].sort()
    counts, stems = stems_of(subjects.fill_null("")).onto(vocabulary), vocabulary.to_list()
    rows = (counts.indices[counts.indptr[row] : counts.indptr[row + 1]] for row in range(len(subjects)))
    return [" ".join(stems[column] for column in sorted(columns)) for columns in rows]


def nearest(similarities: np.ndarray, count: int) -> np.ndarray:
    """Positions of that many most similar papers, and of any that tie with the last. None of them shares no stem."""
    floor = 0.0
    # A sample's best give a floor under everyone's best, which spares ranking the whole window.
    sample = similarities[::8]
    if len(sample) > count:
        floor = np.partition(sample, -count)[-count]
    positions = np.flatnonzero(similarities >= max(floor, 1e-12))
    if len(positions) <= count:
        return positions
    found = similarities[positions]
    return positions[found >= np.partition(found, -count)[-count]]


def radius_of(similarities: np.ndarray) -> float | None:
    positions = nearest(similarities, NEIGHBOURS)
    if len(positions) < NEIGHBOURS:
        return None
    # One step below the last neighbour, so that no rounding error decides whether it, or a copy of it, is near.
    return round(float(similarities[positions].min()) - 10**-DECIMALS, DECIMALS)


def measure_radii(
    questions: pl.DataFrame, sources: pl.DataFrame, past: FieldPapers, weights: pl.DataFrame
) -> pl.DataFrame:
    """A question that shares a stem with too few papers has neither `radius` nor `near_before`."""
    all_terms, rows = pl.Series(weighted_terms(questions["subject"], weights), dtype=pl.String), []
    each = (
        questions["question_id"],
        all_terms,
        past.positions(questions, sources),
        past.similarities(all_terms, weights),
    )
    for question_id, terms, own, similarities in zip(*each, strict=True):
        similarities[own] = 0
        radius = radius_of(similarities)
        near_before = None if radius is None else np.count_nonzero(similarities >= radius)
        rows.append((question_id, terms, radius, near_before, len(past) - len(own)))
    return pl.DataFrame(rows, RADII, orient="row")


def within_radii(
    radii: pl.DataFrame, weights: pl.DataFrame, papers: FieldPapers
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """For each question, the positions of its near papers and their similarities."""
    each = papers.similarities(radii["terms"], weights)
    for radius, similarities in zip(radii["radius"].fill_null(np.inf), each, strict=True):
        positions = np.flatnonzero(similarities >= radius)
        yield positions, similarities[positions]


def near_papers(radii: pl.DataFrame, weights: pl.DataFrame, papers: FieldPapers) -> pl.DataFrame:
    """In the questions' order, then the papers'. Source papers are listed too, if they are among the papers."""
    found = list(within_radii(radii, weights, papers))
    questions = np.repeat(np.arange(len(radii)), [len(positions) for positions, _ in found])
    positions = np.concatenate([np.empty(0, int), *(positions for positions, _ in found)])
    similarities = np.concatenate([np.empty(0), *(similarities for _, similarities in found)])
    return pl.DataFrame(
        {
            "question_id": radii["question_id"].gather(questions),
            "paper_id": papers.papers["paper_id"].gather(positions),
            "similarity": similarities.round(DECIMALS),
        }
    )


def measure_attention(radii: pl.DataFrame, weights: pl.DataFrame, outcome: FieldPapers) -> pl.DataFrame:
    """A row for every question: all null without a radius, and no `ratio` or `rising` without outcome papers."""
    counts = pl.Series([len(positions) for positions, _ in within_radii(radii, weights, outcome)], dtype=pl.Int64)
    counted = radii.with_columns(near_after=pl.when(pl.col("radius").is_not_null()).then(counts))
    # Whole numbers are compared, so that an exactly unchanged share never rises by a rounding error.
    seen, expected = pl.col("near_after") * pl.col("papers_before"), pl.col("near_before") * len(outcome)
    return counted.select(
        "question_id",
        "near_after",
        baseline=(expected / pl.col("papers_before")).round(DECIMALS),
        ratio=pl.when(expected > 0).then(seen / expected).round(DECIMALS),
        rising=pl.when(expected > 0).then(seen > expected),
    )
