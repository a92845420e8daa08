"""TeX as readable text."""

import re
import shutil
import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

from qforecast_assets.cli.printing import print_rows
from qforecast_assets.reporting.latex import plain, readable


@pytest.mark.parametrize(
    ("latex", "html"),
    [
        (r"$\Lambda$CDM with $H_0$ at 5% of M_{\rm TOV}", "ΛCDM with H<sub>0</sub> at 5% of M<sub>TOV</sub>"),
        (r"$10^{-2} M_\odot$ & z<2", "10<sup>-2</sup> M<sub>⊙</sub> &amp; z&lt;2"),
        (r"costs $5, \unheardof", "costs $5, unheardof"),
        (r"$\unheardof{1}{2} \cite{x}$", "unheardof(1, 2) [x]"),
        (r"$\alt 3.0M_{\odot}$", "≲ 3.0M<sub>⊙</sub>"),
        (r"0\farcs9, 5\degr, $30^\circ$, $z\gsim2$, $z\lsim3$", "0.″9, 5°, 30°, z≳2, z≲3"),
        (
            r"$\frac{a+b}{2\pi}$, $\frac12 x$, ${1\over n-1}$, ${3\over2}^2$",
            "(a+b)/(2π), (1/2) x, 1/(n-1), (3/2)<sup>2</sup>",
        ),
        (r"$\sqrt{s+1}$,$\sqrt[3]{x}$", "√(s+1), <sup>3</sup>√(x)"),
        (r"$e^{-x^{2}}$ $10^-12$ $T_\mathrm{eff}$", "e<sup>-x<sup>2</sup></sup> 10<sup>-12</sup> T<sub>eff</sub>"),
        (r"$a\not=b\not<c$, $\overline{x}$", "a≠b≮c, x\u0305"),
        (r"$\mbox{5 km}$ \texttt{code} \ion{Fe}{2}", "5 km code Fe II"),
        (r"$5% & 6\%$ at ~3 or \~4 or $z~2$", "5% &amp; 6% at ~3 or ~4 or z~2"),
        (r"$5 or $10, \$2, $\sim$3", "$5 or $10, $2, ∼3"),
        (r"{\it Swift} {\gamma}-ray Schr\"{o}dinger $\{1\}$ {a, b}", "Swift γ-ray Schrödinger {1} {a, b}"),
        (r"$\hat{<i>}^{<b>}$ \<", "&lt;î&gt;<sup>&lt;b&gt;</sup> \\&lt;"),
        (r"{it Swift} \{it Fermi\} $f_{rm NL}$ {it is so}", "Swift Fermi f<sub>NL</sub> it is so"),
        (r"{γ}-ray \{\gamma\}-ray 2\{mu}m low-\b{eta} \\nu", "γ-ray γ-ray 2μm low-β ν"),
        ("``tired light'', `cold' and 0.6'' wide", "“tired light”, ‘cold’ and 0.6″ wide"),
        ("Yang--Mills---$R$--$L$, N --> 1", "Yang–Mills—R–L, N → 1"),
        ("8~keV, de~Sitter, NGC~253, z~2, SFR~10", "8\xa0keV, de\xa0Sitter, NGC\xa0253, z~2, SFR~10"),
        ("10^-3 cm^2, H_0, AdS_5", "10<sup>-3</sup> cm<sup>2</sup>, H<sub>0</sub>, AdS<sub>5</sub>"),
        ("f1_score my_file a_b_c a_bc.py a_b@x.org http://x.org/~a/b_1--2",) * 2,
        (r"by \chandra at 5\Mpc~\citep[e.g.][]{a}", "by chandra at 5 Mpc\xa0[a]"),
        (r"Cut {\it short at $\Lambda...", "Cut short at Λ..."),
        ("US$ 5",) * 2,
    ],
)
def test_latex_is_readable(latex, html):
    assert readable(latex) == html


@given(st.lists(st.sampled_from([*"\\${}^_~`'\"-<>&\0 a1", r"\cite", r"\hat", r"\mine", "<script>"])).map("".join))
def test_no_markup_comes_out_but_our_scripts(text):
    assert not re.search("[<>]", re.sub("</?su[bp]>", "", readable(text)))


def test_plain_text_keeps_what_is_raised_apart_from_what_is_lowered():
    tex = r"$H_0$, $10^{-3}$ $M_\odot$, $T_{\rm eff}$, $e^{-x^2}$, $x^{a+b}y$ <b>"
    assert plain(tex) == "H₀, 10⁻³ M⊙, T_eff, e^-x², x^(a+b)y <b>"


@pytest.mark.parametrize(("style", "cleaned"), [("text", True), ("markdown", True), ("csv", False), ("json", False)])
def test_tables_for_people_lose_their_tex_and_those_for_programs_keep_it(capsys, style, cleaned):
    print_rows(["question_id", "question"], [{"question_id": "a--b", "question": "Is {it Swift} at $H_0$?"}], style)
    printed = capsys.readouterr().out
    assert "a--b" in printed and ("Is Swift at H₀?" if cleaned else "Is {it Swift} at $H_0$?") in printed


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not on the PATH")
def test_a_cleaned_formula_compiles(capsys, tmp_path):
    title = r"$10^{-4} H_0$ $\mathcal{O}$ $\overline{x}$ $\bar\nu$ $\vec{B}$ $5^\prime$ 0.6'' wide"
    print_rows(["title"], [{"title": title}], "latex")
    preamble = r"\documentclass{article}\usepackage[T1]{fontenc}\usepackage{lmodern,booktabs,amssymb}"
    (tmp_path / "t.tex").write_text(rf"{preamble}\begin{{document}}{capsys.readouterr().out}\end{{document}}")
    done = subprocess.run(["pdflatex", "-halt-on-error", "t"], cwd=tmp_path, capture_output=True, input=b"")
    assert done.returncode == 0, done.stdout
