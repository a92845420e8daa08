"""Fits the census's four regressions to the labels in `census_labels`, and scores each on fields that it has not seen.

The labels were made by a language model. Seals name the census, so a release that changes its weights needs a new
version of the generator and the instrument.

Usage: fit_census.py SCRATCH_FOLDER
"""

import json
import sys
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date
from functools import cache
from pathlib import Path

import numpy as np
import polars as pl
from attention_rows import open_field
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import LeaveOneGroupOut

from qforecast_assets.forecasting.questions.abbreviations import Synonyms
from qforecast_assets.forecasting.questions.problems import weights
from qforecast_assets.forecasting.questions.problems.clarity import clarity_measures, terms_of
from qforecast_assets.forecasting.questions.problems.grouping import with_raisers
from qforecast_assets.forecasting.questions.problems.likeness import raising_measures
from qforecast_assets.forecasting.questions.problems.matches import Matches
from qforecast_assets.forecasting.questions.problems.pool import Pool
from qforecast_assets.forecasting.questions.problems.repeats import repeating_measures
from qforecast_assets.literature.embeddings.lsa import among_themselves
from qforecast_assets.literature.queries.query import Query
from qforecast_assets.literature.queries.search import Searchable
from qforecast_assets.targets.attention.pipeline import View

LABELS = Path(__file__).parent / "census_labels"
# How far each kind of column may move the fit: a measure's standard deviation, a term, and a vector's dimension.
MEASURE, TERM, DIMENSION = 0.2, 0.4, 1.0
FEWEST_USES, SMALLEST_WEIGHT = 5, 0.02
# A wording was graded bad, nearly good or good.
WORTH = {0: 0.0, 1: 0.3, 2: 1.0}
# For each query.
PAPERS_READ = 6


@dataclass(frozen=True)
class Window:
    pool: Pool
    past: Searchable

    def rows_of(self, labels: pl.DataFrame, prefix: str = "") -> np.ndarray:
        rows = self.pool.rows.with_row_index().select("index", paper="paper_id", position="position")
        keys = labels.select(paper=f"{prefix}paper", position=f"{prefix}position")
        return keys.join(rows, on=keys.columns, how="left", maintain_order="left")["index"].to_numpy().astype(int)


@cache
def windows(folder: Path, field: str, year: int) -> dict[str, Window]:
    view = View(open_field(field, folder), date(year, 12, 31))
    past = view.window.everything
    statements, names = view.pipeline.statements(past.papers["version_id"]), Synonyms(past, view.names.long_forms)
    embedders = {weights.PRETRAINED: view.pipeline.embed, weights.OFFLINE: among_themselves}
    return {name: Window(Pool.of(statements, past, embed, names), past) for name, embed in embedders.items()}


def of_wordings(window: Window, labels: pl.DataFrame) -> pl.DataFrame:
    rows = window.rows_of(labels).tolist()
    terms = pl.Series("terms", [sorted(terms_of(window.pool, row)) for row in rows])
    return clarity_measures(window.pool, rows, window.past).with_columns(
        terms, label=labels["label"].replace_strict(WORTH)
    )


def of_statements(window: Window, labels: pl.DataFrame) -> pl.DataFrame:
    measures = raising_measures(window.pool, window.rows_of(labels), window.rows_of(labels, "other_"))
    return measures.with_columns(label=labels["label"])


def of_problems(window: Window, labels: pl.DataFrame) -> pl.DataFrame:
    leads, places = np.unique([window.rows_of(labels), window.rows_of(labels, "other_")], return_inverse=True)
    problems = with_raisers(window.pool, dict.fromkeys(leads.tolist(), 1.0))
    return repeating_measures(window.pool, problems, *places).with_columns(label=labels["label"])


def of_queries(window: Window, labels: pl.DataFrame) -> pl.DataFrame:
    pool, matches, leads = window.pool, Matches(window.past), window.rows_of(labels).tolist()
    sources = {one.lead: pool.papers[one.raisers] for one in with_raisers(pool, dict.fromkeys(leads, 1.0))}
    asked = zip(leads, map(Query.parse, labels["query"]), labels["promise"], strict=True)
    measures = pl.concat(
        matches.measures(pool.texts[lead], {query: promise}, sources[lead]) for lead, query, promise in asked
    )
    return measures.with_columns(label=labels["label"] / PAPERS_READ)


def scale_of(column: pl.Series) -> float:
    return DIMENSION if column.name.startswith("meaning") else MEASURE / (column.std() or 1)


def regressed(design: sparse.csr_array, labels: np.ndarray) -> LogisticRegression:
    """A label between 0 and 1 counts in part as each."""
    both, worth = np.repeat([1, 0], len(labels)), np.concatenate([labels, 1 - labels])
    return LogisticRegression(max_iter=1000).fit(sparse.vstack([design, design]), both, worth)


def fit(rows: pl.DataFrame) -> tuple[dict[str, float], float]:
    """The weights, and the AUC when each field is scored by a fit to the others."""
    measures = rows.drop("label", "field", "^terms$").cast(pl.Float64)
    names, means = measures.columns, measures.mean().to_numpy()[0]
    scales = np.array([scale_of(column) for column in measures])
    design = sparse.csr_array((measures.to_numpy() - means) * scales)
    if "terms" in rows.columns:
        counter = CountVectorizer(analyzer=list, min_df=FEWEST_USES)
        design = sparse.hstack([design, counter.fit_transform(rows["terms"].to_list()) * TERM], "csr")
    labels, unseen = rows["label"].to_numpy(), np.empty(len(rows))
    for train, test in LeaveOneGroupOut().split(design, groups=rows["field"].to_list()):
        unseen[test] = regressed(design[train], labels[train]).decision_function(design[test])
    model = regressed(design, labels)
    of_measures, of_terms = np.split(model.coef_[0], [len(names)])
    fitted = {weights.CONSTANT: model.intercept_[0] - of_measures * scales @ means}
    fitted |= dict(zip(names, of_measures * scales, strict=True))
    if len(of_terms):
        terms = zip(counter.get_feature_names_out(), of_terms * TERM, strict=True)
        fitted |= {term: weight for term, weight in terms if abs(weight) >= SMALLEST_WEIGHT}
    return {name: round(float(weight), 3) for name, weight in fitted.items()}, roc_auc_score(labels > 0.5, unseen)


def refit(regression: str, measured: Callable[[Window, pl.DataFrame], pl.DataFrame], folder: Path) -> None:
    labels = pl.read_csv(LABELS / f"{regression}.csv", schema_overrides={"paper": pl.String, "other_paper": pl.String})
    for embedder in [weights.OFFLINE] if regression == weights.MATCHING else [weights.PRETRAINED, weights.OFFLINE]:
        rows = pl.concat(
            measured(windows(folder, field, year)[embedder], some).with_columns(field=pl.lit(field))
            for (field, year), some in labels.group_by("field", "year", maintain_order=True)
        )
        weights.all_weights()[embedder][regression], auc = fit(rows)
        print(
            f"| {regression} | {embedder} | {len(rows):,} | {(rows['label'] > 0.5).mean():.0%} | {auc:.3f} |",
            flush=True,
        )


if __name__ == "__main__":
    # The last two read the weights of the second.
    steps = {
        weights.CLARITY: of_wordings,
        weights.RAISING: of_statements,
        weights.REPEATING: of_problems,
        weights.MATCHING: of_queries,
    }
    print("| Regression | Vectors | Labels | Positive | AUC on unseen fields |")
    for regression, measured in steps.items():
        refit(regression, measured, Path(sys.argv[1]))
    weights.FILE.write_text(json.dumps(weights.all_weights(), indent=0) + "\n", encoding="utf-8")
