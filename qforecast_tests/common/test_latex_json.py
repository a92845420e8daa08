"""LaTeX in a language model's JSON."""

from hypothesis import given
from hypothesis import strategies as st

from qforecast_assets.common.llm.latex_json import parse_reply

LATEX = [
    r"\text{ΛCDM}",
    r"Ly\beta",
    r"M_{\rm TOV}",
    r"\nu_e",
    r"\frac{a}{b}",
    r"\alpha",
    r"\upsilon",
    r"\,\%",
    r"\tau",
    r"\rho",
]


@given(st.lists(st.tuples(st.sampled_from(LATEX), st.booleans()), min_size=1, max_size=6))
def test_latex_survives_single_and_double_backslashes(pieces):
    written = " and ".join(latex.replace("\\", "\\\\") if doubled else latex for latex, doubled in pieces)
    assert parse_reply(f'{{"question": "Is {written} right?"}}') == {
        "question": f"Is {' and '.join(p for p, _ in pieces)} right?"
    }


def test_true_escapes_stay_what_they_are():
    assert parse_reply(r'```json{"a": "One.\nTwo \"x\" \u039b \u0009ext{y}"}```') == {"a": r'One. Two "x" Λ \text{y}'}
