"""The evidence planner: what to do next about a tension. It is a negative control, and predicts nothing."""

import re
from collections.abc import Sequence
from statistics import mean

import numpy as np
import polars as pl

from qforecast_assets.study.field import Field
from qforecast_assets.targets.uptake.features.wording import facilities_named

# Likelihood ratio, base novelty, cost and time.
ACTIONS = {
    "read_paper": (1.5, 0.3, 0.1, 0.1),
    "search_archive": (1.5, 0.5, 0.15, 0.15),
    "search_reviews": (1.8, 0.3, 0.1, 0.1),
    "compare_data": (2.5, 0.7, 0.3, 0.3),
    "simulate": (2.5, 0.6, 0.5, 0.5),
    "reanalyse": (3, 0.4, 0.4, 0.35),
    "observe": (4, 1, 0.85, 0.9),
}
# On information gain, novelty, speed and cost.
WEIGHTS = {"default": (10, 1, 1, 1), "informed": (10, 0.5, 1.5, 1)}
KEPT = 5
SIGMA = re.compile(r"(\d+(?:\.\d+)?)[ $-]*(?:\\?sigma|σ)")
CONTRADICTION = re.compile(r"contradict|inconsistent|conflict|at odds|disagree|discrepan")
METHOD = re.compile(r"method|analys[ie]s|pipeline|calibrat|systematic|reduction|\bfit")
DETECTION = re.compile(r"(?<!non-)(?<!no )(?<!not )detect")
NULL_RESULT = re.compile(r"non-?detection|no (evidence|detection|sign)|not detect|upper limit|null result")


def hypotheses_of(
    sentences: Sequence[tuple[str, str]], facilities: int
) -> dict[str, tuple[float, list[tuple[str, float]]]]:
    """Each explanation's prior weight, and the papers that support it with their strength."""
    text = " ".join(sentence for _, sentence in sentences)
    opposed = bool(DETECTION.search(text) and NULL_RESULT.search(text))
    real = [(paper, support_for_real(sentence)) for paper, sentence in sentences]
    artifact = [
        (paper, 0.5 if METHOD.search(s) else 0.4)
        for paper, s in sentences
        if METHOD.search(s) or CONTRADICTION.search(s)
    ]
    artifact_weight = 1.0
    if CONTRADICTION.search(text):
        artifact_weight += 0.3
    if METHOD.search(text):
        artifact_weight += 0.4
    flagged = 1.4, [(paper, 0.35) for paper, _ in sentences]
    return {
        "real": (1 + 0.1 * min(5, max(map(float, SIGMA.findall(text)), default=0)), real),
        "artifact": (artifact_weight, artifact),
        "confounder": flagged if opposed else (1, []),
        "systematic": flagged if facilities >= 2 else (1, []),
    }


def support_for_real(sentence: str) -> float:
    support = 0.7 if re.search(r"\d", sentence) else 0.5
    return support - 0.1 if METHOD.search(sentence) else support


def open_actions(support: list[tuple[str, float]]) -> list[str]:
    """The actions that would close a gap in a hypothesis's evidence."""
    if not support:
        return ["search_archive", "search_reviews", "read_paper", "simulate"]
    if len(support) < 2:
        return list(ACTIONS)
    actions = []
    if mean(value for _, value in support) < 0.5:
        actions += ["reanalyse", "simulate", "read_paper"]
    if len(dict(support)) == 1:
        actions += ["observe", "compare_data", "search_archive"]
    return actions


def entropy(chance: float) -> float:
    return float(-chance * np.log2(chance) - (1 - chance) * np.log2(1 - chance))


def information_gain(prior: float, likelihood_ratio: float) -> float:
    """Bits expected from a yes/no test of a hypothesis."""
    right = likelihood_ratio / (1 + likelihood_ratio)
    return entropy(prior * right + (1 - prior) * (1 - right)) - entropy(right)


def plan(
    sentences: Sequence[tuple[str, str]], facilities: int, weights: Sequence[float]
) -> list[tuple[str, str, float]]:
    hypotheses = hypotheses_of(sentences, facilities)
    total, options = sum(weight for weight, _ in hypotheses.values()), []
    for name, (weight, support) in hypotheses.items():
        for action in open_actions(support):
            ratio, base, cost, time = ACTIONS[action]
            novelty = min(1, base * (1 + 1 / max(1, len(dict(support)))))
            terms = information_gain(weight / total, ratio), novelty, 1 - time, -cost
            options.append((action, name, round(float(np.dot(weights, terms)), 6)))
    return sorted(options, key=lambda option: -option[2])[:KEPT]


def plans_for(evidence: pl.DataFrame, field: Field) -> pl.DataFrame:
    named = facilities_named(pl.col("sentence").str.join(" "), field).list.len()
    clusters = evidence.drop_nulls("sentence").group_by("question_id", maintain_order=True)
    rows = [
        {
            "question_id": question,
            "weights": name,
            "rank": rank,
            "action": action,
            "hypothesis": hypothesis,
            "utility": utility,
        }
        for question, papers, texts, facilities in clusters.agg(
            "paper_id", pl.col("sentence").str.to_lowercase(), named=named
        ).rows()
        for name, weights in WEIGHTS.items()
        for rank, (action, hypothesis, utility) in enumerate(
            plan(list(zip(papers, texts, strict=True)), facilities, weights), start=1
        )
    ]
    return pl.DataFrame(rows)
