import polars as pl
import pytest

from qforecast_assets.common.text.subject import is_asked, subjects

CLAIM = "The mass of PSR J0348 is at odds with soft matter, and so is its radius"


@pytest.mark.parametrize(
    "framed",
    [
        f'How can this be explained: "{CLAIM}"?',
        f"How can this open problem be resolved? {CLAIM}.",
        f"What explains the tension reported here, and does it reflect a real effect or an artifact? “{CLAIM}.”",
        f"{CLAIM}. Why?",
        f"Consider the following claim. {CLAIM}. Is it true?",
    ],
)
def test_a_frame_is_no_part_of_the_subject(framed):
    question = pl.Series([framed])
    assert subjects(question).item() == CLAIM
    assert not is_asked(question, subjects(question)).item()


@pytest.mark.parametrize(
    "question",
    ["What explains dark matter?", "When a star falls in, is there a jet?", "Is the mass high, or is the model wrong?"],
)
def test_a_plain_question_is_its_own_subject(question):
    about = subjects(pl.Series([question]))
    assert about.item() == question.removesuffix("?")
    assert is_asked(pl.Series([question]), about).item()
