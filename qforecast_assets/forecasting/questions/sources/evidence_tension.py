"""Sentences that report a conflict, each with its nearest from other papers."""

import numpy as np

from qforecast_assets.forecasting.questions.mining import TENSION, Cell, cosines_to, in_each_cell, vectors_of
from qforecast_assets.forecasting.questions.plain_cell import PlainCell
from qforecast_assets.forecasting.questions.source import Brief, QuestionSource
from qforecast_assets.study.cohort import GENERATED

QUOTA = 10
CLUSTER_SIZE, CLUSTER_COSINE = 4, 0.12


def draw(cell: Cell) -> list[Brief]:
    sentences = cell.conflicts()
    vectors = vectors_of(sentences["title"] + " " + sentences["sentence"])
    papers, unused, briefs = sentences["paper_id"].to_list(), np.ones(len(sentences), bool), []
    leading = set()
    for lead in np.flatnonzero(sentences["can_lead"].to_numpy()).tolist():
        if not unused[lead] or papers[lead] in leading:
            continue
        cosines, members = np.where(unused, cosines_to(vectors, lead), 0), {papers[lead]: lead}
        for other in np.argsort(-cosines, kind="stable").tolist():
            if cosines[other] < CLUSTER_COSINE or len(members) == CLUSTER_SIZE:
                break
            members.setdefault(papers[other], other)
        if len(members) >= 2:
            unused[list(members.values())] = False
            leading.add(papers[lead])
            briefs.append(Brief(cell.subfield, TENSION, sentences[list(members.values())].to_dicts()))
        if len(briefs) == QUOTA:
            break
    return briefs


QUESTION_SOURCE = QuestionSource(in_each_cell(draw), GENERATED, position=1, draw_plain=in_each_cell(draw, PlainCell))
