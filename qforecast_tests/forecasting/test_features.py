"""Features, against independent computations."""

import json
import math
import re
from collections import Counter
from datetime import date
from statistics import mean

import numpy as np
import polars as pl
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer
from Stemmer import Stemmer

from qforecast_assets.common.text.rarity import Rarity
from qforecast_assets.common.text.subject import FRAME_STEMS
from qforecast_assets.common.text.terms import STOP_WORDS, count_terms
from qforecast_assets.literature.corpus.window import Window
from qforecast_assets.literature.embeddings.embedder import unit
from qforecast_assets.literature.relevance.local_judge import coefficients_file
from qforecast_assets.study.field import load_field, locate_field
from qforecast_assets.targets.uptake.features.coverage import coverage_feature
from qforecast_assets.targets.uptake.features.momentum import momentum_features
from qforecast_assets.targets.uptake.features.wording import wording_features
from qforecast_tests.helpers import FIRST, SECOND, sql


def test_coverage_is_the_idf_weighted_share_of_the_question_with_double_credit_for_titles():
    window = Window(
        pl.DataFrame({"title": ["stars", "dust"]}), count_terms(pl.Series(["stars are red", "dust"])), date.max
    )
    frequencies = pl.DataFrame({"stem": ["red", "star"], "papers": [9, 4]})
    red, star, unseen = 1, np.log(2) + 1, np.log(10) + 1
    found = coverage_feature(pl.DataFrame({"question": ["Is the star x9 red?"]}), window, Rarity(frequencies, 9))
    assert found.item() == pytest.approx((red / 2 + star) / (red + star + unseen) / 3)


def test_momentum_against_a_plain_loop():
    chance = np.random.default_rng(0)
    questions, vectors = unit(chance.normal(size=(5, 4))), unit(chance.normal(size=(80, 4)))
    ages = chance.uniform(0, 8, 80)
    for question, row in zip(questions, momentum_features(questions, vectors, ages, 0.3, 0.7).to_dicts(), strict=True):
        ranked = sorted(
            ((float(question @ paper), age) for paper, age in zip(vectors, ages, strict=True)), reverse=True
        )
        near = [age for cosine, age in ranked if cosine > 0.3]
        recent, before = sum(age <= 2 for age in near), sum(2 < age <= 4 for age in near)
        expected = {
            "similarity_top10": mean(cosine for cosine, _ in ranked[:10]),
            "similarity_top50": mean(cosine for cosine, _ in ranked[:50]),
            "near_papers": math.log(1 + len(near)),
            "very_near_papers": math.log(1 + sum(cosine > 0.7 for cosine, _ in ranked)),
            "near_share": len(near) / 80,
            "recent_share_top50": sum(age <= 2 for _, age in ranked[:50]) / 50,
            "age_top20": mean(age for _, age in ranked[:20]),
            "near_growth": math.log((recent + 1) / (before + 1)),
            "near_recent": math.log(1 + recent),
        }
        assert row == pytest.approx(expected, abs=1e-6)


def test_wording_against_a_count_by_hand():
    questions = [
        "Does JWST or HST rule out a radius of 1.4 for WASP-12b in archival data?",
        "Why would LISA see more mergers than theory allows?",
    ]
    rows = wording_features(
        pl.DataFrame({"question": questions}), load_field(locate_field("astro-ph")), 2016
    ).to_dicts()
    assert [{name: value for name, value in row.items() if value} for row in rows] == [
        {
            "words": 15, "objects": 1, "numbers": 2, "has_number": 1, "measurable": 1, "specificity": 5, "yes_no": 1,
            "alternatives": 1, "test_language": 1, "archival": 1,
            "facilities": 2, "operating_facilities": 1, "has_facility": 1, "future_facility": 1,
        },
        {
            "words": 9, "causal": 1, "comparative": 1, "theory": 1,
            "facilities": 1, "has_facility": 1, "future_facility": 1, "only_future_facilities": 1,
        },
    ]  # fmt: skip


def stems_of(text):
    return set(
        Stemmer("english").stemWords([word for word in re.findall(r"\w\w+", text.lower()) if word not in STOP_WORDS])
    )


def test_persistence_against_scikit_learn_and_the_judges_coefficients(finished):
    past = sql(finished, f"FROM corpus JOIN papers USING (version_id) WHERE cutoff = '{SECOND}'").to_dicts()
    holding = Counter(stem for paper in past for stem in stems_of(f"{paper['title']} {paper['abstract']}"))
    recent = [paper for paper in past if paper["subfield"] == "ember_stars" and paper["published"] > FIRST]
    texts = [f"{paper['title']}. {paper['abstract']}" for paper in recent]
    search = TfidfVectorizer(stop_words=STOP_WORDS, sublinear_tf=True).fit(texts)
    weights = json.loads(coefficients_file("local-v1").read_text())
    sealed = f"""SELECT question, persistence, list(paper_id) FROM questions JOIN features USING (cutoff, question_id)
        JOIN evidence USING (cutoff, question_id) WHERE cutoff = '{SECOND}' AND subfield = 'ember_stars' GROUP BY ALL"""
    rows = sql(finished, sealed).rows()
    assert len({value for _, value, _ in rows}) > 10
    for question, value, sources in rows:
        idf = {
            stem: math.log((1 + len(past)) / (1 + holding[stem])) + 1 for stem in stems_of(question) - set(FRAME_STEMS)
        }
        cosines = (search.transform(texts) @ search.transform([question]).T).toarray().ravel()
        others = [number for number in np.argsort(-cosines) if recent[number]["paper_id"] not in sources]
        scores = []
        for number in others[:8]:
            title, whole = (
                sum(idf[s] for s in stems_of(text) & set(idf)) / sum(idf.values())
                for text in (recent[number]["title"], texts[number])
            )
            # These abstracts are short, so their opening is all of them.
            measures = {
                "by_title": title,
                "by_opening": whole,
                "by_abstract": whole,
                "similarity": cosines[number],
                "log_terms": math.log(1 + len(idf)),
            }
            scores.append(weights["intercept"] + sum(weights[name] * measure for name, measure in measures.items()))
        assert value == pytest.approx(max(-5, *scores), abs=1e-5)
