import csv
import io
from datetime import date

import numpy as np
import polars as pl
import pytest
from scipy.special import expit

from qforecast_assets import QforecastError, score
from qforecast_assets.exchange.scoring.intervals import with_interval
from qforecast_assets.exchange.scoring.papers import papers_on
from qforecast_assets.forecasting.predictions.model import Training
from qforecast_assets.forecasting.questions.abbreviations import Synonyms
from qforecast_assets.literature.queries.search import Searchable
from qforecast_assets.study.storage import tables
from qforecast_assets.targets.uptake.fitting.reasons import with_odds
from qforecast_assets.targets.uptake.models import MODELS
from qforecast_tests.helpers import (
    LAST,
    SECOND,
    add_papers,
    edit_settings,
    labelled_questions,
    papers,
    qf,
    refusal,
    sql,
)


def sealed_questions(root, model):
    query = (
        f"FROM questions JOIN predictions USING (cutoff, question_id) WHERE cutoff = '{SECOND}' AND model = '{model}'"
    )
    return sql(root, f"SELECT question_id, subfield, source, question, probability {query} ORDER BY 1")


@pytest.mark.parametrize("model", ["v3", "v4"])
def test_score_gives_what_the_pipeline_sealed_whatever_else_is_in_the_batch(finished, model):
    sealed = sealed_questions(finished, model).filter(pl.col("source") != "control")
    for rows in (sealed, sealed[7]):
        assert score(rows, finished, as_of=SECOND, model=model)["probability"].equals(
            rows["probability"].clip(0.01, 0.99)
        )


def test_a_question_with_no_known_source_gets_a_model_without_one(finished):
    text = sealed_questions(finished, "v4")["question"][0]
    by_source = {
        source: score(text, finished, model="source_prior", source=source) for source in (None, "novel", "control")
    }
    overall = score(text, finished, model="constant")["probability"].item()
    assert by_source[None]["probability"].item() == by_source["novel"]["probability"].item() == overall
    assert by_source["control"]["probability"].item() < overall
    assert "Questions from control are taken up less often" in by_source["control"]["reasons"].item()[0]


@pytest.mark.slow
def test_every_model_scores_and_explains(finished):
    for model in MODELS.names - {"v5", "v6", "persistence_v2", "persistence_v3"}:
        row = score("Why do ember stars flicker?", finished, model=model).row(0, named=True)
        assert 0.01 <= row["probability_low"] <= row["probability"] <= row["probability_high"] <= 0.99
        assert row["probability_low"] < row["probability_high"] and row["doubt"] is None
        assert row["reasons"] and row["subfield"] == "ember_stars" and row["as_of"] == LAST


def test_a_stale_corpus_is_refused_or_declared_and_rule_2_holds(ingested):
    labelled_questions([date(2004, 12, 31), date(2008, 12, 31), date(2012, 12, 31)]).write_csv(ingested / "panel.csv")
    qf(ingested, "import", ingested / "panel.csv", "--instrument", "panel")
    edit_settings(ingested, train_on="panel")
    assert "--allow-stale" in refusal(ingested, "score", "Why do ember stars flicker?", "--as-of", "2013-12-31")
    printed = qf(ingested, "score", "Why do ember stars flicker?", "--as-of", "2013-12-31", "--allow-stale")
    assert "labels of 2004-12-31, 2008-12-31.\n" in printed
    assert f"The corpus is stale: it ends on {LAST}" in printed
    with pytest.raises(QforecastError, match="Only 0 panel labels had closed"):
        score("Why do ember stars flicker?", ingested, as_of="2009-12-30")


def test_later_papers_do_not_move_a_score(finished):
    questions = sealed_questions(finished, "v4").drop("subfield")
    before = score(questions, finished, as_of=SECOND)
    add_papers(finished, papers(date(2015, 12, 31)), None)
    assert score(questions, finished, as_of=SECOND).equals(before)


def test_surroundings(finished):
    recent = papers().filter(pl.col("published").min().over("topic") > SECOND).sort(pl.len().over("topic"))[-1]
    on_topic, odd = score(
        [recent["abstract"].item().split(".")[1], "Which sourdough recipe rises fastest?"], finished
    ).to_dicts()
    assert recent["topic"].item() in on_topic["nearest_papers"][0]["title"]
    assert on_topic["trend"].startswith("rising")
    assert odd["doubt"] and odd["trend"] is None and not odd["nearest_papers"]


def test_the_csv_is_flat_and_safe_and_a_missing_file_is_not_a_question(finished):
    (finished / "asked.csv").write_text(
        'question_id,question\n=A1,"=HYPERLINK(""x"") what sets the period of winds in ember stars?"\n'
    )
    (row,) = csv.DictReader(io.StringIO(qf(finished, "score", finished / "asked.csv", "--format", "csv")))
    assert (row["question_id"], row["question"][:3]) == ("'=A1", "'=H")
    assert "period; winds" in row["key_phrases"] and "sim/" in row["related_papers"]
    assert "There is no file" in refusal(finished, "score", "absent.csv")


DOUBTFUL = {
    "qzx vbnm plok wuv": "uses most of its words",
    "ember stars, flicker, period, amplitude": "list of keywords",
    "What is ember star flicker period amplitude mass radius age spin lifetime?": "list of keywords",
    "the of ember why star the is": "do not make a sentence",
    "What is it, and why?": "names no subject",
    "Are ember stars made of marzipan?": "key term 'marzipan'",
}


def test_nonsense_gets_no_score_and_is_told_why(finished):
    words = ["ember", "star", "flicker", "period", "amplitude", "mass", "radius", "age", "spin", "lifetime", "made"]
    text = pl.lit(f"We list what is known of ember stars: {', '.join(words)}.")
    paper = papers()[-1].with_columns(id=pl.lit("words"), title=pl.lit("A glossary of ember stars"), abstract=text)
    in_no_subfield = paper.with_columns(id=pl.lit("alone"), title=pl.lit("Zubar fades"), abstract=pl.lit("It does."))
    add_papers(finished, pl.concat([paper, in_no_subfield]), LAST)
    sound = ["Why does Zubar fade?", "The mass of ember stars remains unclear", "why do ember stars flicker"]
    scores = score([*DOUBTFUL, *sound], finished)
    for row, reason in zip(scores.to_dicts(), [*DOUBTFUL.values(), None, None, None], strict=True):
        assert reason in row["doubt"] if reason else row["doubt"] is None
        assert ({row["probability"], row["probability_low"], row["reasons"] and ""} == {None}) == bool(reason)
    card = qf(finished, "score", "Are ember stars made of marzipan?")
    assert "No score" in card and "Probability" not in card


def test_two_things_that_go_together_do_not_carry_a_commoner_one_that_goes_with_neither():
    titles = ["Protons in clocks"] * 10 + ["Condensates in traps"] * 600 + ["Lasers in cavities"] * 400
    about = {"paper_id": pl.int_range(pl.len()).cast(pl.String), "published": LAST, "url": pl.lit("")}
    past = Searchable.of(pl.DataFrame({"title": titles, "abstract": titles}).with_columns(**about))
    asked = ["Is the proton a condensate of clocks?", "Is the proton a clock?"]
    junk, sound = papers_on(asked, Synonyms(past, {}), simulated=False).to_dicts()
    assert "'proton' and 'clocks' lies apart from that on 'condensate'" in junk["no_subject"]
    assert (sound["no_subject"], sound["on_it"]) == (None, 10)


def test_a_study_without_labels_says_so_before_it_fits_its_embedder(ingested):
    edit_settings(ingested, question_sets=[])
    with pytest.raises(QforecastError, match="Uptake is off"):
        score("Why do ember stars flicker?", ingested, model="v2")
    assert [path.stem for path in (ingested / "data" / tables.LSA_TERMS.name).rglob("*.parquet")] == ["_empty"]


@pytest.mark.slow
def test_an_interval_holds_the_true_probability_about_as_often_as_it_says():
    chance, points = np.random.default_rng(0), pl.DataFrame({"persistence": [-1.5, 0.0, 1.5]})

    def rows_of(frame):
        return frame.with_columns(question=pl.lit("why"), source=pl.lit("a"), embedding=pl.lit(None, pl.Binary))

    held, widths = [], []
    for _ in range(30):
        x = chance.normal(size=200)
        known = rows_of(pl.DataFrame({"persistence": x, "addressed": chance.random(200) < expit(x)}))
        found = with_interval(MODELS["persistence"], Training(known), rows_of(points))
        truth = pl.Series(expit(points["persistence"].to_numpy()))
        held += ((found["probability_low"] < truth) & (truth < found["probability_high"])).to_list()
        widths += (found["probability_high"] - found["probability_low"]).to_list()
    assert np.mean(held) >= 0.9 and np.mean(widths) < 0.25


def test_a_factor_too_large_to_mean_anything_is_not_spelt_out():
    assert [with_odds("It", effect) for effect in (18, 0.7, -18)] == [
        "It (odds over ×20)", "It (odds ×2.01)", "It (odds under ×0.05)"
    ]  # fmt: skip
