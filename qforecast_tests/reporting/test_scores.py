"""`report --scores`."""

import shutil

import polars as pl
import pytest
from playwright.sync_api import sync_playwright

from qforecast_assets import report_scores
from qforecast_tests.helpers import qf, real_data, refusal


def test_the_published_figures_come_out(tmp_path):
    page = report_scores(real_data("reference/published_scores.csv"), tmp_path / "s.html").read_text()
    assert "<td>v3</td><td>995</td><td>0.771 [" in page and "<td>v3</td><td>395</td><td>0.769 [" in page
    assert [page.count(f"<td>{verdict}</td>") for verdict in ("holds", "fails", "undecided")] == [4, 1, 1]


def test_any_file_of_scores_needs_no_study(tmp_path):
    file, out = tmp_path / "mine.csv", tmp_path / "s.html"
    file.write_text("cohort,source,addressed,p\n<script>,a,yes,0.9\n<script>,a,no,0.2\nlate,a,yes,0.4\nlate,a,,0.4\n")
    qf(tmp_path, "report", "--scores", file, "--out", out, "--figures", tmp_path / "figures")
    assert "<script>" not in out.read_text() and out.read_text().count("<svg") == 2
    assert pl.read_csv(tmp_path / "figures/auc-by-cutoff.csv")["p"].to_list() == [
        "1.000 / 1.000",
        "undefined / undefined",
    ]
    assert (tmp_path / "figures/auc-by-cutoff-figure.pdf").read_bytes().startswith(b"%PDF")
    assert r"\toprule" in qf(tmp_path, "evaluate", file, "--format", "latex")
    out.write_text("mine")
    assert "would be overwritten" in refusal(tmp_path, "report", "--scores", file, "--out", out)


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("chromium"), reason="chromium is not on the PATH")
def test_a_chart_is_saved_from_the_page(tmp_path):
    scores = pl.DataFrame({"cohort": "2017", "source": "a", "addressed": [True, False], "p": [0.9, 0.2]})
    out = report_scores(scores, tmp_path / "s.html", figures=tmp_path)
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.goto(out.as_uri())
        for ending, start in (("png", b"\x89PNG"), ("csv", (tmp_path / "auc-by-cutoff-figure.csv").read_bytes()[:20])):
            with page.expect_download() as download:
                page.get_by_label(f"Save auc-by-cutoff-figure.{ending}").click()
            assert download.value.path().read_bytes().startswith(start)
