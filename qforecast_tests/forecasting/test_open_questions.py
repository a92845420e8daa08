"""The rules of `template-v2`: which sentences state a question, and how it is worded."""

from datetime import date

import polars as pl
import pytest

from qforecast_assets.forecasting.questions.open_questions.extraction import stated_questions
from qforecast_assets.study.field import Field

BARE = Field(name="bare", categories=["bare"], subfields={"all": {"topic": "all", "phrases": {4: ["anything"]}}})
TITLE = "Glacier surges and basal meltwater in polar ice"
ORIGIN = "The origin of glacier surges remains unclear."


def papers_of(*abstracts, title=TITLE):
    """One a year, from 2001."""
    names = [f"p{number}" for number in range(len(abstracts))]
    days = [date(2001 + number, 6, 1) for number in range(len(abstracts))]
    return pl.DataFrame(
        {"version_id": names, "paper_id": names, "published": days, "abstract": abstracts}
    ).with_columns(title=pl.lit(title))


def questions_in(abstract, title=TITLE, field=BARE):
    return stated_questions(papers_of(abstract, title=title), field)["question"].drop_nulls().to_list()


@pytest.mark.parametrize(
    ("sentence", "question"),
    [
        (ORIGIN, "What is the origin of glacier surges?"),
        ("However, the causes of glacier surges are still debated.", "What are the causes of glacier surges?"),
        (
            "Although ice is well mapped, the onset of glacier surges is poorly understood.",
            "What governs the onset of glacier surges?",
        ),
        ("Little is known about the role of meltwater in polar ice.", "What is the role of meltwater in polar ice?"),
        (
            "It is unclear whether basal meltwater can trigger glacier surges.",
            "Can basal meltwater trigger glacier surges?",
        ),
        ("How polar glaciers store meltwater is an open question.", "How do polar glaciers store meltwater?"),
        (
            "Predicting glacier surges in polar ice remains a challenge, because records are short.",
            "How can we predict glacier surges in polar ice?",
        ),
        (
            "The detection of basal meltwater in polar ice is a long-standing challenge.",
            "How can we detect basal meltwater in polar ice?",
        ),
        ("We conjecture that polar glacier surges are periodic.", "Are polar glacier surges periodic?"),
        ("We argue that polar glacier surges are periodic.", "Are polar glacier surges periodic?"),
        ("Why do polar glaciers surge?", "Why do polar glaciers surge?"),
        ("We investigate how basal meltwater affects polar ice.", "How does basal meltwater affect polar ice?"),
        (
            "We drill to determine whether polar glaciers can store meltwater.",
            "Can polar glaciers store meltwater?",
        ),
        ("There is no consensus on the cause of glacier surges.", "What is the cause of glacier surges?"),
        ("We investigate the origin of glacier surges using radar.", "What is the origin of glacier surges?"),
        ("Understanding why polar glaciers store meltwater is crucial.", "Why do polar glaciers store meltwater?"),
        ("The glacier surge mechanism is poorly understood.", "What is the glacier surge mechanism?"),
        ("Basal meltwater transport is poorly understood.", "What governs basal meltwater transport?"),
        (
            "In polar ice, the role of meltwater is unclear.",
            "What is the role of meltwater in polar ice?",
        ),
        (
            "Polar glacier surge forecasting is a challenging task.",
            "How can we improve polar glacier surge forecasting?",
        ),
        (
            "Basal meltwater has been proposed as a trigger of glacier surges.",
            "Could basal meltwater be a trigger of glacier surges?",
        ),
        (
            "Existing ice models struggle to reproduce glacier surges.",
            "Why do ice models struggle to reproduce glacier surges?",
        ),
        ("Surges of polar glaciers have not yet been observed.", "Can surges of polar glaciers be observed?"),
        (
            "The possibility of predicting polar glacier surges is discussed.",
            "Is it possible to predict polar glacier surges?",
        ),
        ("Is there basal meltwater in polar ice?", "Is there basal meltwater in polar ice?"),
        ("Friction may resolve the slow sliding paradox.", "How can the slow sliding paradox be resolved?"),
        (
            "The speed of glacier surges is at odds with lubrication theory.",
            'How can this be explained: "The speed of glacier surges is at odds with lubrication theory"?',
        ),
    ],
)
def test_a_sentence_becomes_a_question(sentence, question):
    assert questions_in(sentence) == [question]


@pytest.mark.parametrize(
    "sentence",
    [
        "The lubrication mechanism cannot account for such sudden surges.",
        "The origin of this effect remains unclear.",
        "The nature of the outflow is unknown.",
        "Their origin is unknown.",
        "Some open questions are discussed.",
        "The surface of polar ice is not known to hold meltwater.",
        "There is no discrepancy between observed glacier surges and basal meltwater theory for polar ice.",
        "We prove the conjecture that polar glacier surges are periodic.",
        "We drilled a hole. We argue that polar glacier surges are periodic.",
        "We solve the basal sliding problem.",
        "The nature of the glacier's bed is unknown.",
        "Many models have been proposed to explain polar glacier surges.",
        "It is difficult to apply this method to polar glacier surges.",
        "We drilled a hole. It is difficult to keep drill bits sharp and cold.",
        "We drilled. " * 5 + "We test whether basal meltwater can trigger glacier surges.",
    ],
)
def test_what_cannot_stand_alone_or_is_not_open_gives_no_question(sentence):
    assert questions_in(sentence) == []


@pytest.mark.parametrize(
    "abstract",
    [
        "Glacier surges are sudden advances of ice. Their origin is unknown.",
        "Glacier surges are sudden, but the origin of these events is unknown.",
        "Glacier surges are sudden advances of unknown origin.",
        "We map glacier surges (GSs). The origin of GSs is unknown.",
    ],
)
def test_pronouns_and_abbreviations_are_given_their_names(abstract):
    assert questions_in(abstract) == ["What is the origin of glacier surges?"]


@pytest.mark.parametrize(
    ("title", "questions"),
    [
        ("Can Basal Meltwater Trigger Surges in Greenland?", ["Can basal meltwater trigger surges in Greenland?"]),
        ("Thin ice: why do polar glaciers surge? A radar study", ["Why do polar glaciers surge?"]),
        ("How to predict polar glacier surges?", ["How can we predict polar glacier surges?"]),
        ("Basal meltwater in polar glaciers?", []),
        ("What is a polar glacier surge?", []),
        ("Do frozen giants dream of summer holidays?", []),
        ("Polar glaciers: do they surge?", []),
        ("?", []),
    ],
)
def test_a_title_may_ask_the_question(title, questions):
    assert questions_in("We map basal meltwater and surges of polar glaciers in Greenland.", title) == questions


def test_an_abstract_that_asks_its_titles_question_again_adds_no_question():
    abstract = "It is unclear whether basal meltwater can cause sudden glacier surges."
    papers = papers_of(abstract, title="Does basal meltwater trigger polar glacier surges?")
    assert stated_questions(papers, BARE)["position"].to_list() == [-1, 0]
    assert stated_questions(papers, BARE)["gist"].n_unique() == 1


def test_the_title_names_the_object():
    abstract = "We took six spectra. The composition of the planet remains unknown."
    assert questions_in(abstract, "Six spectra of XY 123b") == ["What is the composition of XY 123b?"]
    assert questions_in(abstract, "Six spectra of XY 123b and XY 456c") == []


def test_a_pronoun_is_not_the_titles_object_when_its_own_sentence_has_a_subject():
    abstract = "We watched XY 123b. A haze layer remains a possibility, although its origin is unknown."
    assert questions_in(abstract, "Six spectra of XY 123b") == []


def test_a_field_adds_markers_and_excuses_its_terms_of_art():
    abstract = "Basal meltwater in polar ice defies description."
    field = BARE.model_copy(update={"open_problem_markers": ["defies"]})
    assert questions_in(abstract) == []
    assert questions_in(abstract, field=field) == [f'How can this be settled: "{abstract[:-1]}"?']
    assert questions_in(abstract, field=field.model_copy(update={"terms_of_art": ["defies description"]})) == []


def test_a_row_keeps_its_sentence_and_place_whatever_other_papers_say():
    papers = papers_of(
        f"Ice flows. It melts. {ORIGIN} Some open questions are discussed.", "Why do polar glaciers surge?"
    )
    stated = stated_questions(papers, BARE)
    assert stated.select("position", "sentence", "source").row(0) == (2, ORIGIN, "open_problem")
    assert stated["question"][1] is None
    assert stated.head(2).equals(stated_questions(papers.head(1), BARE))
