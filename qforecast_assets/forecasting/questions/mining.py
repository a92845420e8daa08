"""The evidence for one cell (a cutoff and a subfield), before anything is phrased."""

from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np
import polars as pl
from scipy import sparse

from qforecast_assets.common.canonical import digest_of
from qforecast_assets.common.text.search import Index
from qforecast_assets.common.text.sentences import CONFLICT, OPEN_PROBLEM, split_sentences
from qforecast_assets.common.text.terms import count_terms
from qforecast_assets.forecasting.questions.screening import is_defused, main_clause, names_year_after, stands_alone
from qforecast_assets.literature.corpus.literature import Window
from qforecast_assets.literature.corpus.subfields import any_of
from qforecast_assets.study.field import Field

TENSION, FUTURE_WORK, DIRECT, CONTROL = "evidence_tension", "future_work", "direct_llm", "control"
QUOTAS = {TENSION: 10, FUTURE_WORK: 5, DIRECT: 5}
MIN_PAPERS = 6
CLUSTER_SIZE, CLUSTER_COSINE = 4, 0.12
FUTURE_WORK_POOL, FUTURE_WORK_COSINE = 60, 0.35
CONTROL_POOL, TITLES_SHOWN = 60, 60
# Each kind of control, with the number of random claims that it takes.
CONTROLS = [("random_pair", 2), ("random_pair", 2), ("vague", 1), ("untestable", 1), ("consensus_challenge", 1)]
COLUMNS = ["paper_id", "published", "title", "abstract"]

Sentence = dict[str, Any]


@dataclass(frozen=True)
class Brief:
    """What one question is to be made from. The lead sentence comes first."""

    subfield: str
    source: str
    evidence: list[Sentence]
    subtype: str | None = None


def vectors_of(texts: pl.Series) -> sparse.csr_array:
    return Index(count_terms(texts)).vectors()


def cosines_to(vectors: sparse.csr_array, row: int) -> np.ndarray:
    return np.asarray(vectors @ vectors[[row]].toarray()[0])


class Cell:
    def __init__(self, subfield: str, window: Window, field: Field, seed: int) -> None:
        self.subfield, self.field = subfield, field
        self.papers = window.papers.select(COLUMNS)
        self.seed = [seed, subfield, window.end]
        self.usable = ~names_year_after(window.end.year)

    def briefs(self, with_direct: bool) -> list[Brief]:
        if len(self.papers) < MIN_PAPERS:
            return []
        return self.tensions() + self.future_work() + (self.direct() if with_direct else []) + self.controls()

    def random(self, purpose: str) -> np.random.Generator:
        return np.random.default_rng(int(digest_of([self.seed, purpose])[:16], 16))

    def sample(self, count: int, purpose: str) -> pl.DataFrame:
        return self.papers[self.random(purpose).permutation(len(self.papers))[:count]]

    def marked(self, markers: str) -> pl.DataFrame:
        """Sentences by falling marker count. Ties go to the newest."""
        plain = pl.col("sentence").str.to_lowercase().str.replace_all(any_of(self.field.terms_of_art), "")
        mentioning = self.papers.lazy().filter(pl.col("abstract").str.to_lowercase().str.contains(markers))
        return (
            split_sentences(mentioning.collect())
            .with_columns(markers=plain.str.count_matches(markers))
            .filter(pl.col("markers") > 0, self.usable)
            .filter(~is_defused())
            .with_columns(can_lead=stands_alone(self.field) & main_clause().str.contains(markers))
            .sort("markers", "published", "paper_id", descending=True, maintain_order=True)
        )

    def tensions(self) -> list[Brief]:
        sentences = self.marked(f"{CONFLICT}|{any_of(self.field.conflict_markers)}")
        vectors = vectors_of(sentences["title"] + " " + sentences["sentence"])
        papers, unused, briefs = sentences["paper_id"].to_list(), np.ones(len(sentences), bool), []
        leading = set()
        for lead in np.flatnonzero(sentences["can_lead"].to_numpy()).tolist():
            if not unused[lead] or papers[lead] in leading:
                continue
            cosines, members = cosines_to(vectors, lead) * unused, {papers[lead]: lead}
            for other in np.argsort(-cosines, kind="stable").tolist():
                if cosines[other] < CLUSTER_COSINE or len(members) == CLUSTER_SIZE:
                    break
                members.setdefault(papers[other], other)
            if len(members) >= 2:
                unused[list(members.values())] = False
                leading.add(papers[lead])
                briefs.append(Brief(self.subfield, TENSION, sentences[list(members.values())].to_dicts()))
            if len(briefs) == QUOTAS[TENSION]:
                break
        return briefs

    def future_work(self) -> list[Brief]:
        pool = (
            self.marked(f"{OPEN_PROBLEM}|{any_of(self.field.open_problem_markers)}")
            .filter("can_lead")
            .head(FUTURE_WORK_POOL)
        )
        vectors, chosen = vectors_of(pool["sentence"]), list[int]()
        for row in self.random(FUTURE_WORK).permutation(len(pool)).tolist():
            if len(chosen) < QUOTAS[FUTURE_WORK] and all(cosines_to(vectors, row)[chosen] < FUTURE_WORK_COSINE):
                chosen.append(row)
        return [Brief(self.subfield, FUTURE_WORK, [pool.row(row, named=True)]) for row in chosen]

    def direct(self) -> list[Brief]:
        """One brief, from which a model names the whole quota."""
        titled = self.sample(2 * TITLES_SHOWN, DIRECT).drop("abstract").with_columns(sentence="title")
        return [Brief(self.subfield, DIRECT, titled.filter(self.usable).head(TITLES_SHOWN).to_dicts())]

    def controls(self) -> list[Brief]:
        sentences = split_sentences(self.sample(CONTROL_POOL, CONTROL)).filter(stands_alone(self.field), self.usable)
        claims = iter(sentences.unique("paper_id", keep="last", maintain_order=True).to_dicts())
        drawn = [(subtype, list(islice(claims, count)), count) for subtype, count in CONTROLS]
        return [
            Brief(self.subfield, CONTROL, evidence, subtype)
            for subtype, evidence, count in drawn
            if len(evidence) == count
        ]
