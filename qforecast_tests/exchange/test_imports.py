import json
from datetime import date

import polars as pl
import pytest

from qforecast_assets.common.errors import QforecastError
from qforecast_assets.exchange.imports.any_source import import_source
from qforecast_assets.exchange.imports.options import Options
from qforecast_assets.exchange.imports.published import DATASETS, FILE
from qforecast_assets.exchange.proof.freeze import file_digest
from qforecast_assets.study.folder import StudyFolder
from qforecast_tests.helpers import (
    FIRST,
    SECOND,
    add_papers,
    column,
    edit_settings,
    labelled_questions,
    new_study,
    prediction_digests,
    qf,
    qf_rows,
    real_data,
    refusal,
    sql,
)
from qforecast_tests.standins.hub import Hub

ROWS = [
    ("q1", "Why do ember stars flicker; is it “dust”?", "ember_stars"),
    ("q2", "Are tide worlds wet?", "tide_worlds"),
]
FRAME = pl.DataFrame([row[:2] for row in ROWS], ["question_id", "question"], orient="row").with_columns(cutoff=SECOND)
WRITERS = {
    "mine.csv": FRAME.write_csv,
    "mine.tsv": lambda path: FRAME.write_csv(path, separator="\t", date_format="%d/%m/%Y"),
    "mine.jsonl": FRAME.rename({"cutoff": "cutoff_year"}).with_columns(cutoff_year=2008).write_ndjson,
    "mine.parquet": FRAME.write_parquet,
    "mine.xlsx": lambda path: FRAME.rename(str.title).write_excel(path, position="B3"),
}


def bring(root, name, content, **options):
    (root / name).write_text(content)
    return import_source(StudyFolder(root), str(root / name), Options(**options))


@pytest.mark.slow
@pytest.mark.parametrize("name", WRITERS)
def test_every_format_gives_the_same_questions_with_their_subfields_inferred(ingested, name):
    WRITERS[name](ingested / name)
    import_source(StudyFolder(ingested), str(ingested / name), Options())
    query = f"SELECT question_id, question, subfield FROM questions WHERE question_set = 'mine' AND cutoff = '{SECOND}'"
    assert sql(ingested, query).rows() == ROWS
    assert "nothing new" in import_source(StudyFolder(ingested), str(ingested / name), Options())[0]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("question\nWhy so?", "pass --cutoff"),
        ("question,cutoff\nWhy so?,soon", "row 2: cutoff is 'soon'"),
        ("id,question,cutoff\na,Why so?,2008\na,How so?,2008", "same id"),
        ("question,cutoff,subfield\nWhy so?,2008,botany", "use one of ember_stars"),
        ("question,cutoff,addressed\nWhy so?,2008,maybe", "true or false"),
        ("question,cutoff,addressed\nWhy so?,2008,true", "--instrument"),
        ("question,cutoff,addressed\nWhy so?,2008,true\nHow so?,2008,", "Over 5%"),
        ("question,cutoff,addressed\nWhy so?,2099,true", "must be final"),
        ("question,cutoff,probability\nWhy so?,2008,1.2", "between 0 and 1"),
        ("question,cutoff,source_papers\nWhy so?,2002,sim/0001500", "appeared after its cutoff"),
        ("question,cutoff,source_papers\nWhy so?,2008,1501.00001", "appeared after its cutoff"),
        ("question,cutoff\nWhy, then, so?,2008", "more cells"),
        (f"question,cutoff\n{'long ' * 900},2008", "limit is 4,000"),
    ],
    ids=lambda value: value[:30],
)
def test_a_bad_file_is_refused_whole(ingested, content, cause):
    with pytest.raises(QforecastError, match=cause):
        bring(ingested, "mine.csv", content)
    assert sql(ingested, "FROM questions").is_empty()


def test_a_refusal_part_of_the_way_leaves_nothing_behind(ingested):
    bring(ingested, "mine.csv", "question,cutoff,p\nWhy so?,2008,0.5")
    with pytest.raises(QforecastError, match="is sealed"):
        bring(ingested, "mine.csv", "id,question,cutoff,p\nq1,Why so?,2008,0.9\nq2,How so?,2007,0.1")
    assert column(ingested, "SELECT probability FROM predictions") == [0.5]
    assert len(StudyFolder(ingested).ledger.imports()) == len(sql(ingested, "FROM questions")) == 1


@pytest.mark.slow
def test_outside_questions_and_forecasts_are_backtested_beside_ours(finished):
    before = prediction_digests(finished)
    theirs = labelled_questions([SECOND]).with_columns(probability=pl.col("addressed") * 0.8 + 0.1, p_value=0.5)
    theirs.drop("addressed").write_csv(finished / "theirs.csv")
    assert "Columns not used: p_value" in qf(finished, "import", finished / "theirs.csv")
    assert "How far to trust the model “outside:probability”" in qf(finished, "run")
    assert "Share of each question set" in qf(finished, "evaluate", "--uptake")
    assert before.items() < prediction_digests(finished).items()
    auc = {row["model"]: row for row in qf_rows(finished, "evaluate", "--cohort", "theirs") if row["metric"] == "auc"}
    assert auc["outside:probability"]["value"] > 0.7
    assert (auc["outside:probability"]["standing"], auc["v4"]["standing"]) == ("fresh", "fresh")
    rates = dict(
        sql(
            finished,
            "SELECT question_set, avg(addressed::INT) FROM labels"
            " JOIN questions USING (cutoff, question_set, question_id)"
            f" WHERE cutoff = '{SECOND}' AND source <> 'control' GROUP BY 1",
        ).rows()
    )
    gap = next(row for row in qf_rows(finished, "evaluate", "--uptake") if row["versus"])
    assert gap["low"] < gap["value"] == pytest.approx(rates["theirs"] - rates["generated"])


@pytest.mark.slow
def test_imported_labels_train_only_once_their_own_window_has_closed(ingested):
    edit_settings(ingested, train_on="panel", cutoffs=[date(2010, 12, 31)])
    assert "has no such labels" in refusal(ingested, "run")
    labelled_questions().write_csv(ingested / "panel.csv")
    for name in ("panel", "panel_again"):
        qf(ingested, "import", ingested / "panel.csv", "--instrument", "panel", "--name", name)
    qf(ingested, "run")
    # The study's horizon is three years, but five is assumed: the 2006 cohort is still open in 2010.
    assert sql(ingested, "SELECT train_cutoff, train_set, instrument FROM training_sets").rows() == [
        (date(2004, 12, 31), "panel", "panel")
    ]
    assert column(ingested, "SELECT DISTINCT question_set FROM seals") == ["generated"]
    assert column(ingested, "SELECT DISTINCT imported FROM labels") == [True]


def test_the_published_forecast_is_kept_until_it_is_due(ingested):
    folder = ingested / "theirs"
    folder.mkdir()
    material = json.dumps({"cluster": [{"arxiv_id": "0704.0010v2", "sentence": "It is odd."}]})
    row = {"question_id": "a", "question": "Is \text{ΛCDM} or Ly\beta or M_{\rm TOV} off?", "cutoff_date": "2026-10-14"}
    (folder / "questions.jsonl").write_text(json.dumps(row | {"source_material": material, "novelty": 0.3}))
    (folder / "forecast.csv").write_text("question_id,v3,hunch\na,0.75,0.5\n")
    (folder / "FREEZE_v3.json").write_text(
        json.dumps({"sha256": {"forecast.csv": file_digest(folder / "forecast.csv")}})
    )
    assert "FREEZE_v3.json" in qf(".", "verify", folder)
    qf(ingested, "import", folder)
    assert sql(ingested, "SELECT model, embargoed FROM seals").rows() == [("outside:v3", True), ("outside:hunch", True)]
    assert column(ingested, "SELECT question FROM questions") == [r"Is \text{ΛCDM} or Ly\beta or M_{\rm TOV} off?"]
    assert column(ingested, "SELECT paper_id FROM evidence") == ["0704.0010"]
    (folder / "forecast.csv").write_text("question_id,v3,hunch\na,0.99,0.5\n")
    assert "forecast.csv does not match" in refusal(".", "verify", folder)


@pytest.mark.slow
def test_a_default_study_fetches_the_published_labels_or_stops_before_sealing(tmp_path):
    corpus = pl.read_parquet(real_data("corpora/astro_ph.parquet")).gather_every(12)
    cutoff = date(2017, 12, 31)
    root = add_papers(new_study(tmp_path, [cutoff], "astro-ph", horizon_years=5, train_on="gpt-4o"), corpus, cutoff)
    assert "qforecast import FILE --instrument gpt-4o" in refusal(root, "run")
    assert sql(root, "FROM seals").is_empty()
    with Hub({DATASETS[0]: {FILE: real_data("reference/labelled_questions.jsonl").read_bytes()}}) as hub:
        edit_settings(root, services={"hub_url": hub.url})
        qf(root, "run")
    assert sql(root, "SELECT train_cutoff, questions FROM training_sets").rows() == [(date(2012, 12, 31), 186)]
    assert column(root, "SELECT DISTINCT trained_on FROM predictions") == ["gpt-4o"]
    assert sql(root, r"FROM questions WHERE regexp_matches(question, '[\x00-\x1f]')").is_empty()
    scores = qf_rows(root, "score", "Do neutron stars have quark cores?", "--as-of", "2019-12-31", "--allow-stale")
    assert (scores[0]["training_cutoffs"], scores[0]["subfield"]) == (["2012-12-31", "2014-12-31"], "compact_objects")
    assert scores[0]["nearest_papers"][0]["url"].startswith("https://arxiv.org/abs/")


@pytest.mark.slow
def test_an_unusable_import_holds_nothing_else_up(ingested):
    edit_settings(ingested, cutoffs=[FIRST])
    bring(ingested, "early.csv", "question,cutoff\nWhy do ember stars flicker?,2001")
    bring(ingested, "labelled.csv", "question,cutoff,addressed\nWhy so?,2005,no", instrument="x")
    qf(ingested, "run")
    assert sql(ingested, "SELECT cutoff, question_set FROM seals").rows() == [(FIRST, "generated")]
