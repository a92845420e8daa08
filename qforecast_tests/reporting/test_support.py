from datetime import date

import polars as pl

from qforecast_assets.reporting.attention.support import raised_by

SENTENCES = [
    "The Bodmer-Witten conjecture is in conflict with the glitches of pulsars.",
    "These radii are in conflict with the usual equation of state.",
    "The cooling of pulsars is at odds with theory.",
    "Such masses contradict the conjecture of Bodmer and Witten.",
]


def support(source):
    ids = [f"p{number}" for number in range(len(SENTENCES))]
    questions = pl.DataFrame(
        {"question_id": ["q"], "question": "Does the Bodmer-Witten conjecture hold?", "source": source}
    )
    evidence = pl.DataFrame(
        {
            "question_id": "q",
            "position": range(4),
            "paper_id": ids,
            "published": date(2010, 1, 1),
            "sentence": SENTENCES,
        }
    )
    papers = pl.DataFrame({"paper_id": ids, "title": "Compact stars", "authors": ["A Ahn", "B Bo", "C Cruz", "D Das"]})
    return raised_by(questions, evidence, papers).row(0, named=True)


def test_a_sentence_that_never_mentions_the_question_is_related_and_does_not_raise_it():
    row = support("evidence_tension")
    assert (row["groups"], row["papers"]) == (2, 2)
    assert [quote["paper_id"] for quote in row["related_evidence"]] == ["p1", "p2"]


def test_nobody_raises_a_question_that_was_made_from_random_papers():
    for source in ("control", "direct_llm"):
        row = support(source)
        assert row["groups"] is None and len(row["related_evidence"]) == 4
    assert support("open_problem")["groups"] == 4
