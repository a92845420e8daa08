from datetime import date

import numpy as np
import polars as pl
import pytest

from qforecast_assets import score
from qforecast_assets.literature.corpus.literature import Literature
from qforecast_assets.literature.embeddings import minilm_fast
from qforecast_assets.literature.embeddings.embedder import as_matrix, embed
from qforecast_assets.literature.embeddings.minilm import MiniLM
from qforecast_assets.literature.embeddings.stage import open_space
from qforecast_assets.study.folder import StudyFolder
from qforecast_tests.helpers import (
    FIRST,
    LAST,
    SECOND,
    add_papers,
    new_study,
    papers,
    prediction_digests,
    qf,
    refusal,
    sql,
    tamper,
)

pytestmark = pytest.mark.slow
CHOICES = {"embedder": "minilm-fast", "judge": "local-v1", "models": ["v3"]}


def run_fast(root, corpus, through):
    qf(add_papers(new_study(root, [FIRST, SECOND], **CHOICES), corpus, through), "run")
    return root


@pytest.fixture
def fast(downloaded, template, monkeypatch):
    """The simulated literature is too small for the real limit."""
    monkeypatch.setattr(minilm_fast, "MIN_PAPERS", 100)
    return template("fast", lambda root: run_fast(root, papers(), LAST))


def test_later_papers_get_vectors_close_to_minilms(fast):
    study = StudyFolder(fast)
    window = max((window for _, window in Literature(study).period(SECOND, LAST).items()), key=len)
    quick = open_space(study).paper_vectors(window)
    exact = as_matrix(embed(MiniLM(), window.texts.to_list()))
    own, others = (quick * exact).sum(axis=1), (quick * np.roll(exact, 7, axis=0)).sum(axis=1)
    assert 0.85 < own.mean() < 0.999 and own.mean() > others.mean() + 0.1


@pytest.mark.long
def test_the_map_learns_nothing_after_the_first_cutoff(fast, tmp_path):
    later = pl.col("published") > FIRST
    reworded = papers().with_columns(
        abstract=pl.when(later).then(pl.col("abstract") + " Zebras.").otherwise("abstract")
    )
    other = StudyFolder(add_papers(new_study(tmp_path / "other", [FIRST, SECOND], **CHOICES), reworded, LAST))
    sealed = StudyFolder(fast).ledger.fixed_parts()
    assert open_space(other).name == sealed["embedder"] and sealed["embedder"].startswith("minilm-fast-v1-")
    assert prediction_digests(run_fast(tmp_path / "earlier", papers(SECOND), SECOND)) == prediction_digests(fast)


def test_a_cutoff_from_before_the_fit_is_embedded_by_minilm_itself(fast, tmp_path):
    early, query = (
        date(2003, 12, 31),
        "SELECT question_id, similarity_top10 FROM features WHERE year(cutoff) = 2003 ORDER BY 1",
    )
    qf(fast, "run", "--cutoff", early)
    exact = new_study(tmp_path / "exact", [early], **CHOICES | {"embedder": "minilm"})
    qf(add_papers(exact, papers(), LAST), "run")
    assert len(sql(exact, query)) and sql(fast, query).equals(sql(exact, query))


def test_score_gives_what_was_sealed_and_the_map_is_sealed_too(fast):
    chosen = f"questions JOIN predictions USING (cutoff, question_id) WHERE cutoff = '{SECOND}' AND model = 'v3'"
    sealed = sql(fast, f"SELECT question_id, subfield, source, question, probability FROM {chosen}")
    sealed = sealed.remove(source="control")
    for _ in ("first", "from what was kept"):
        assert score(sealed, fast, as_of=SECOND, model="v3")["probability"].equals(
            sealed["probability"].clip(0.01, 0.99)
        )
    tamper(fast, "token_vectors/*", vector=pl.lit(b"0" * 768))
    assert "Table token_vectors does not match" in refusal(fast, "verify")
    assert "was sealed with" in refusal(fast, "score", "Why do ember stars flicker?", "--model", "v3")


def test_with_too_few_papers_no_map_is_fitted(tmp_path):
    study = StudyFolder(add_papers(new_study(tmp_path / "small", **CHOICES), papers(), LAST))
    assert open_space(study).description == {"embedder": MiniLM.name, "thresholds": "0.56 0.63"}
