import polars as pl
import pytest

from qforecast_assets.common.reading.formats import read_delimited
from qforecast_assets.common.reading.layout import Layout

SEMICOLONS = ["Why do stars flicker; and when?", "Is it warm; or cold?"]
BARS = ["Is |b| small?", "Is P(a|b) high?", "Why is |z| low?"]
COMMAS = ["Why, then?", "Is it warm, or cold?"]


@pytest.mark.parametrize(
    ("top", "questions", "ending"),
    [
        ("question", SEMICOLONS, ""),
        ("question", BARS, ""),
        ("question;note", COMMAS, ""),
        ("sep=;\nquestion;score", COMMAS, ";0,5"),
        ("Questions, draft 2, May\n\nquestion;score", COMMAS, ";0,5"),
    ],
)
def test_the_header_decides_the_separator_whatever_the_text_holds(tmp_path, top, questions, ending):
    path = tmp_path / "questions.csv"
    path.write_text("\n".join([top, *(question + ending for question in questions)]))
    rows = pl.concat(read_delimited(path, Layout({"question": []}, ["question"])))
    assert rows["question"].to_list() == questions and "_problem" not in rows.columns
