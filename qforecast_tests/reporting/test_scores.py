"""`report --scores`."""

import polars as pl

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
