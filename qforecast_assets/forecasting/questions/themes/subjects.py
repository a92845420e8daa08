"""Which of a field's phrases name a subject that papers are about."""

import numpy as np
import polars as pl
from scipy import sparse

from qforecast_assets.forecasting.questions.open_questions.words import GERUNDS
from qforecast_assets.forecasting.questions.themes.contents import Contents
from qforecast_assets.forecasting.questions.themes.phrases import title_phrases
from qforecast_assets.forecasting.questions.themes.trend import trends_of
from qforecast_assets.literature.queries.query import Query
from qforecast_assets.literature.queries.search import Searchable

# The commonest phrases of titles that are looked at, beside those that are growing there.
CANDIDATES = 3_000
FEWEST_PAPERS = 10
# Papers put their subject in the title, and their tools and stock phrases only in the abstract.
IN_TITLES, MOSTLY_IN_TITLES = 0.2, 0.35
# A phrase that starts with a verb is a title's wording if abstracts hardly repeat it.
VERB_IN_TITLES = 0.55
# How much more alike than any two papers a subject's papers are. A lone word has more senses, so it must show more.
BARELY_COHERENT, COHERENT, COHERENT_IF_ONE_WORD = 1.1, 1.3, 1.7
# Values of `sure_trend` that chance seldom gives, and nearly never.
PLAIN_TREND, BOOM = 0.1, 0.35
# A subject in this share of all titles, such as "reasoning", is too wide for its papers to be much alike. It need be
# only so coherent if titles often name it and it moves so fast, which words of research in general seldom do.
WIDE, OFTEN_IN_TITLES, MOVING, COHERENT_IF_WIDE = 0.01, 0.25, 0.15, 1.2


def find_subjects(past: Searchable) -> pl.DataFrame:
    """Each one's `words`, its trends, and its `prominence`, which knows no dates."""
    phrases = candidates(past)
    matches = past.matching([Query.of(words) for words in phrases["words"]])
    phrases = phrases.with_columns(*trends_of(matches, past.ages), papers=np.diff(matches.indptr)).with_row_index()
    in_titles, coherence = pl.col("titles") / pl.col("papers"), pl.col("coherence")
    # A new method spreads over many subjects at once, and into abstracts first. An old one lingers there.
    # Stock phrases never come or go so fast.
    speed = pl.col("sure_trend").abs()
    is_boom = speed >= BOOM
    is_wide = (pl.col("titles") >= WIDE * len(past)) & (in_titles >= OFTEN_IN_TITLES) & (speed >= MOVING)
    phrases = phrases.filter(
        pl.col("papers") >= FEWEST_PAPERS,
        in_titles >= pl.when(is_boom).then(IN_TITLES / 2).otherwise(IN_TITLES),
        ~pl.col("verb") | (in_titles < VERB_IN_TITLES),
        ~pl.col("modifier") | (pl.col("sure_trend") >= PLAIN_TREND),
    )
    own_words = phrases["words"].str.split(" ").to_list()
    measured = Contents.of(past).coherence(matches[phrases["index"].to_numpy()], own_words)
    is_long, rest = pl.col("words").str.contains(" "), pl.col("words").str.replace(r"^\S+ ", "")
    needed = (
        pl.when(is_boom | (is_long & (in_titles >= MOSTLY_IN_TITLES)))
        .then(BARELY_COHERENT)
        .when(is_wide)
        .then(COHERENT_IF_WIDE)
        .when(is_long)
        .then(COHERENT)
        .otherwise(COHERENT_IF_ONE_WORD)
    )
    prominence = pl.col("titles") * in_titles.clip(upper_bound=0.5) * coherence.log()
    coherent = phrases.with_columns(coherence=measured.round(3)).filter(coherence >= needed)
    # "Leveraging language models" is the subject "language models".
    has_verb = pl.col("verb") | (
        pl.col("words").str.extract(r"^(\S+)").is_in(list(GERUNDS)) & (in_titles >= VERB_IN_TITLES)
    )
    coherent = coherent.filter(~(has_verb & is_long & rest.is_in(coherent["words"].implode())))
    return coherent.select("words", "trend", "sure_trend", prominence=prominence.round(3))


def candidates(past: Searchable) -> pl.DataFrame:
    phrases = title_phrases(past.papers["title"])
    sizes = phrases["titles"].list.len().to_numpy()
    columns = phrases["titles"].explode().drop_nulls().to_numpy()
    in_titles = sparse.csr_array((np.ones(len(columns)), columns, np.cumsum([0, *sizes])), (len(phrases), len(past)))
    is_common = pl.col("titles").rank("ordinal", descending=True) <= CANDIDATES
    is_growing = trends_of(in_titles, past.ages)["trend"] >= PLAIN_TREND
    return phrases.with_columns(titles=sizes).filter(is_common | is_growing)
