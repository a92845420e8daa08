"""The attention outcome, its features and its models, against plain computations."""

import math
import re
from collections import Counter
from datetime import date
from functools import cache

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import roc_auc_score
from Stemmer import Stemmer

from qforecast_assets.common.canonical import digest_of
from qforecast_assets.common.estimates import interval, weighted_mean
from qforecast_assets.common.text.terms import STOP_WORDS
from qforecast_assets.forecasting.features.featurise import featurise
from qforecast_assets.forecasting.predictions.model import Training
from qforecast_assets.literature.nearness import (
    FieldPapers,
    count_stems,
    measure_attention,
    measure_radii,
    near_papers,
    nearest,
    stem_weights,
)
from qforecast_assets.literature.papers.authors import author_output
from qforecast_assets.literature.simulation.literature import simulate_papers
from qforecast_assets.study.storage.attention_columns import ATTENTION_FEATURES, DATED, UNDATED
from qforecast_assets.targets.attention.features import FEATURES
from qforecast_assets.targets.attention.groups import related_groups
from qforecast_assets.targets.attention.models import MODELS
from qforecast_assets.targets.attention.models.growth import GROWTH_SIGNS
from qforecast_assets.targets.attention.nearby import Nearby
from qforecast_assets.targets.attention.practice import practice_questions
from qforecast_assets.targets.attention.reasons import reasons

HORIZON = 3
STEMMER = Stemmer("english")


def fit(model, rows):
    return MODELS[model].fit(Training(rows.drop_nulls("ratio")))


def plain_stems(text):
    words = re.findall("[0-9a-zß-öø-ɏα-ω]{2,}", text.lower())
    return Counter(STEMMER.stemWords([word for word in words if word not in STOP_WORDS]))


def plain_vectors(papers, weights):
    texts = [f"{title} {title} {abstract}" for title, abstract in papers.select("title", "abstract").iter_rows()]
    return [
        {stem: (1 + math.log(count)) * weights[stem] for stem, count in plain_stems(text).items() if stem in weights}
        for text in texts
    ]


def plain_cosine(terms, vector, weights):
    lengths = math.hypot(*(weights[term] for term in terms.split())) * math.hypot(*vector.values())
    return sum(weights[term] * vector.get(term, 0) for term in terms.split()) / (lengths or 1)


@cache
def corpus(shuffle=None):
    papers = simulate_papers().rename({"id": "paper_id"})
    papers = papers.with_columns(version_id=pl.Series(map(digest_of, papers["paper_id"])))
    if shuffle is not None:
        papers = papers.with_columns(pl.col("published").shuffle(seed=shuffle)).sort("published", "paper_id")
    return papers, count_stems(papers)


def window(after, through, shuffle=None):
    papers, stems = corpus(shuffle)
    positions = np.flatnonzero(papers["published"].dt.year().is_between(after + 1, through).to_numpy())
    return FieldPapers(papers[positions], stems.rows(positions), date(through, 12, 31))


def field_of(papers, end):
    return FieldPapers(papers, count_stems(papers), end)


def measure(questions, past):
    weights = stem_weights(past)
    radii = measure_radii(questions, questions, past, weights)
    features = featurise(Nearby(radii.drop_nulls("radius"), questions, past, HORIZON), FEATURES.all().values())
    return radii.join(features, on="question_id", how="left").sort("question_id")


@cache
def cohort(year, shuffle=None):
    past = window(year - 8, year, shuffle)
    rows = measure(practice_questions(past), past)
    outcomes = measure_attention(rows, stem_weights(past), window(year, year + HORIZON, shuffle))
    return rows.join(outcomes, on="question_id").with_columns(train_cutoff=past.end)


def training(shuffle=None):
    return pl.concat([cohort(year, shuffle) for year in (2009, 2010, 2011)])


def skill(model, rows, shuffle=None):
    test = cohort(2014, shuffle)
    return roc_auc_score(test["rising"], fit(model, rows).forecast(test)["probability"])


@pytest.fixture(scope="module")
def past():
    return window(2006, 2014)


@pytest.fixture(scope="module")
def questions(past):
    return practice_questions(past).gather_every(25)


def test_words_are_those_of_the_plain_pattern():
    title, abstract = "Schrödinger's H₂O at 10² K", "The Lyα-forests, x_ray x_rays; İstanbul café ΟΔΟΣ\n量子 $\\mu$m"
    stems = count_stems(pl.DataFrame({"title": [title, None], "abstract": [abstract, "Stars"]}))
    found = [{s: n for s, n in zip(stems.vocabulary, row, strict=True) if n} for row in stems.matrix.toarray()]
    assert found == [plain_stems(f"{title} {title} {abstract}"), {"star": 1}]


def test_weights_come_from_the_past_alone(past):
    holders = Counter(stem for t, a in past.papers["title", "abstract"].iter_rows() for stem in plain_stems(f"{t} {a}"))
    expected = {stem: round(math.log((1 + len(past)) / (1 + n)) + 1, 6) for stem, n in holders.items() if n >= 3}
    assert dict(stem_weights(past).iter_rows()) == pytest.approx(expected, abs=1e-9)


def test_a_stranger_recounts_radii_and_outcomes(past, questions):
    sealed, outcome = stem_weights(past), window(2014, 2017)
    radii, weights = measure_radii(questions, questions, past, sealed), dict(sealed.iter_rows())
    before = dict(zip(past.papers["paper_id"], plain_vectors(past.papers, weights), strict=True))
    after = dict(zip(outcome.papers["paper_id"], plain_vectors(outcome.papers, weights), strict=True))
    listed = near_papers(radii, sealed, outcome)
    rows = radii.join(measure_attention(radii, sealed, outcome), on="question_id").join(questions, on="question_id")
    assert len(rows) == 20
    for row in rows.iter_rows(named=True):
        terms, radius = row["terms"], row["radius"]
        assert terms.split() == sorted(plain_stems(row["subject"]).keys() & weights.keys())
        earlier = sorted(plain_cosine(terms, v, weights) for paper, v in before.items() if paper != row["paper_id"])
        assert 4e-7 < earlier[-40] - radius < 16e-7
        assert (row["near_before"], row["papers_before"]) == (sum(c >= radius for c in earlier), len(earlier))
        later = {paper: c for paper, v in after.items() if (c := plain_cosine(terms, v, weights)) >= radius}
        found = listed.filter(question_id=row["question_id"])["paper_id", "similarity"]
        assert dict(found.iter_rows()) == pytest.approx(later, abs=1e-6)
        baseline = row["near_before"] * len(after) / len(earlier)
        assert (row["near_after"], row["rising"]) == (len(later), len(later) > baseline)
        assert (row["baseline"], row["ratio"]) == pytest.approx((baseline, len(later) / baseline), abs=1e-6)


@pytest.mark.parametrize("count", [1, 40, 640, 5000])
def test_the_nearest_keep_their_ties_and_leave_out_the_unrelated(count):
    similarities = np.maximum(np.random.default_rng(0).normal(size=6000).round(1), 0)
    last = np.sort(similarities)[-count]
    assert nearest(similarities, count).tolist() == np.flatnonzero((similarities >= last) & (similarities > 0)).tolist()


def test_an_unchanged_share_is_not_rising(past, questions):
    weights = stem_weights(past)
    outcomes = measure_attention(measure_radii(questions, questions.clear(), past, weights), weights, past)
    assert set(outcomes["ratio", "rising"].iter_rows()) == {(1, False)}


def test_neither_later_papers_nor_other_questions_matter(past, questions):
    alone = measure(questions.tail(1), field_of(past.papers, past.end))
    together = measure(questions, past).join(alone, on="question_id", how="semi")
    assert_frame_equal(alone, together, check_exact=True)


def test_questions_without_a_radius_keep_their_rows(past):
    subjects = ["unheard xylophones", "", None, past.papers["title"][0]]
    questions = pl.DataFrame({"question_id": [*"abcd"], "subject": subjects, "paper_id": "absent"})
    rows, weights = measure(questions, past), stem_weights(past)
    unmeasured = [True, True, True, False]
    assert rows["radius"].is_null().to_list() == unmeasured
    assert measure_attention(rows, weights, window(2014, 2017))["near_after"].is_null().to_list() == unmeasured
    for model in sorted(MODELS.names):
        assert fit(model, training()).forecast(rows)["probability"].is_nan().to_list() == unmeasured
    assert reasons(rows, questions, past, weights, HORIZON)["reasons"].list.len().to_list() == [1, 1, 1, 2]


def test_empty_windows_and_empty_sets(past, questions):
    weights, nothing = stem_weights(past), window(1980, 1988)
    assert measure(questions, nothing)["radius"].is_null().all()
    outcomes = measure_attention(measure(questions, past), weights, nothing)
    assert set(outcomes["near_after", "ratio", "rising"].iter_rows()) == {(0, None, None)}
    none = measure(questions.clear(), past)
    assert measure_attention(none, weights, past).is_empty()
    assert near_papers(none, weights, past).is_empty()
    assert related_groups(none, weights).is_empty()
    assert fit("growth", training()).forecast(none).is_empty()


def test_features_match_a_plain_computation(past, questions):
    row = measure(questions.head(1), past).row(0, named=True)
    weights = dict(stem_weights(past).iter_rows())
    vectors = plain_vectors(past.papers, weights)
    cosines = np.array([plain_cosine(row["terms"], vector, weights) for vector in vectors])
    cosines[past.papers["paper_id"].index_of(questions["paper_id"][0])] = 0
    near, wide = cosines >= row["radius"], cosines >= np.sort(cosines)[-160] - 1e-12
    recency = np.array([0.25 ** ((past.end - day).days / 365.25) for day in past.papers["published"]])

    def trend(chosen, prior=1):
        added = prior * np.mean(recency**2) / recency.mean() ** 2
        return math.log((recency[chosen].sum() / recency.mean() + added) / (chosen.sum() + added))

    centre = Counter()
    for position in np.flatnonzero(near):
        centre.update({s: value / math.hypot(*vectors[position].values()) for s, value in vectors[position].items()})
    terms = row["terms"].split()
    term_trends = [trend(np.array([term in vector for vector in vectors]), prior=3) for term in terms]
    expected = {
        "recent_share": np.mean(past.papers["published"].dt.year().to_numpy()[near] >= 2012),
        "near_trend": trend(near),
        "wide_trend": trend(wide),
        "term_trend": np.average(term_trends, weights=[weights[term] * centre[term] for term in terms]),
        "cohesion": math.log(math.hypot(*centre.values()) / near.sum()),
        "wide_closeness": math.log(cosines[wide].min() / row["radius"]),
        "rim_crowding": math.log((cosines >= 0.9 * row["radius"]).sum() / near.sum()),
    }
    assert {name: row[name] for name in expected} == pytest.approx(expected, abs=1e-6)


def test_authors_are_read_in_the_usual_forms():
    lists = ["A. Ray and B.Sun (Paris, France)", "A.Ray, C. Li", "Li, D.; Wu, D.", None]
    half = math.log(2) / 2
    assert author_output(pl.Series(lists)) == pytest.approx([half, half, 0, 2 * half / 3])
    assert author_output(pl.Series([None, None])).tolist() == [0, 0]


def test_date_blind_sees_no_date(past, questions):
    papers = past.papers.with_columns(pl.col("published").shuffle(seed=0)).sort("published")
    real, shuffled = measure(questions, past), measure(questions, field_of(papers, past.end))
    assert_frame_equal(real.select(*UNDATED), shuffled.select(*UNDATED))
    forecaster = fit("date_blind", training().drop(*DATED))
    assert_frame_equal(forecaster.forecast(real.drop(*DATED)), forecaster.forecast(shuffled))


def test_persistence_is_the_recent_share_rescaled():
    rows, test = training(), cohort(2014)
    plain = LogisticRegression(alpha=1e-6, tol=1e-8).fit(rows[["recent_share"]].to_numpy(), rows["rising"])
    expected = plain.predict_proba(test[["recent_share"]].to_numpy())[:, 1]
    assert fit("persistence", rows).forecast(test)["probability"].to_numpy() == pytest.approx(expected, abs=0.005)
    misled = skill("persistence", rows.with_columns(~pl.col("rising")))
    assert misled == pytest.approx(roc_auc_score(test["rising"], test["recent_share"]))


def test_growth_is_a_ridge_regression_with_honest_intervals():
    random, signs = np.random.default_rng(0), np.array([*GROWTH_SIGNS.values()])
    values = random.uniform(-1, 1, (8000, len(signs)))
    log_ratios = 0.1 * values @ signs + random.logistic(0, 0.15, 8000)
    rows = pl.DataFrame(values, [*GROWTH_SIGNS]).with_columns(
        ratio=1.1 * np.exp(log_ratios) - 0.1, expected_papers=50.0, train_cutoff=0, question_id=pl.row_index()
    )
    forecaster, test = fit("growth", rows[:4000]), rows[4000:]
    scores = signs * (values[:4000] - values[:4000].mean(axis=0)) / values[:4000].std(axis=0)
    plain = Ridge(alpha=420, positive=True).fit(scores, log_ratios[:4000])
    assert forecaster.regression.weights == pytest.approx(signs * plain.coef_, abs=1e-4)
    forecast = forecaster.forecast(test)
    inside = test["ratio"].is_between(forecast["ratio_low"], forecast["ratio_high"])
    assert inside.mean() == pytest.approx(0.8, abs=0.025)
    assert ((forecast["probability"] > 0.5) == (forecast["ratio"] > 1)).all()


@pytest.mark.parametrize("count", [100, 1500])
def test_growth_finds_the_rising_topics(count):
    rows = training().tail(count)
    assert skill("growth", rows) > max(0.75, skill("persistence", rows) + 0.05)


@pytest.mark.slow
def test_growth_gains_nothing_from_shuffled_dates():
    # With so few topics one shuffle has a standard deviation of 0.04, so it takes twenty to see 0.02.
    gains = [skill("growth", training(seed), seed) - skill("date_blind", training(seed), seed) for seed in range(20)]
    assert np.mean(gains) == pytest.approx(0, abs=0.02)


@pytest.mark.parametrize("model", sorted(MODELS.names))
def test_fits_ignore_row_order_and_stay_modest_on_one_row(model):
    test = cohort(2014).select(*ATTENTION_FEATURES)
    assert_frame_equal(
        fit(model, training()).forecast(test), fit(model, training().reverse()).forecast(test), check_exact=True
    )
    assert fit(model, training().head(1)).forecast(test)["probability"].is_between(0.3, 0.7).all()


def test_reasons_cite_past_papers(past, questions):
    weights, question = stem_weights(past), questions.head(1)
    radii = measure_radii(question, question, past, weights)
    near = near_papers(radii, weights, past).join(question, on="paper_id", how="anti").join(past.papers, on="paper_id")
    recent = near.filter(pl.col("published").dt.year() >= 2012).sort("similarity")
    source = past.papers.join(question, on="paper_id").row(0, named=True)
    share, closest, raised = reasons(radii, question, past, weights, HORIZON)["reasons"][0]
    assert share.startswith(f"{len(recent)} of its {radii['near_before'][0]} near papers")
    assert closest == f'The closest recent paper is "{recent["title"][-1]}" ({recent["published"][-1].year}).'
    assert raised == f'Raised by "{source["title"]}" ({source["published"].year}).'


def test_a_chain_of_related_questions_is_not_one_group():
    rows = pl.DataFrame([(f"q{n}", f"w{n} w{n + 1}") for n in range(400)], ["question_id", "terms"], orient="row")
    weights = pl.DataFrame({"stem": [f"w{n}" for n in range(401)], "weight": 1.0})
    assert 2 <= related_groups(rows, weights)["group"].value_counts()["count"].max() <= 20


def test_related_questions_share_a_group_which_widens_intervals():
    topics = np.repeat(np.arange(50), 4)
    terms = [f"name{topic} effect{topic} detail{n}" for n, topic in enumerate(topics)]
    rows = pl.DataFrame({"question_id": [f"q{n:03}" for n in range(200)], "terms": terms})
    weights = pl.DataFrame({"stem": sorted(set(" ".join(terms).split())), "weight": 2.0})
    at_two_cutoffs = pl.concat([rows, rows.with_columns(pl.col("terms") + " unweighted")])
    groups = related_groups(at_two_cutoffs, weights)["group"].to_numpy()
    assert groups.tolist() == topics.tolist()
    values, strata = np.random.default_rng(0).normal(size=50)[topics], np.zeros(200, int)
    together, apart = (interval(lambda n: weighted_mean(values, n), strata, clusters) for clusters in (groups, None))
    assert together.high - together.low > 1.7 * (apart.high - apart.low)
