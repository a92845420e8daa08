"""Studies that earlier releases stored."""

import shutil

import pytest

from qforecast_tests.helpers import FIRST, LAST, SECOND, TESTS, column, qf, qf_rows, sql


def test_a_study_of_format_version_1_opens_whole_and_verifies(tmp_path):
    shutil.unpack_archive(TESTS / "format_1.zip", tmp_path)
    assert "Verified 23 seals" in qf(tmp_path, "verify")
    assert all(sql(tmp_path, f"FROM {view}").height for view in ("papers", "features", "predictions", "labels"))
    assert {row["cutoff"] for row in qf_rows(tmp_path, "status")} == {str(FIRST), str(SECOND), str(LAST)}
    assert any(row["value"] for row in qf_rows(tmp_path, "evaluate"))
    qf(tmp_path, "export", tmp_path / "bundle")


@pytest.mark.slow
def test_a_format_1_study_with_one_paper_under_two_spellings(tmp_path):
    shutil.unpack_archive(TESTS / "format_1_spellings.zip", tmp_path)
    sealed = "SELECT paper_id FROM corpus WHERE paper_id LIKE '%0309999%' ORDER BY 1"
    assert column(tmp_path, sealed) == ["https://arxiv.org/pdf/math/0309999v2", "math.gt/0309999", "math/0309999"]
    assert column(tmp_path, sealed.replace("corpus", "papers")) == ["math/0309999"]
    qf(tmp_path, "run", "--cutoff", "2006-12-31")
    assert column(tmp_path, sealed.replace("WHERE", "WHERE cutoff = '2006-12-31' AND")) == ["math/0309999"]
    assert "Verified 2 seals" in qf(tmp_path, "verify")
    qf(tmp_path, "report")


# The rows that version 0.2.0 showed in each view.
ROWS_OF_0_2_0 = {
    "attention": 191, "candidates": 872, "citation_lookups": 178, "corpus": 1881, "evidence": 1461, "features": 149,
    "labels": 190, "ledger": 48, "metrics": 417, "paper_versions": 1090, "plans": 520, "predictions": 1348,
    "questions": 301, "radii": 301, "rejected_rows": 1, "seals": 35, "stem_weights": 1196, "training_sets": 52,
    "unlabelled": 13, "uptake": 10, "validity": 14,
}  # fmt: skip


@pytest.mark.slow
def test_a_format_1_study_with_attention_opens_whole_and_verifies(tmp_path):
    shutil.unpack_archive(TESTS / "format_1_attention.zip", tmp_path)
    assert "Verified 35 seals" in qf(tmp_path, "verify")
    assert {view: sql(tmp_path, f"FROM {view}").height for view in ROWS_OF_0_2_0} == ROWS_OF_0_2_0
    assert len(qf_rows(tmp_path, "questions")) > 20
    # It holds one paper as a preprint and as an article. Its seals keep both, and a new one has the preprint alone.
    twice = "SELECT DISTINCT paper_id FROM corpus WHERE paper_id LIKE '10.5555/%' AND cutoff = '{}' ORDER BY 1"
    qf(tmp_path, "run", "--cutoff", "2009-12-31")
    assert column(tmp_path, twice.format(SECOND)) == ["10.5555/article.1", "10.5555/preprint.1"]
    assert column(tmp_path, twice.format("2009-12-31")) == ["10.5555/preprint.1"]
    qf(tmp_path, "verify")
    qf(tmp_path, "export", tmp_path / "bundle", "--cohort", f"{LAST}/census")
