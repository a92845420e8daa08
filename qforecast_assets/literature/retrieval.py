"""The papers that a judge is shown, with the lexical measures of each pairing."""

from collections.abc import Callable

import numpy as np
import polars as pl
from scipy import sparse

from qforecast_assets.common.text.rarity import Rarity
from qforecast_assets.common.text.search import Search, blocks, presence, top
from qforecast_assets.common.text.subject import ASKING_STEMS, FRAME_STEMS, NOT_NAMING_STEMS, subjects
from qforecast_assets.common.text.terms import TermCounts, count_terms
from qforecast_assets.literature.corpus.window import Window, paper_text

CANDIDATES = 8
MIN_SIMILARITY = 0.12
OPENING_CHARACTERS = 600
PAIRS = pl.Schema({"row": pl.Int64, "paper": pl.Int64, "rank": pl.Int64, "similarity": pl.Float64})
WORTH_JUDGING = (pl.col("similarity").max().over("question_id") >= MIN_SIMILARITY).alias("worth_judging")


def credits(stems: TermCounts, window: Window) -> sparse.csr_array:
    """Stems by papers. A stem earns half for being in a paper, and the other half for being in its title."""
    anywhere, in_title = window.stems, window.title_stems
    return ((presence(anywhere.onto(stems.vocabulary)) + presence(in_title.onto(stems.vocabulary))) / 2).T.tocsr()


def excluded_pairs(questions: pl.DataFrame, window: Window, leave_out: pl.DataFrame | None) -> sparse.csr_array | None:
    """Questions by papers, from pairs of question_id and paper_id."""
    if leave_out is None:
        return None
    known = leave_out.join(questions.select("question_id").with_row_index("row"), on="question_id").join(
        window.papers.select("paper_id").with_row_index("paper"), on="paper_id"
    )
    places = known["row"].to_numpy(), known["paper"].to_numpy()
    return sparse.csr_array((np.ones(len(known)), places), (len(questions), len(window)))


def nearest_pairs(
    search: Search, excluded: sparse.csr_array | None = None, bonus: Callable[[slice], np.ndarray] | None = None
) -> pl.DataFrame:
    """Each question's `row` with the positions of its nearest papers, less any excluded pairs.

    A `bonus` for some rows' pairs counts in choosing them, and is no part of their similarity.
    """
    found = [pl.DataFrame(schema=PAIRS)]
    for rows in blocks(len(search.queries), len(search.index.counts)):
        cosines = search.cosine(rows)
        if excluded is not None:
            cosines[excluded[rows].nonzero()] = -1
        papers, _ = top(np.where(cosines > 0, cosines + bonus(rows), cosines) if bonus else cosines, CANDIDATES)
        similarities = np.take_along_axis(cosines, papers, axis=1)
        row, rank = np.indices(papers.shape)
        columns = row + rows.start, papers, rank + 1, similarities
        found.append(pl.DataFrame([column.ravel() for column in columns], schema=PAIRS))
    return pl.concat(found).filter(pl.col("similarity") >= 0)


def describe_pairs(questions: pl.DataFrame, papers: pl.DataFrame, pairs: pl.DataFrame, rarity: Rarity) -> pl.DataFrame:
    """Join pairs to their texts, and measure how much of the question, and of its subject, each part of a paper has."""
    asked = count_terms(questions["question"]).stemmed
    rows, (used, position) = (pairs["row"].to_numpy(), np.unique(pairs["paper"].to_numpy(), return_inverse=True))
    shown, about = papers[used], subjects(questions["question"])
    opening, rest = pl.col("abstract").str.head(OPENING_CHARACTERS), pl.col("abstract")
    parts = shown.select(
        by_title="title",
        by_opening=pl.concat_str("title", opening, separator=" "),
        by_abstract=pl.concat_str("title", rest, separator=" "),
    )
    terms = presence(count_terms(pl.concat(parts.get_columns())).stemmed.onto(asked.vocabulary))
    of_subject = TermCounts(asked.vocabulary, count_terms(about).stemmed.onto(asked.vocabulary))
    weights = {"": rarity.shares(asked, FRAME_STEMS)[rows], "subject_": rarity.shares(of_subject, ASKING_STEMS)[rows]}
    measures = {}
    for prefix, shares in weights.items():
        measures[f"{prefix}log_terms"] = np.log1p((shares > 0).sum(axis=1))
        for number, name in enumerate(parts.columns):
            measures[prefix + name] = shares.multiply(terms[position + number * len(shown)]).sum(axis=1)
    naming = rarity.naming_shares(of_subject, NOT_NAMING_STEMS)[rows]
    measures["subject_named"] = naming.multiply(terms[position + 2 * len(shown)]).sum(axis=1)
    return pl.DataFrame(
        [
            *questions["question_id", "question"][rows],
            about[rows],
            *shown["paper_id", "version_id", "published", "title", "abstract"][position],
            *pairs["rank", "similarity"],
            *pl.DataFrame(measures),
        ]
    )


def retrieve(
    questions: pl.DataFrame, window: Window, rarity: Rarity, leave_out: pl.DataFrame | None = None
) -> pl.DataFrame:
    """Each question's nearest papers by TF-IDF. `leave_out` holds pairs of question_id and paper_id."""
    search = Search(window.index, count_terms(questions["question"]))
    pairs = nearest_pairs(search, excluded_pairs(questions, window, leave_out))
    return describe_pairs(questions, window.papers, pairs, rarity).with_columns(WORTH_JUDGING)


def retrieve_by_subject(questions: pl.DataFrame, window: Window, leave_out: pl.DataFrame | None = None) -> pl.DataFrame:
    """For a whole field, where TF-IDF alone finds papers that repeat one word. These also hold most of the subject."""
    stems = count_terms(subjects(questions["question"])).stemmed
    telling = stems.vocabulary.filter(~stems.vocabulary.is_in(NOT_NAMING_STEMS))
    stems = TermCounts(telling, stems.onto(telling))
    shares, credit = window.rarity.shares(stems), credits(stems, window)
    excluded = excluded_pairs(questions, window, leave_out)
    pairs = nearest_pairs(Search(window.stem_index, stems), excluded, lambda rows: (shares[rows] @ credit).toarray())
    return describe_pairs(questions, window.papers, pairs, window.rarity).with_columns(WORTH_JUDGING)


def describe_given(
    questions: pl.DataFrame,
    papers: pl.DataFrame,
    pairs: pl.DataFrame,
    window: Window,
    rarity: Rarity,
    most: int = CANDIDATES,
) -> pl.DataFrame:
    """The nearest of the papers that `pairs` allows each question, under the window's weights."""
    allowed = pairs.select("question_id", "paper_id").join(
        questions.select("question_id").with_row_index("row"), on="question_id"
    )
    papers = papers.join(allowed, on="paper_id", how="semi").sort("paper_id")
    allowed = (
        allowed.join(papers.select("paper_id").with_row_index("paper"), on="paper_id").unique().sort("row", "paper")
    )
    asked, offered = (
        window.index.vectors(count_terms(texts))
        for texts in (questions["question"], papers.select(paper_text())["text"])
    )
    cosines = asked[allowed["row"].to_numpy()].multiply(offered[allowed["paper"].to_numpy()]).sum(axis=1)
    ranked = allowed.with_columns(similarity=pl.Series(cosines, dtype=pl.Float64)).with_columns(
        rank=pl.col("similarity").rank("ordinal", descending=True).over("row")
    )
    nearest = ranked.filter(pl.col("rank") <= most).sort("row", "rank").select(PAIRS.names()).cast(PAIRS)
    return describe_pairs(questions, papers, nearest, rarity).with_columns(worth_judging=True)
