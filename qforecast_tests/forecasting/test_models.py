"""Models against scikit-learn alone, and against a literature in which there is nothing to forecast."""

import random
from datetime import date, timedelta

import numpy as np
import polars as pl
import pytest
from scipy.special import logit
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import LeaveOneGroupOut, StratifiedKFold, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from qforecast_assets import Study
from qforecast_assets.forecasting.predictions.model import Training
from qforecast_assets.study.cohort import Cohort
from qforecast_assets.study.folder import StudyFolder
from qforecast_assets.targets.uptake.fitting.linear_model import LinearModel
from qforecast_assets.targets.uptake.fitting.recipes import Calibrated
from qforecast_assets.targets.uptake.inputs import forecast_inputs
from qforecast_assets.targets.uptake.models import MODELS
from qforecast_tests.helpers import FIRST, LAST, LOCAL, SECOND, add_papers, new_study
from qforecast_tests.simulation.literature import invent_topic, write_paper

PEEK = """
import polars as pl
from pathlib import Path

def peek(questions, papers):
    everything = pl.read_parquet(Path(__file__).with_name("input.parquet"))
    later = " ".join(everything.filter(pl.col("published") > papers["published"].max())["title"])
    return [later.count(question.split()[5]) for question in questions["question"]]
"""


@pytest.mark.parametrize("cutoff", [SECOND, LAST], ids=["five folds", "a fold a cutoff"])
def test_calibration_is_platt_scaling_of_out_of_fold_log_odds(finished, cutoff):
    rows, training = forecast_inputs(StudyFolder(finished), Cohort(cutoff), LOCAL)
    x, y, new = training[["persistence"]].to_numpy(), training["addressed"].to_numpy(), rows[["persistence"]].to_numpy()
    model = make_pipeline(StandardScaler(), LogisticRegression(tol=1e-8))
    groups = training["train_cutoff"].to_numpy()
    folds = (
        LeaveOneGroupOut().split(x, y, groups) if cutoff == LAST else StratifiedKFold(5, shuffle=True, random_state=0)
    )
    platt = LogisticRegression(alpha=0.01).fit(
        cross_val_predict(model, x, y, cv=folds, method="decision_function")[:, None], y
    )
    plain = model.fit(x, y).predict_proba(new)[:, 1]
    expected = platt.predict_proba(logit(plain)[:, None])[:, 1]

    persistence = MODELS["persistence"]
    np.testing.assert_allclose(persistence.fit(Training(training)).probability(rows), plain, atol=2e-3)
    calibrated = LinearModel(Calibrated(persistence.recipe)).fit(Training(training)).probability(rows)
    np.testing.assert_allclose(calibrated, expected, atol=5e-4)
    assert np.abs(expected - plain).max() > 2e-3


def shuffled_futures():
    """Topics of equal size, of which a shuffled half goes on after the cutoff. Nothing before it tells which."""
    chance, rows = random.Random(0), []
    topics = list({topic.words["name"]: topic for topic in (invent_topic(chance, 1) for _ in range(400))}.values())
    lasting = chance.sample(topics, len(topics) // 2)
    for first, alive in [(date(2003, 1, 1), topics), (date(2006, 1, 1), lasting)]:
        for topic in alive * 3:
            title, abstract = write_paper(chance, topic)
            day = first + timedelta(days=chance.randrange(1095))
            rows.append({"id": f"p{len(rows)}", "title": title, "abstract": abstract, "published": day})
    questions = ["What sets the {quantity} of {name} {effect} in {host}?".format(**topic.words) for topic in topics]
    return pl.DataFrame(rows), pl.DataFrame({"question": questions, "lasts": [topic in lasting for topic in topics]})


@pytest.mark.slow
def test_with_futures_shuffled_no_feature_has_skill_unless_it_leaks(tmp_path):
    corpus, questions = shuffled_futures()
    root = add_papers(new_study(tmp_path, [FIRST], plugins={"features": {"peek": "leaky:peek"}}), corpus, SECOND)
    (root / "leaky.py").write_text(PEEK)
    study = Study(root)
    study.import_questions(questions.drop("lasts"), name="topics", cutoff=FIRST)
    study.run(until="seal")
    keys = "USING (cutoff, question_set, question_id)"
    table = study.query(f"FROM features JOIN questions {keys} JOIN added_features {keys} WHERE question_set = 'topics'")
    # Not the judge's labels: those also follow a question's wording, which is known at the cutoff.
    table = table.join(questions, on="question")
    features = table.select(pl.col(pl.Float64)).rename({"value": "peek"}).fill_null(0)
    skill = {feature.name: roc_auc_score(table["lasts"], feature) for feature in features}
    assert len(skill) > 50
    # About four standard errors.
    assert {name for name, auc in skill.items() if abs(auc - 0.5) > 0.12} == {"peek"}
