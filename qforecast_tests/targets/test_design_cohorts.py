"""A model is `dev` where it was designed, however that field is spelt."""

from datetime import date

import polars as pl
import pytest

from qforecast_assets.study.folder import StudyFolder
from qforecast_assets.targets.target import TARGETS
from qforecast_tests.helpers import add_papers, new_study, papers, qf, sql

DESIGNED = {"attention": ("growth", date(1998, 12, 31), 2), "uptake": ("v4", date(2012, 12, 31), 5)}


@pytest.mark.parametrize(
    ("target", "field", "expected"),
    [
        ("attention", "hep-th", True),
        ("attention", "arxiv:hep-th", True),
        ("attention", "arxiv:gr-qc,hep-th", True),
        ("attention", "arxiv:hep-ph", False),
        ("attention", "arxiv:cs.NI", False),
        ("uptake", "astro-ph", True),
        ("uptake", "arxiv:astro-ph", True),
        ("uptake", "arXiv:astro-ph.CO", True),
        ("uptake", "arxiv:hep-th", False),
    ],
)
def test_a_field_is_known_by_its_categories(tmp_path, target, field, expected):
    model, cutoff, years = DESIGNED[target]
    study = StudyFolder(new_study(tmp_path, [cutoff], field, horizon_years=years))
    assert TARGETS[target].was_designed_on(study, cutoff, model) == expected
    assert not TARGETS[target].was_designed_on(study, cutoff, "persistence")
    assert not TARGETS[target].was_designed_on(study, date(2005, 12, 31), model)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("field", "category", "standing"),
    [("arxiv:hep-th", "hep-th", "dev"), ("auto", "hep-th gr-qc", "dev"), ("auto", "math.AG", "fresh")],
)
def test_the_seal_says_so(tmp_path, field, category, standing):
    """The simulated papers, moved ten years back and given a category."""
    moved = papers().with_columns(pl.col("published").dt.offset_by("-10y"), categories=pl.lit(category))
    root = new_study(tmp_path, [date(1998, 12, 31)], field, horizon_years=2, attention=True, question_sets=[])
    qf(
        add_papers(root, moved["id", "title", "abstract", "published", "categories"], date(2001, 12, 31)),
        "run",
        "--until",
        "seal",
    )
    standings = dict(sql(root, "SELECT model, standing FROM seals").rows())
    assert standings == {"date_blind": "fresh", "persistence": "fresh", "growth": standing}
