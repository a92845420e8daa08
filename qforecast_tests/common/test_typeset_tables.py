"""Tables in LaTeX and Markdown."""

import shutil
import subprocess

import pytest

from qforecast_assets.common.typeset_tables import as_latex, as_markdown, rounded

COLUMNS = ["a_b", "auc"]
ROWS = [
    {"a_b": "x|y\n<b>*z*</b> [a](b) $1 \\", "auc": 0.77123},
    {"a_b": '[1] \\input{x} 5% & #2 ~^_ "é" γ ≲ ⊙ ą – “q” ± 1°, and so on for long', "auc": -0.5},
    {"a_b": "* --", "auc": None},
]


def test_numbers_are_rounded_as_for_a_paper():
    cells = [0.77123, -1e-17, 0.00004, 123.456, 2017, [0.5, None], float("nan")]
    assert list(map(rounded, cells)) == ["0.771", "0.000", "4e−05", "123.5", "2017", "0.500, ", "nan"]


def test_markdown_keeps_text_as_text():
    lines = as_markdown(COLUMNS, ROWS).splitlines()
    assert len(lines) == 5 and lines[1].endswith(":|")
    assert lines[2].startswith(r"| x\|y \<b\>\*z\*\</b\> [a\](b) \$1 \\ ") and lines[2].endswith(" 0.771 |")
    assert "auc" in as_markdown(COLUMNS, [])


def test_latex_keeps_text_as_text_and_compiles(tmp_path):
    table = as_latex(COLUMNS, ROWS)
    assert r"\input" not in table and "\n{}[1]" in table and "& $-$0.500" in table
    if not shutil.which("pdflatex"):
        pytest.skip("pdflatex is not on the PATH")
    preamble = r"\documentclass{article}\usepackage[T1]{fontenc}\usepackage{lmodern,booktabs,amssymb}"
    (tmp_path / "t.tex").write_text(rf"{preamble}\begin{{document}}{table}\end{{document}}")
    done = subprocess.run(["pdflatex", "-halt-on-error", "t"], cwd=tmp_path, capture_output=True, input=b"")
    assert done.returncode == 0, done.stdout
