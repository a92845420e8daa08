"""An import means what the user thinks."""

from datetime import date

import polars as pl
import pytest

from qforecast_tests.helpers import (
    FIRST,
    LAST,
    SECOND,
    add_papers,
    column,
    edit_settings,
    labelled_questions,
    new_study,
    papers,
    prediction_digests,
    qf,
    qf_rows,
    refusal,
    sql,
)

OWN = f"FROM questions WHERE cutoff = '{SECOND}' AND question_set = 'generated'"


def write(root, text, name="mine.csv"):
    (root / name).write_text(text)
    return root / name


@pytest.mark.slow
@pytest.mark.parametrize(
    ("second", "cause"),
    [
        ("id,question,p\nq1,Are tide worlds wet?,0.9", "other questions"),
        ("id,question,addressed,judge_model\nq1,Are tide worlds wet?,yes,x", "other questions"),
        ("id,question,cutoff,subfield,p\nq1,Why do ember stars flicker?,2008,tide_worlds,0.9", "other subfields"),
        ("id,question,source_papers,p\nq1,Why do ember stars flicker?,sim/0000001,0.9", "other source papers"),
    ],
)
def test_a_second_file_must_be_about_the_same_questions(ingested, second, cause):
    qf(ingested, "import", write(ingested, "id,question,cutoff\nq1,Why do ember stars flicker?,2008"))
    assert cause in refusal(ingested, "import", write(ingested, second))
    assert sql(ingested, "FROM seals").is_empty() and sql(ingested, "FROM labels").is_empty()
    qf(ingested, "import", write(ingested, "id,question,p\nq1,why do ember stars flicker,0.9"))
    assert column(ingested, "SELECT probability FROM predictions") == [0.9]


@pytest.mark.slow
@pytest.mark.parametrize("asked", [[], ["--train"]])
def test_a_comparison_set_trains_nothing_unless_asked_to(ingested, finished, asked):
    edit_settings(ingested, cutoffs=[FIRST, SECOND])
    labelled_questions([FIRST]).drop("addressed").write_csv(ingested / "theirs.csv")
    qf(ingested, "import", ingested / "theirs.csv", *asked)
    qf(ingested, "run", "--until", "seal")
    unmoved = prediction_digests(ingested).items() <= prediction_digests(finished).items()
    assert len(prediction_digests(ingested)) == 11 and unmoved == (not asked)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("cutoff", "text"),
    [
        (SECOND, pl.col("question")),
        (date(2008, 12, 30), pl.col("question").str.to_uppercase()),
        (SECOND, pl.col("question").str.extract('"(.*?)"')),
    ],
    ids=["as they are", "a day earlier", "without their frames"],
)
def test_standing_follows_the_question_whatever_its_set_is_called(finished, cutoff, text):
    copied = sql(finished, f"SELECT question, addressed::INT AS p FROM ({OWN}) JOIN labels USING (question_id)")
    # A plain question has no frame to take off.
    copied.with_columns(text, cutoff=cutoff).drop_nulls("question").write_csv(finished / "copied.csv")
    assert "as dev" in qf(finished, "import", finished / "copied.csv")
    qf(finished, "run")
    assert column(finished, "SELECT DISTINCT standing FROM seals WHERE question_set = 'copied'") == ["dev"]


@pytest.mark.slow
def test_persistence_is_no_weaker_for_a_missing_column(finished):
    query = f"""SELECT question_id, question, subfield, cutoff, paper_id AS source_papers
        FROM ({OWN}) JOIN evidence USING (cutoff, question_id) WHERE source = 'future_work'"""
    given = sql(finished, query)
    for name, frame in [("given", given), ("bare", given.drop("source_papers"))]:
        frame.write_csv(finished / f"{name}.csv")
        qf(finished, "import", finished / f"{name}.csv")
    qf(finished, "run", "--until", "seal")
    features = sql(finished, "FROM features").pivot("question_set", index="question_id", values="persistence")
    both = features.drop_nulls("given")
    assert (both["bare"] <= both["given"]).all()


LATE = papers().filter(pl.col("published") > SECOND)["id"][0]


@pytest.mark.slow
@pytest.mark.parametrize(
    "source", ["https://arxiv.org/pdf/1501.00001v2", "arXiv: 1501.00001 [astro-ph.GA]", f"arXiv:{LATE}v1"]
)
def test_a_source_after_the_cutoff_is_refused_on_every_route(finished, source):
    plain = write(finished, f"question,cutoff,source_papers\nWhy do ember stars flicker?,2008,{source}")
    labelled = write(finished, f"question,cutoff,addressed,source_papers\nWhy so?,2008,no,{source}", "labelled.csv")
    for command in (["import", plain], ["import", labelled, "--instrument", "x"], ["score", plain]):
        assert "appeared after its cutoff" in refusal(finished, *command)


@pytest.mark.slow
def test_a_late_source_is_caught_when_it_is_ingested_after_the_import(tmp_path):
    root = new_study(tmp_path, [SECOND])
    qf(root, "import", write(root, f"question,cutoff,subfield,source_papers\nWhy so?,2008,ember_stars,{LATE}"))
    assert "withdraw set mine" in refusal(add_papers(root, papers(), LAST), "run")
    assert sql(root, "FROM seals").is_empty()
    qf(root, "withdraw", "set", "mine")
    qf(root, "run")
    assert column(root, "SELECT question_set FROM seals") == ["generated"]


def test_a_second_reading_replaces_a_raters_answers(finished, tmp_path):
    qf(finished, "packet", "--out", tmp_path / "packet", "--size", 10)
    sheet = pl.read_csv(tmp_path / "packet" / "sheet.csv")
    for rater, answered in [("José", 10), ("JOSE\u0301", 7)]:
        answers = pl.when(pl.int_range(pl.len()) < answered).then(pl.lit("yes")).otherwise(pl.lit("unsure"))
        sheet.with_columns(addressed=answers).write_csv(tmp_path / "sheet.csv")
        qf(finished, "packet", "--read", tmp_path / "sheet.csv", "--rater", rater)
    counts = sql(finished, "SELECT instrument, count(*) FROM labels WHERE imported GROUP BY 1")
    assert counts.rows() == [("human/José", 7)]
    assert [row["n"] for row in qf_rows(finished, "agreement")] == [7]
