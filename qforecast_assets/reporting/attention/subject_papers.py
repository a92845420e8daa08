"""How much work there is on a problem's subject. Its query is made to be precise, and so misses much of that."""

from functools import cache, reduce
from operator import and_, or_

import polars as pl
from pyroaring import BitMap

from qforecast_assets.common.dates import add_years
from qforecast_assets.common.scratch import Frames
from qforecast_assets.forecasting.questions.abbreviations import searched_words
from qforecast_assets.forecasting.questions.open_questions.words import stem
from qforecast_assets.forecasting.questions.problems.key_words import is_generic, is_telling, names_an_aspect
from qforecast_assets.forecasting.questions.problems.queries import as_set
from qforecast_assets.literature.corpus.whole_field import whole_field
from qforecast_assets.literature.queries.query import Query
from qforecast_assets.literature.queries.search import Searchable
from qforecast_assets.reporting.attention.neglect import SHARED_GROUPS
from qforecast_assets.study.cohort import Cohort
from qforecast_assets.study.folder import StudyFolder

# A shorter word has no other forms worth looking for.
SHORTEST_STEM = 4


def subject_words(phrase: str) -> list[str]:
    """Without "lack of", "origin of" and the like. A lone word may have other senses, so it keeps what is beside it."""
    words = searched_words(phrase)
    named = [word for word in words if is_telling(word) and not (is_generic(word) or names_an_aspect(word))]
    return named if len(named) > 1 else list(words)


def count_on_subject(queries: list[str], past: Searchable) -> list[int]:
    """The papers that hold the subject's words of each query, in any order and any form."""
    vocabulary = past.index.vocabulary

    @cache
    def holding_word(word: str) -> BitMap:
        forms, root = {word}, stem(word)
        if len(root) >= SHORTEST_STEM:
            # A stem's last letter may be none of the word's.
            begin, end = vocabulary.search_sorted(pl.Series([root[:-1], root[:-1] + chr(0x10FFFF)]))
            forms.update(other for other in vocabulary[begin:end] if stem(other) == root)
        return reduce(or_, (as_set(past.holding([form])) for form in forms))

    def holding_any(phrases: tuple[str, ...]) -> BitMap:
        return reduce(or_, (reduce(and_, map(holding_word, subject_words(one))) for one in phrases))

    return [len(reduce(and_, map(holding_any, Query.parse(query).groups))) for query in queries]


def with_subject_papers(study: StudyFolder, cohort: Cohort, rows: pl.DataFrame) -> pl.DataFrame:
    """Those that several groups raise gain `subject_papers`, of the past window."""
    queries = rows.filter(pl.col("groups") >= SHARED_GROUPS)["query"].drop_nulls().unique().sort().to_list()
    field, window = whole_field(study), (add_years(cohort.cutoff, -study.settings.past_years), cohort.cutoff)

    def count() -> Frames:
        counts = count_on_subject(queries, field.between(*window)) if queries else []
        return [pl.DataFrame([queries, counts], {"query": pl.String, "subject_papers": pl.Int64}, orient="col")]

    (found,) = study.scratch("-".join(["subjects", *cohort.key]), [queries, field.identity(*window)], count)
    return rows.join(found, on="query", how="left", maintain_order="left")
