"""The cross-encoder, and v5 and local-v2, which rest on it. The study is simulated; the models are the real ones."""

import os
from datetime import date

import polars as pl
import pytest

from qforecast_assets import Study, create_study, score
from qforecast_assets.common.text.terms import count_terms
from qforecast_assets.forecasting.features.feature import Asked
from qforecast_assets.forecasting.features.featurise import featurise
from qforecast_assets.literature.corpus.literature import Literature
from qforecast_assets.literature.corpus.window import Window
from qforecast_assets.literature.embeddings import minilm
from qforecast_assets.literature.embeddings.space import Space
from qforecast_assets.literature.relevance import cross_encoder
from qforecast_assets.literature.relevance.local_judge import LocalJudge
from qforecast_assets.study.folder import StudyFolder
from qforecast_assets.study.storage.tables import EVIDENCE
from qforecast_assets.targets.uptake.features import FEATURES
from qforecast_assets.targets.uptake.long_forms import in_full
from qforecast_tests.helpers import (
    FIRST,
    LAST,
    SECOND,
    add_papers,
    column,
    edit_settings,
    new_study,
    papers,
    prediction_digests,
    qf,
    refusal,
    spawn,
    sql,
    tamper,
)
from qforecast_tests.reporting.pages import packed_data

V2 = "retrieval/local-v2/3y"
QUESTION = "What powers the radio emission of pulsars?"
# With the scores that sentence-transformers 6.3 gives them, in full precision.
TEXTS = {
    "Coherent curvature radiation from pair plasma powers the radio emission of pulsars.": 7.94,
    "We time twelve pulsars and measure their proper motions.": -6.84,
    "Sourdough rises faster in a warm kitchen. [SEP] It needs no yeast.": -11.44,
}


def run_by_meaning(root, through=LAST):
    study = new_study(root, [FIRST, SECOND], judge="local-v2", models=["v4", "v5"])
    qf(add_papers(study, papers(through), through), "run")
    return root


@pytest.fixture
def by_meaning(downloaded, template):
    return template("by_meaning", run_by_meaning)


def test_the_cross_encoder_agrees_with_its_original_and_ignores_its_batch(downloaded):
    pairs = [(QUESTION, text) for text in TEXTS]
    together = cross_encoder.RELEVANCE.scores(pairs + pairs).tolist()
    assert together == pytest.approx([*TEXTS.values()] * 2, abs=0.4)
    assert together[:3] == [cross_encoder.RELEVANCE.read([pair])[0] for pair in pairs]
    assert cross_encoder.RELEVANCE.read([("why " * 900, "because " * 900)])[0] < 5


def test_a_new_study_reads_by_meaning_unless_it_has_chosen_to_download_nothing(tmp_path):
    default, offline = (create_study(tmp_path / name, embedder=name).settings for name in ("minilm", "lsa"))
    assert (default["judge"], default["models"][-1], default["train_on"]) == ("local-v3", "v6", "gpt-4o")
    assert (offline["judge"], offline["models"][-1]) == ("local-v1", "v6_offline")


def test_v5_is_the_headline_and_is_measured_against_its_judges_own_past(by_meaning):
    assert column(by_meaning, "SELECT DISTINCT versus FROM metrics WHERE versus NOT NULL") == ["persistence_v2"]
    assert column(by_meaning, "SELECT DISTINCT instrument FROM labels") == [V2]
    parts = {seal.model: seal.fixed_parts for seal in StudyFolder(by_meaning).ledger.seals()}
    assert parts["v5"]["cross_encoder"] == cross_encoder.NAME and "cross_encoder" not in parts["v4"]
    assert [parts[name]["local_judge"][:8] for name in ("persistence", "persistence_v2")] == ["local-v1", "local-v2"]
    assert "the closest is “" in str(packed_data(Study(by_meaning).report()))
    assert "baseline" in refusal(by_meaning, "withdraw", "forecast", "persistence_v2")


def test_score_gives_what_v5_sealed_whatever_the_batch_or_the_frame(by_meaning):
    joined = "questions JOIN predictions USING (cutoff, question_id)"
    chosen = f"cutoff = '{SECOND}' AND model = 'v5' AND source <> 'control'"
    sealed = sql(
        by_meaning, f"SELECT question_id, subfield, source, question, probability FROM {joined} WHERE {chosen}"
    )
    for rows in (sealed, sealed[3]):
        assert score(rows, by_meaning, as_of=SECOND)["probability"].equals(rows["probability"])
    claim = "The flicker of ember stars has a period that is far longer than their spin"
    own = papers(SECOND).filter(pl.col("title").str.contains("ember stars"))[-1]
    add_papers(
        by_meaning, own.with_columns(id=pl.lit("own"), title=pl.lit("Slow ember stars"), abstract=pl.lit(claim)), LAST
    )
    frames = ['How can this be explained: "{}"?', "How can this open problem be resolved? {}.", "{}"]
    framed = score([frame.format(claim) for frame in frames], by_meaning, as_of=SECOND)
    assert framed["probability"].n_unique() == 1
    # The paper that a question quotes raised it, and is no sign that others care.
    reworded = score(claim.replace("far", "much"), by_meaning, as_of=SECOND)
    assert ["Slow ember stars" in scores["reasons"][0][0] for scores in (framed, reworded)] == [False, True]


def test_later_papers_do_not_reach_v5_and_its_features_are_sealed(by_meaning, tmp_path):
    assert prediction_digests(run_by_meaning(tmp_path / "earlier", SECOND)) == prediction_digests(by_meaning)
    qf(by_meaning, "export", tmp_path / "bundle")
    qf(by_meaning, "verify", tmp_path / "bundle")
    tamper(by_meaning, f"added_features/{FIRST}*subject*", vector=pl.lit(b"0000"))
    assert "Table added_features does not match" in refusal(by_meaning, "verify")


def test_candidates_by_meaning_are_an_instrument_of_their_own(by_meaning):
    edit_settings(by_meaning, candidates="meaning", train_on=V2)
    qf(by_meaning, "run")
    lists = sql(
        by_meaning, "SELECT instrument, cutoff, question_id, list(paper_id) AS papers FROM candidates GROUP BY ALL"
    )
    both = lists.pivot("instrument", index=["cutoff", "question_id"])
    for published, wider in both[V2, "retrieval/local-v2+meaning/3y"].rows():
        assert set(published) < set(wider) and (len(published), len(wider)) == (8, 12)


def test_what_seals_name_has_not_changed(by_meaning):
    """If this fails, give the changed judge or model a new name. Processors differ in the last digits."""
    ours = "FROM predictions WHERE model IN ('persistence_v2', 'v5')"
    means = column(by_meaning, f"SELECT avg(probability) {ours} GROUP BY model ORDER BY model")
    spread = column(by_meaning, "SELECT stddev(probability) FROM predictions WHERE model = 'v5'")
    rate = column(by_meaning, "SELECT avg(addressed::INT) FROM labels")
    assert [*means, *spread, *rate] == pytest.approx([0.710, 0.722, 0.146, 0.698], abs=0.015)
    assert LocalJudge("local-v2").description == "local-v2 584b39c24e26d166"


@pytest.mark.slow
def test_without_a_download_the_error_says_how_to_go_on(finished, tmp_path):
    offline = os.environ | {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(tmp_path / "empty")}
    refused = spawn(finished, "score", "Why do ember stars flicker?", "--model", "v5", env=offline)
    by_default = spawn(finished, "score", "Why do ember stars flicker?", env=offline)
    message = refused.communicate()[0]
    assert refused.returncode and "--model v4" in message and 'judge = "local-v1"' in message
    assert by_default.communicate()[0].startswith("v4 as of") and by_default.returncode == 0


def test_abbreviations_are_spelt_out_as_most_papers_spell_them():
    abstracts = pl.Series("abstract", ["We find a fast radio burst (FRB)."] * 2 + ["A flat rubber band (FRB) snaps."])
    window = Window(abstracts.to_frame(), count_terms(abstracts), date.max)
    found = in_full(pl.Series(["Do FRBs such as FRB 121102 need an AGN"]), window)
    assert found == ["Do fast radio bursts such as FRB 121102 need an AGN"]


def test_a_subfield_without_papers_is_far_from_every_question(downloaded, ingested):
    study = StudyFolder(ingested)
    past = Literature(study).past(date(1990, 12, 31))
    questions = pl.DataFrame({"question_id": ["a", "b"], "question": [QUESTION, "Why?"], "subfield": "ember_stars"})
    asked = Asked(questions, EVIDENCE.empty(), past, Space(minilm.MiniLM(), 0.56, 0.63))
    rows = featurise(asked, [FEATURES["subject"], FEATURES["persistence_v2"]])
    found = rows.select("subject_coverage", "subject_relevance", "subject_breadth", "subject_paper", "persistence_v2")
    assert found.rows() == [(0, -11, 0, None, -5)] * 2
