"""Studies that earlier releases stored."""

import shutil

from qforecast_tests.helpers import FIRST, LAST, SECOND, TESTS, column, qf, qf_rows, sql


def test_a_study_of_format_version_1_opens_whole_and_verifies(tmp_path):
    shutil.unpack_archive(TESTS / "format_1.zip", tmp_path)
    assert "Verified 23 seals" in qf(tmp_path, "verify")
    assert all(sql(tmp_path, f"FROM {view}").height for view in ("papers", "features", "predictions", "labels"))
    assert {row["cutoff"] for row in qf_rows(tmp_path, "status")} == {str(FIRST), str(SECOND), str(LAST)}
    assert any(row["value"] for row in qf_rows(tmp_path, "evaluate"))
    qf(tmp_path, "export", tmp_path / "bundle")


def test_a_format_1_study_with_one_paper_under_two_spellings(tmp_path):
    shutil.unpack_archive(TESTS / "format_1_spellings.zip", tmp_path)
    sealed = "SELECT paper_id FROM corpus WHERE paper_id LIKE '%0309999%' ORDER BY 1"
    assert column(tmp_path, sealed) == ["https://arxiv.org/pdf/math/0309999v2", "math.gt/0309999", "math/0309999"]
    assert column(tmp_path, sealed.replace("corpus", "papers")) == ["math/0309999"]
    qf(tmp_path, "run", "--cutoff", "2006-12-31")
    assert column(tmp_path, sealed.replace("WHERE", "WHERE cutoff = '2006-12-31' AND")) == ["math/0309999"]
    assert "Verified 2 seals" in qf(tmp_path, "verify")
    qf(tmp_path, "report")
