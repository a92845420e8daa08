"""Names of folders and fields that have dots in them."""

import pytest

from qforecast_assets.study.folder import StudyFolder
from qforecast_tests.helpers import attempt, qf, refusal


@pytest.mark.parametrize(
    "name", ["stat.ME", "cs.AI", "cs.DB", "my-cs.db", "nlin.PS", "q-bio.NC", "math.RA", "plan.a", "study.src", "v1.2"]
)
def test_a_dot_does_not_make_a_folder_a_file(tmp_path, name):
    qf(".", "init", tmp_path / name, "--field", "auto")
    qf(tmp_path / name, "sql", "FROM papers")


@pytest.mark.parametrize("name", ["papers.csv", "REPORT.PDF", "physics.db", "export.ris"])
def test_the_name_of_a_file_is_still_refused(tmp_path, name):
    assert "would be a folder" in refusal(".", "init", tmp_path / name)


@pytest.mark.parametrize("choice", ["stat.ME", "cs.CL,cs.LG", "quant-ph", "cond-mat.str-el", "astro-ph.HE", "econ"])
def test_a_bare_category_is_one_of_arxiv(tmp_path, choice):
    qf(".", "init", tmp_path / "bare", "--field", choice)
    qf(".", "init", tmp_path / "spelt", "--field", f"arxiv:{choice}")
    assert StudyFolder(tmp_path / "bare").field == StudyFolder(tmp_path / "spelt").field


@pytest.mark.parametrize("choice", ["physics.toml", "biology", "HEP-TH"])
def test_any_other_unknown_field_is_refused(tmp_path, choice):
    assert "arxiv:CATEGORY" in refusal(".", "init", tmp_path / "study", "--field", choice)


def test_a_folder_named_for_a_category_does_not_pass_for_its_field(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert "--field stat.ME" in attempt(".", "init", "stat.ME").stderr
    assert "--field" not in attempt(".", "init", "cs.AI", "--field", "cs.AI").stderr
    qf(".", "init", "again", "--field", "cs.AI")
