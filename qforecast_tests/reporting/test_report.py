import shutil

import pytest
from playwright.sync_api import sync_playwright

from qforecast_assets.reporting.report.latex import readable
from qforecast_tests.helpers import LAST, LOCAL, qf

HOSTILE = "Do ember stars </summary><script>document.title='pwned'</script> need $\\Lambda_{<b>}$?"


@pytest.mark.parametrize(
    ("latex", "html"),
    [
        (r"$\Lambda$CDM with $H_0$ at 5% of M_{\rm TOV}", "ΛCDM with H<sub>0</sub> at 5% of M<sub>TOV</sub>"),
        (r"$10^{-2} M_\odot$ & z<2", "10<sup>-2</sup> M<sub>⊙</sub> &amp; z&lt;2"),
        (r"costs $5, \unheardof", r"costs $5, \unheardof"),
        (r"$\unheardof{1}{2} \cite{x}$", r"\unheardof{1}{2} \cite{x}"),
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
    ],
)
def test_latex_is_readable(latex, html):
    assert readable(latex) == html


def test_the_report_in_a_browser(finished, tmp_path):
    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is not on the PATH")
    (finished / "mine.csv").write_text(f"question,cutoff,p\n{HOSTILE},{LAST},0.5\n")
    qf(finished, "import", finished / "mine.csv")
    qf(finished, "report", "--out", tmp_path / "report.html")
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium).new_page(viewport={"width": 390, "height": 800})
        trouble = []
        page.on("pageerror", trouble.append)
        page.on("request", lambda request: request.url.startswith("file:") or trouble.append(request.url))
        page.goto((tmp_path / "report.html").as_uri())
        text = page.inner_text("main")
        assert all(words in text for words in ("Simulated", LOCAL, "Not run", "Human judgment"))
        assert page.locator("svg.marks").count() >= 5
        assert page.evaluate("document.documentElement.scrollWidth") == 390

        def probabilities():
            return [float(cell) for cell in page.locator("#questions tbody td:first-child").all_inner_texts()]

        page.select_option("#cohort", "")
        highest = probabilities()
        page.click("th[data-key=probability] button")
        assert highest == sorted(highest, reverse=True) and probabilities() == sorted(probabilities())
        assert probabilities()[-1] < highest[-1]

        page.fill("#search", "PWNED ember")
        (summary,) = page.locator("summary").all()
        assert "<script>document.title='pwned'</script> need Λ<b>?" in summary.inner_text()
        assert page.title() != "pwned" and not trouble

        page.fill("#search", "evidence tension")
        # Every match is shown, since the least likely may all be unaddressed.
        page.click("#more")
        page.locator("tr[data-outcome=yes] summary").first.click()
        opened = page.inner_text("details[open]")
        assert all(heading in opened for heading in ("Why", "Evidence", "Topic trend", "Taken up by"))
