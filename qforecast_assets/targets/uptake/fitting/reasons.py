"""Why a model gives a question its probability, in plain words."""

import numpy as np
import polars as pl
from Stemmer import Stemmer

from qforecast_assets.common.text.terms import TOKEN
from qforecast_assets.study.storage import feature_columns as columns
from qforecast_assets.targets.uptake.fitting.linear import Linear

# Features of one group move together, so only their sum is a fair reason.
GROUPS = [
    columns.COVERAGE, columns.PERSISTENCE, columns.MOMENTUM, columns.TEXT, columns.EVIDENCE, columns.NOVELTY,
    columns.FALSIFIABILITY | columns.CODED, columns.TRACTABILITY, columns.ENVIRONMENT,
]  # fmt: skip
SMALLEST_LOG_ODDS, MOST_REASONS, MOST_WORDS = 0.05, 3, 3
UNTELLING = {"the", "of", "and", "in", "to", "is", "be", "are", "for", "on", "this", "that", "with", "as", "an"}
# Beyond this a factor is an extrapolation, and its digits mean nothing.
LARGEST_FACTOR = 20
Reason = tuple[float, str]


def reasons_for(model: Linear, rows: pl.DataFrame) -> list[list[str]]:
    """Each question's strongest reasons, each with the factor by which it moves the odds from the average."""
    result = []
    for reasons in zip(*dense_reasons(model, rows), *word_reasons(model, rows), strict=True):
        strongest = sorted((r for r in reasons if abs(r[0]) >= SMALLEST_LOG_ODDS), key=lambda r: -abs(r[0]))
        found = [with_odds(text, effect) for effect, text in strongest[:MOST_REASONS]]
        result.append(found or ["Nothing sets it apart from the average question"])
    return result


def dense_reasons(model: Linear, rows: pl.DataFrame) -> list[list[Reason]]:
    terms, deviations = model.dense_terms, model.deviations(rows)
    effects, names, kinds = (deviations * terms["weight"].to_numpy(), terms["name"].to_list(), terms["kind"].to_numpy())
    reasons = []
    added = [{name: name.replace("_", " ")} for name in model.names("feature") if name not in columns.SEALED_FEATURES]
    for group in [*GROUPS, *added]:
        members = np.flatnonzero((kinds == "feature") & np.isin(names, list(group)))
        totals = effects[:, members].sum(axis=1)
        leading = members[(effects[:, members] * np.sign(totals)[:, None]).argmax(axis=1)]
        levels = np.where(deviations[np.arange(len(rows)), leading] > 0, "Above", "Below")
        texts = (f"{level} average: {group[names[term]]}" for level, term in zip(levels, leading, strict=True))
        reasons.append(list(zip(totals, texts, strict=True)))
    by_source, by_subject = (effects[:, kinds == kind].sum(axis=1) for kind in ("source", "embedding"))
    sources = zip(by_source, rows["source"], strict=True)
    return [
        *reasons,
        [(effect, f"Questions from {source} are taken up {more_or_less(effect)} often") for effect, source in sources],
        [
            (effect, f"Its subject is like that of questions taken up {more_or_less(effect)} often")
            for effect in by_subject
        ],
    ]


def word_reasons(model: Linear, rows: pl.DataFrame) -> list[list[Reason]]:
    stems = model.names("word").to_list()
    if not stems:
        return []
    effects, average = model.word_effects(rows)
    stemmer, reasons = Stemmer("english"), []
    for row, words in enumerate(rows["question"].str.to_lowercase().str.extract_all(TOKEN).to_list()):
        span = slice(*effects.indptr[row : row + 2])
        total, spelt = (effects.data[span].sum() - average, dict(zip(stemmer.stemWords(words), words, strict=True)))
        pushes = sorted(zip(effects.data[span] * np.sign(total), effects.indices[span], strict=True), reverse=True)
        telling = [column for push, column in pushes if push > 0 and stems[column] not in UNTELLING]
        named = ", ".join(f"'{spelt[stems[column]]}'" for column in telling[:MOST_WORDS])
        wording = f"Its wording ({named})" if named else "Its wording"
        reasons.append((total, f"{wording} is like that of questions taken up {more_or_less(total)} often"))
    return [reasons]


def more_or_less(effect: float) -> str:
    return "more" if effect > 0 else "less"


def with_odds(text: str, effect: float) -> str:
    if abs(effect) > np.log(LARGEST_FACTOR):
        return f"{text} (odds over ×{LARGEST_FACTOR})" if effect > 0 else f"{text} (odds under ×{1 / LARGEST_FACTOR})"
    return f"{text} (odds ×{np.exp(effect):.2f})"
