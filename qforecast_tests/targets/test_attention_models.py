"""The features and models of attention, on invented counts and on simulated papers."""

from dataclasses import replace
from datetime import date

import numpy as np
import polars as pl
import pytest

from qforecast_assets.forecasting.predictions.model import Training
from qforecast_assets.study.field import load_field
from qforecast_assets.study.storage.attention_columns import ATTENTION_FEATURES, UNDATED
from qforecast_assets.targets.attention.coefficients import EVERY_FIELD, fitted_sets, set_name, with_own_rows
from qforecast_assets.targets.attention.models import MODELS
from qforecast_assets.targets.attention.other_fields import OTHER_FIELDS, field_among_others
from qforecast_assets.targets.attention.pipeline import Pipeline, View, counted
from qforecast_assets.targets.attention.regression import OFFSET, Regression
from qforecast_tests.helpers import LAST, SECOND, papers, real_data
from qforecast_tests.simulation.literature import FIELD_FILE, simulate_papers

NO_SOURCES = pl.DataFrame(schema={"question_id": pl.String, "position": pl.Int64, "paper_id": pl.String})


def view_of(rows):
    absent = dict.fromkeys(["venue", "url"], pl.lit(None, pl.String))
    rows = rows.with_columns(paper_id="id", version_id="id", published_from="published", **absent)
    return View(Pipeline.of(rows, load_field(FIELD_FILE), 8, 3), SECOND)


def topics(rows):
    names = rows["topic"].unique().sort()
    return pl.DataFrame({"question_id": names, "question": names, "query": names, "source": "mine"})


def measured(rows, questions=None):
    return counted(view_of(rows).measure(topics(papers(SECOND)) if questions is None else questions, NO_SOURCES))


def invented(count, seed=0, slope=0.3):
    """The log ratio follows `x`, with a spread that `noise` sets."""
    chance = np.random.default_rng(seed)
    x, noise = chance.normal(size=(2, count))
    ratio = np.exp(slope * x + chance.logistic(size=count) * np.exp(0.5 * noise - 2)) * (1 + OFFSET) - OFFSET
    about = {"horizon": 3.0, "train_cutoff": SECOND, "question_id": range(count)}
    return pl.DataFrame({"x": x, "noise": noise, "ratio": ratio, "rising": ratio > 1} | about)


def fitted(rows):
    return Regression.flat(rows, ["noise", "x"], 1).adjusted(rows, np.ones(len(rows)), 1)


def test_the_interval_and_the_probability_are_true_on_new_rows():
    rows = invented(5000, seed=1)
    forecast = fitted(invented(5000)).forecast(rows)
    inside = (rows["ratio"] >= forecast["ratio_low"]) & (rows["ratio"] <= forecast["ratio_high"])
    for part in (rows["noise"] > 0, rows["noise"] < 0):
        assert inside.filter(part).mean() == pytest.approx(0.8, abs=0.03)
    likely = forecast["probability"] > 0.6
    assert rows["rising"].filter(likely).mean() == pytest.approx(
        forecast["probability"].filter(likely).mean(), abs=0.03
    )
    assert ((forecast["probability"] > 0.5) == (forecast["ratio"] > 1)).all()


def test_own_cutoffs_move_a_model_the_more_the_more_rows_they_have_and_in_any_order():
    start = fitted(invented(2000))
    few, many = (with_own_rows(start, invented(count, slope=0)) for count in (20, 2000))
    assert start.centre[2] > few.centre[2] > many.centre[2] > 0
    assert with_own_rows(start, invented(2000, slope=0).reverse()) == many


def test_a_study_with_no_closed_cutoff_gets_a_forecast_that_beats_chance():
    large_topics = simulate_papers(9000, last=LAST, topic_size=100)
    rows = measured(large_topics, topics(large_topics))
    rose = view_of(large_topics).outcome(rows)["rising"].to_numpy()
    assert rose.sum() >= 10
    for name in ("growth", "persistence"):
        chances = MODELS[name].fit(Training(pl.DataFrame())).probability(rows)
        assert (chances[rose][:, None] > chances[~rose]).mean() > 0.75


def test_an_items_features_owe_nothing_to_later_papers_or_to_other_items():
    rows = measured(papers(LAST))
    assert np.isfinite(rows.select(*ATTENTION_FEATURES).to_numpy()).all()
    assert measured(papers(SECOND)).equals(rows)
    assert measured(papers(LAST), topics(papers(SECOND)).filter(question_id=rows["question_id"][3])).equals(rows[3])


def test_papers_without_authors_still_give_a_forecast():
    rows = measured(papers(SECOND).with_columns(authors=pl.lit(None, pl.String)))
    assert np.isfinite(MODELS["growth"].fit(Training(pl.DataFrame())).probability(rows)).all()


def test_the_date_blind_model_is_blind_to_dates():
    past = papers(SECOND).filter(pl.col("published") > date(2000, 12, 31))
    plain, shuffled = measured(past), measured(past.with_columns(pl.col("published").shuffle(0)))
    assert MODELS["date_blind"].inputs == {"horizon", *UNDATED}
    assert np.allclose(plain.select(*UNDATED), shuffled.select(*UNDATED), atol=1e-5)
    assert not np.allclose(plain["year_trend"], shuffled["year_trend"], atol=0.1)


@pytest.mark.parametrize(
    ("paper_id", "categories", "field"),
    [
        ("1501.00001", "gr-qc astro-ph.CO", "astro_ph"),
        ("hep-th/9901001", None, "hep_th"),
        ("2022.acl-long.1", None, "acl"),
        ("1501.00001", "cs.CL", "acl"),
        ("10.5555/a", "Ponds", None),
    ],
)
def test_a_field_behind_the_coefficients_is_known_by_its_papers(paper_id, categories, field):
    rows = pl.DataFrame({"paper_id": [paper_id], "categories": pl.Series([categories], dtype=pl.String)})
    assert field_among_others(rows.with_columns(title=pl.lit("On ponds"))) == field


@pytest.mark.slow
@pytest.mark.parametrize(("corpus", "field"), [("networking", "networking"), ("acl", "acl"), ("archaeology", None)])
def test_an_export_with_ids_of_its_own_and_no_categories_is_known_by_its_titles(corpus, field):
    titles = pl.read_parquet(real_data(f"corpora/{corpus}.parquet"), columns=["title"]).tail(4000)
    rows = titles.select(pl.col("title").str.to_uppercase() + ".", paper_id=pl.lit("1"), categories=pl.lit(""))
    assert field_among_others(rows) == field


def test_such_a_field_starts_from_coefficients_that_have_not_seen_it():
    view = view_of(papers(SECOND))
    field = view.pipeline.field
    astro = replace(field, versions=field.versions.with_columns(categories=pl.lit("astro-ph")))
    assert view.pipeline.prior(SECOND) == set_name(EVERY_FIELD)
    assert replace(view.pipeline, field=astro).prior(SECOND) == set_name("astro_ph")
    start = MODELS["growth"].fit(Training(pl.DataFrame(), shared={"prior": set_name("astro_ph")}))
    assert start == Regression(**fitted_sets()["astro_ph"]["growth"])


def test_the_file_has_each_models_features_for_every_field():
    assert list(fitted_sets()) == [EVERY_FIELD, *OTHER_FIELDS]
    for models in fitted_sets().values():
        assert {name: list(fit["scales"]) for name, fit in models.items()} == {
            name: model.features for name, model in MODELS.all().items()
        }
