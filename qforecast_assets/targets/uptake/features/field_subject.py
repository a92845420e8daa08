"""v6's features: those of v5, from the whole field's latest papers that a judge would be shown."""

from collections import Counter

import numpy as np
import polars as pl

from qforecast_assets.common.text.subject import is_asked, spellings, subjects
from qforecast_assets.forecasting.features.feature import Asked, Feature
from qforecast_assets.literature.corpus.window import paper_text
from qforecast_assets.literature.embeddings.embedder import as_matrix, embed, unit
from qforecast_assets.literature.embeddings.space import Space
from qforecast_assets.literature.relevance.local_judge import LocalJudge
from qforecast_assets.study.settings import LOCAL_V3
from qforecast_assets.study.storage import feature_columns
from qforecast_assets.targets.uptake.features.subject import BEST_READ, TYPES, breadth, name_terms, remainders_of
from qforecast_assets.targets.uptake.judged_past import NO_CANDIDATE, latest_candidates
from qforecast_assets.targets.uptake.long_forms import in_full


def by_meaning(about: pl.Series, candidates: pl.DataFrame, asked: Asked, space: Space) -> pl.DataFrame:
    """Only the candidates are embedded, so a large field costs no more than a small one."""
    vectors = as_matrix(embed(space.embedder, in_full(about, asked.past.latest), "questions")).astype(float)
    totals, rows = np.zeros_like(vectors), candidates["row"].to_numpy()
    if len(candidates):
        texts = candidates.select(paper_text()).to_series().to_list()
        np.add.at(totals, rows, as_matrix(embed(space.for_papers(asked.past.end), texts, "papers")))
    similarity = (vectors * totals).sum(axis=1) / np.maximum(np.bincount(rows, minlength=len(about)), 1)
    return pl.DataFrame({"subject_similarity": similarity, "subject_remainder": remainders_of(vectors, unit(totals))})


def by_judge(candidates: pl.DataFrame) -> pl.DataFrame:
    scored = LocalJudge(LOCAL_V3).score(candidates)
    cited = pl.format("“{}” ({})", "title", pl.col("published").dt.year())
    return scored.group_by("row").agg(
        subject_relevance=pl.col("log_odds").clip(lower_bound=NO_CANDIDATE).top_k(BEST_READ).sort().mean(),
        subject_paper=cited.get(pl.col("log_odds").arg_max()),
    )


def compute(asked: Asked) -> pl.DataFrame:
    if asked.space is None:
        return pl.DataFrame()
    questions = asked.questions.with_row_index("row")
    about, candidates = subjects(questions["question"]), latest_candidates(asked)
    candidates = candidates.join(questions["question_id", "row"], on="question_id", maintain_order="left")
    words, used = spellings(about), [Counter[str]() for _ in about]
    for row, stems in zip(candidates["row"], spellings(candidates.select(paper_text()).to_series()), strict=True):
        used[row].update(stems.keys())
    table = (
        questions.select("row", asked=is_asked(questions["question"], about), terms=pl.Series(map(len, words)))
        .hstack(by_meaning(about, candidates, asked, asked.space))
        .hstack(pl.DataFrame(map(name_terms, words, used, strict=True), ["subject_topic", "subject_gap"], orient="row"))
        .join(by_judge(candidates), on="row", how="left", maintain_order="left")
    )
    table = table.with_columns(breadth(table, asked.space.low), pl.col("subject_relevance").fill_null(NO_CANDIDATE))
    return table.rename(feature_columns.over_field)


FEATURE = Feature(
    [feature_columns.over_field(name) for name in feature_columns.SUBJECT if name != "subject_coverage"],
    compute,
    needs_embedder=True,
    needs_cross_encoder=True,
    needs_whole_field=True,
    types={feature_columns.over_field(name): dtype for name, dtype in TYPES.items()},
)
