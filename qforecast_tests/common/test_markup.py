import polars as pl
import pytest

from qforecast_assets.common.reading.layout import Layout
from qforecast_assets.common.reading.reader import read_frame
from qforecast_assets.common.text.cleaning import tidy_text
from qforecast_assets.common.text.markup import without_markup

SQUARE = "<mml:msup><mml:mi>x</mml:mi> <mml:mn>2</mml:mn></mml:msup>"


@pytest.mark.parametrize(
    ("marked", "plain"),
    [
        ("H<SUB>2</SUB>O at T &gt; 10<SUP>5</SUP> K", "H2O at T > 10^{5} K"),
        (
            "M<sub>V</sub>, 3<sub>1</sub>, x<sub>1</sub>2, <i>H</i><inf>0</inf>, H_{2}",
            "M_{V}, 3_{1}, x_{1}2, H0, H_{2}",
        ),
        ("<jats:title>Abstract</jats:title><jats:p>One.</jats:p><jats:p>Two<br>three</jats:p>", "One. Two three"),
        ("<jats:title>Aims</jats:title>None.", "Aims None."),
        ("CO&amp;lt;sub&amp;gt;2&amp;lt;/sub&amp;gt; &amp;amp; &#945;", "CO2 & α"),
        ("<p>The mean <p> is z<2 and <B> is M>3 in R&D</p>", "The mean <p> is z<2 and <B> is M>3 in R&D"),
        (f"<math><semantics>{SQUARE}<annotation>x^2</annotation></semantics></math>", "x^{2}"),
        (f"<alternatives><tex-math><![CDATA[$x^2$]]></tex-math><mml:math>{SQUARE}</mml:math></alternatives>", "x^{2}"),
        ("<math><mfrac><mn>1</mn><msqrt><mn>2</mn></msqrt></mfrac><mo>&lt;</mo></math>", r"\frac{1}{\sqrt{2}}<"),
        ("<math><mmultiscripts><mi>C</mi><mprescripts/><none/><mn>13</mn></mmultiscripts></math>", "^{13}C"),
        (" two\n lines ", "two lines"),
        (None, None),
    ],
)
def test_markup_becomes_text(marked, plain):
    texts = pl.Series("title", [marked, "plain"])
    assert without_markup(texts).to_list() == [plain, "plain"]
    assert texts[0] == marked


@pytest.mark.parametrize("text", ["z<2 and M>3", "<z>, <p> and <B>", "R&D", "Ca II H&K; H&K", "a&notb;", "a<b and c>d"])
def test_physics_is_not_markup(text):
    assert without_markup(pl.Series([text, f"<i>So</i> {text}"])).to_list() == [text, f"So {text}"]


@pytest.mark.parametrize(
    "text",
    ["the\nu-band", "see\neq. 3", "at 5\tau", "far\x0crom", "in\rm dwarfs", "a\vector", "$g$\nu-band $r$", "$5\tau $6"],
)
def test_white_space_in_prose_is_a_space(text):
    assert tidy_text(text) == " ".join(text.split())


def test_eaten_commands_come_back():
    eaten = "$\nu \neq 5\tau \to \rho$, \textit{a}, M_{\rm x}, {\rm y}, \nu_e, \frac{1}{2}, \vec{v}, Ly\beta"
    whole = r"$\nu \neq 5\tau \to \rho$, \textit{a}, M_{\rm x}, {\rm y}, \nu_e, \frac{1}{2}, \vec{v}, Ly\beta"
    assert tidy_text(eaten) == whole


@pytest.mark.parametrize(("restores", "expected"), [(True, r"$g-\nu$"), (False, "$g- u$")])
def test_a_layout_says_whether_commands_come_back(restores, expected):
    layout = Layout({"text": []}, ["text"], restores_latex=restores)
    assert read_frame(pl.DataFrame({"text": ["$g-\nu$"]}), layout)["text"].item() == expected
