"""Plain versions of each stage, written the way the published study's own code works."""

import re
from datetime import date

import numpy as np
import polars as pl
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import roc_auc_score

from qforecast_assets.common.text.sentences import ABBREVIATION, CONFLICT, OPEN_PROBLEM
from qforecast_assets.common.text.terms import STOP_WORDS
from qforecast_assets.study.field import Field, phrase_pattern


def assign_subfields(papers: list[dict], field: Field) -> set[tuple[int, str]]:
    """Python `re`, paper by paper, with the patterns compiled once."""
    patterns = {
        name: [
            (w, re.compile(phrase_pattern(p), re.IGNORECASE | re.ASCII))
            for w, phrases in subfield.phrases.items()
            for p in phrases
        ]
        for name, subfield in field.subfields.items()
    }
    members = set()
    for index, paper in enumerate(papers):
        text = f"{paper['title']}. {paper['abstract']}"
        for name, weighted in patterns.items():
            score = sum(weight * min(3, len(pattern.findall(text))) for weight, pattern in weighted)
            at_home = bool(set(paper["categories"].split()) & set(field.subfields[name].categories))
            if score and score + at_home >= field.threshold:
                members.add((index, name))
    return members


def vectoriser() -> TfidfVectorizer:
    return TfidfVectorizer(stop_words=STOP_WORDS, sublinear_tf=True, max_features=50_000)


def marked_sentences(papers: list[dict], markers: str) -> list[str]:
    """Each sentence with a marker, after its paper's title."""
    shield, marker = re.compile(ABBREVIATION.replace(r"(?-u:\b)", r"\b")), re.compile(markers, re.IGNORECASE)
    return [
        f"{paper['title']} {sentence}"
        for paper in papers
        for sentence in re.split(r"(?<=[.?!]) (?=[A-Z0-9$\\(])", shield.sub("\\1.\x01", paper["abstract"]))
        if 60 <= len(sentence) <= 420 and marker.search(sentence)
    ]


def mine(papers: list[dict]) -> None:
    """The finding and comparing of sentences. It leaves out our screening, which only favours the baseline."""
    for markers in (CONFLICT, OPEN_PROBLEM):
        if sentences := marked_sentences(papers, markers):
            vectors = vectoriser().fit_transform(sentences)
            for lead in range(min(10, len(sentences))):
                np.argsort(-(vectors @ vectors[lead].T).toarray().ravel())


def nearest(papers: list[dict], questions: list[str], count: int) -> list[np.ndarray]:
    """TF-IDF refitted on the cell, and one question at a time: each question's best similarities."""
    if not papers:
        return [np.zeros(0) for _ in questions]
    model = vectoriser()
    matrix = model.fit_transform(f"{paper['title']}. {paper['abstract']}" for paper in papers)
    return [-np.sort(-(matrix @ model.transform([question]).T).toarray().ravel())[:count] for question in questions]


def between(papers: pl.DataFrame, after: date, through: date) -> list[dict]:
    return papers.filter(
        pl.col("published").is_between(after, through, closed="right"), ~pl.col("withdrawn")
    ).to_dicts()


def bootstrap_within(outcomes: np.ndarray, scores: np.ndarray, strata: np.ndarray, resamples: int) -> list[float]:
    random, groups = np.random.default_rng(1), [np.flatnonzero(strata == stratum) for stratum in set(strata)]

    def within(samples: list[np.ndarray]) -> float:
        return np.mean(
            [roc_auc_score(outcomes[rows], scores[rows]) for rows in samples if len(set(outcomes[rows])) == 2]
        )

    values = [within([random.choice(rows, len(rows)) for rows in groups]) for _ in range(resamples)]
    return [within(groups), *np.percentile(values, [2.5, 97.5])]
