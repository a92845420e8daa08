"""The default uptake study: questions from the census, each labelled once, from every paper of the field."""

from datetime import date

import numpy as np
import polars as pl
import pytest
from scipy.special import logit

from qforecast_assets import Study, create_study
from qforecast_assets.common.estimates import auc
from qforecast_assets.forecasting.predictions.model import Training
from qforecast_assets.study.folder import StudyFolder
from qforecast_assets.study.storage.feature_columns import CLOSENESS, SUBJECT, over_field
from qforecast_assets.targets.uptake.models import MODELS
from qforecast_tests.helpers import (
    FIRST,
    LAST,
    OFFLINE,
    SECOND,
    add_papers,
    column,
    prediction_digests,
    qf,
    qf_rows,
    sql,
)
from qforecast_tests.simulation.literature import FIELD_FILE, simulate_papers

OVER_FIELD = "retrieval/local-v1+field/3y"
LANTERNS = "Can lantern moths be kept from hijacking beacon relays?"


def default_study(root, **choices):
    choices = {"horizon_years": 3, "embedder": "lsa", "attention": False, "services": OFFLINE} | choices
    return create_study(root, field=FIELD_FILE, cutoffs=[FIRST, SECOND], **choices).path


def strays(name, titles, day=date(2009, 6, 1)):
    """Papers that no subfield's phrases match."""
    rows = [(f"{name}/{n}", title, f"{title}. We report what {n + 3} surveys found.") for n, title in enumerate(titles)]
    return pl.DataFrame(rows, ["id", "title", "abstract"], orient="row").with_columns(
        categories=pl.lit("sim"), published=day
    )


def literature(last=LAST):
    invented = simulate_papers(3000, last=date(2013, 12, 31), topic_size=6)
    later = strays("moth", ["Lantern moths hijack beacon relays", "Keeping lantern moths from hijacking beacon relays"])
    return pl.concat([invented, later], how="diagonal").filter(pl.col("published") <= last)


@pytest.fixture
def by_default(template):
    return template("by default", lambda root: qf(add_papers(default_study(root), literature(), LAST), "run"))


@pytest.mark.slow
def test_a_cohort_asks_many_plain_questions_once_each_and_half_of_them_are_new(by_default):
    asked = sql(by_default, "SELECT cutoff, question, source = 'control' AS control FROM questions")
    earlier, cohort = asked.filter(cutoff=FIRST), asked.filter(cutoff=SECOND)
    real = cohort.filter(control=False)["question"]
    assert len(real) >= 150 and cohort["question"].is_unique().all()
    assert cohort["control"].mean() == pytest.approx(0.2, abs=0.01)
    assert real.is_in(earlier["question"].implode()).mean() <= 0.5
    assert not real.str.contains('"').any()


@pytest.mark.slow
def test_the_label_and_the_forecast_owe_nothing_to_a_questions_subfield(by_default, tmp_path):
    subfields = list(StudyFolder(by_default).field.subfields)[:2]
    for subfield in subfields:
        pl.DataFrame({"question": [LANTERNS], "subfield": [subfield]}).write_csv(tmp_path / "asked.csv")
        qf(by_default, "import", tmp_path / "asked.csv", "--name", subfield, "--cutoff", SECOND)
    qf(by_default, "run")
    ours = "question_set != 'generated'"
    labels = sql(by_default, f"SELECT instrument, addressed, supporting_ids FROM labels WHERE {ours}")
    assert labels["instrument", "addressed"].rows() == [(OVER_FIELD, True)] * 2
    assert set(labels["supporting_ids"].explode()) == {"moth/0", "moth/1"}
    for model in ("v6_offline", "persistence_field"):
        first, second = column(by_default, f"SELECT probability FROM predictions WHERE {ours} AND model = '{model}'")
        assert first == second


@pytest.mark.slow
def test_the_verdict_sets_the_headline_against_the_baseline_that_searches_the_same_papers(by_default):
    verdict = Study(by_default).verdict("uptake")
    assert (verdict.model, verdict.baseline) == ("v6_offline", "persistence_field")
    assert [row["kappa"] for row in qf_rows(by_default, "agreement", "--judge", "local-v1")] == [1]


@pytest.mark.slow
def test_papers_after_a_cutoff_change_nothing_that_is_sealed_at_it(by_default, tmp_path):
    blind = add_papers(default_study(tmp_path / "blind"), literature(SECOND), SECOND)
    qf(blind, "run", "--until", "seal")
    assert prediction_digests(blind) and prediction_digests(blind) == prediction_digests(by_default)


@pytest.mark.slow
def test_labels_are_made_again_when_papers_of_no_subfield_arrive(by_default):
    words = ["amber", "basalt", "cobalt", "dune", "eddy", "fjord", "geyser", "heath"]
    titles = [f"A {one} guide to {other} pottery in {one}ville" for one in words for other in words]
    qf(add_papers(by_default, strays("late", titles), LAST), "run")
    rounds = f"SELECT count(*) / count(DISTINCT question_id) FROM label_history WHERE cutoff = '{SECOND}'"
    assert column(by_default, rounds) == [2]


def test_only_a_language_models_study_of_astro_ph_searches_subfields_unasked(tmp_path):
    def chosen(name, **choices):
        settings = create_study(tmp_path / name, **choices).settings
        return settings["candidates"], settings["models"][-1]

    assert chosen("default") == chosen("other", field="auto", judge="openai:judge") == ("field", "v6")
    assert chosen("published", judge="openai:gpt-4o") == chosen("asked", candidates="wording") == ("wording", "v5")


def test_local_v3_wants_a_paper_to_name_the_subject(downloaded, tmp_path):
    root = default_study(tmp_path / "study", judge="local-v3", question_sets=[], models=["constant"])
    composed = ["The chemical composition of galactic cosmic rays", "The chemical composition of comet dust"]
    add_papers(root, pl.concat([literature(), strays("rays", composed)], how="diagonal"), LAST)
    questions = [f"What is the chemical composition of {thing}?" for thing in ("the Moon", "comet dust")]
    pl.DataFrame({"question": questions}).write_csv(tmp_path / "asked.csv")
    qf(root, "import", tmp_path / "asked.csv", "--name", "asked", "--cutoff", SECOND)
    qf(root, "run")
    labels = sql(
        root, "SELECT question, addressed FROM labels JOIN questions USING (cutoff, question_set, question_id)"
    )
    assert dict(labels.rows()) == dict(zip(questions, [False, True], strict=True))


def test_v6_lies_halfway_between_its_own_fit_and_the_baseline():
    chance = np.random.default_rng(0)
    rows = pl.DataFrame({name: chance.normal(size=400) for name in [*CLOSENESS, "persistence_v3"]}).with_columns(
        addressed=pl.col("subject_relevance") + pl.col("persistence_v3") > 0,
        subject_remainder=pl.Series([np.zeros(4, np.float32).tobytes()] * 400),
        subject_breadth=1.0,
        source=pl.lit("future_work"),
        embedding=None,
        **dict.fromkeys(["question", "subject_paper", "subject_topic", "subject_gap"], pl.lit("")),
    )
    rows = rows.with_columns(pl.col(name).alias(over_field(name)) for name in SUBJECT)
    v6, *halves = (MODELS[name].fit(Training(rows)).probability(rows) for name in ("v6", "v5", "persistence_v3"))
    unclipped = (np.abs(np.array(halves) - 0.5) < 0.47).all(axis=0)
    assert unclipped.sum() > 300
    assert logit(v6)[unclipped] == pytest.approx(logit(halves).mean(axis=0)[unclipped], abs=1e-3)
    assert auc(rows["addressed"].to_numpy(), v6) > max(auc(rows["addressed"].to_numpy(), half) for half in halves)
