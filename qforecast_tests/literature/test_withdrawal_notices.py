import polars as pl
import pytest

from qforecast_assets.literature.papers.withdrawals import is_withdrawn

SCHEMA = dict.fromkeys(["title", "abstract", "comments", "withdrawn"], pl.String)
NOTICES = {
    "title": ["Withdrawn: Ember stars", "RETRACTED ARTICLE: Ember stars", "[Withdrawn] Embers", "Embers (retracted)"],
    "abstract": [
        "We withdraw this paper because the fit is wrong.",
        "I have decided to retract the manuscript.",
        "The authors have withdrawn this article.",
        "Ember stars flicker. " * 40 + "This note is hereby\nwithdrawn.",
        "This version of the paper has been withdrawn.",
        "The preprint was withdrawn owing to a sign error.",
        "WITHDRAWN: Ember stars flicker.",
        "This submission was removed by the arXiv administrators at a reader's report.",
        "The author has withdrawn the manuscript for further checks.",
    ],
    "comments": ["withdrawn", "9 pages, withdrawn for lack of data", "Withdrawn by the first author"],
    "withdrawn": ["YES", "True", "1"],
}
MENTIONS = {
    "title": ["Retracted papers and their citations", "Withdrawal: a cohort study", "Retraction of a liquid sheet"],
    "abstract": [
        "In this paper a plate is withdrawn from a liquid bath.",
        "The work is withdrawn from the engine.",
        "We retract our claim of a second planet.",
        "We withdraw this paper's second claim.",
        "Roe reported a flare. The paper was retracted.",
        "The drug was withdrawn because of side effects.",
    ],
    "comments": [
        "This version replaces one that was withdrawn",
        "An earlier version of this paper was withdrawn by the authors",
        "Supersedes arXiv:1001.0001, which has been withdrawn",
        "This paper has not been withdrawn",
    ],
    "withdrawn": ["No", "false", None],
}


def cells(table):
    return [{column: text} for column, texts in table.items() for text in texts]


@pytest.mark.parametrize("row", cells(NOTICES))
def test_a_notice_withdraws_the_paper(row):
    assert pl.DataFrame([row], SCHEMA).select(is_withdrawn()).item() is True


@pytest.mark.parametrize("row", cells(MENTIONS))
def test_a_mention_does_not(row):
    assert pl.DataFrame([row], SCHEMA).select(is_withdrawn()).item() is False
