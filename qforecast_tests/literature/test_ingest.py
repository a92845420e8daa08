import gzip
import json
from datetime import date, timedelta

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from qforecast_assets.common.errors import QforecastError
from qforecast_assets.literature.corpus.literature import Literature
from qforecast_assets.literature.papers.completeness import infer_complete_day
from qforecast_assets.literature.papers.stage import ingest_papers
from qforecast_assets.study.folder import StudyFolder
from qforecast_tests.helpers import LAST, add_papers, column, new_study, papers, qf, real_data, sql

ROWS = [
    ("0704.0010", "Ember stars; a café", 'They "glow", at 5 µm.', date(2007, 4, 13)),
    ("1501.00010", "Tide worlds", "$\\Lambda$CDM fails.", date(2015, 1, 2)),
]
FRAME = pl.DataFrame(ROWS, ["id", "title", "abstract", "published"], orient="row")
CSV = FRAME.write_csv()
SAVED = {
    "plain.csv": CSV.encode(),
    "windows.CSV": CSV.replace("\n", "\r\n").encode("cp1252"),
    "utf16.txt": FRAME.write_csv(separator="\t").encode("utf-16"),
    "semicolons.csv": ("\ufeffsep=;\n" + FRAME.write_csv(separator=";", date_format="%d.%m.%Y")).encode(),
    "titled.csv": ("My papers,,,\n\n" + CSV.replace("id,title", "arXiv ID, Title ") + ",,,\n\n").encode(),
    "american.csv": FRAME.write_csv(date_format="%m/%d/%Y").encode(),
    "named_months.csv": FRAME.write_csv(date_format="%d %b %Y").encode(),
    "versioned.csv": CSV.replace("0704.0010", "arXiv:0704.0010v2").encode(),
    "lines.jsonl": FRAME.write_ndjson().replace('"1501.00010"', "1501.00010").encode(),
    "array.json": FRAME.write_json().encode(),
    "packed.jsonl.gz": gzip.compress(FRAME.write_ndjson().encode()),
}


def ingest(root, name, content):
    (root / name).write_bytes(content)
    return ingest_papers(StudyFolder(root), [root / name])


@pytest.mark.parametrize("name", SAVED)
def test_files_as_people_save_them_give_the_same_papers(tmp_path, name):
    ingest(new_study(tmp_path), name, SAVED[name])
    assert sql(tmp_path, "SELECT paper_id, title, abstract, published FROM papers ORDER BY 1").rows() == ROWS


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", "id,title,abstract,published\n1,T,A,01/02/2015\n", "day or the month first"),
        ("a.csv", "id,title,published\n1,T,2015-01-01\n", "no column for abstract"),
        ("a.csv", 'id,title,abstract,published\n1,"T,A,2015-01-01\n', "quotation marks"),
        ("a.csv", "id,title,abstract,published,categories\n1,T,A,2015-01-01,hep-th\n", "outside simulated"),
        ("a.csv", "", "no rows"),
        ("a.parquet", "not parquet", "not a readable Parquet"),
        ("a.pdf", "x", "not a kind of file"),
    ],
)
def test_an_unusable_file_is_refused_with_its_cause(tmp_path, name, content, cause):
    with pytest.raises(QforecastError, match=cause):
        ingest(new_study(tmp_path), name, content.encode())
    assert sql(tmp_path, "FROM papers").is_empty()


def test_bad_rows_are_counted_and_listed(ingested, tmp_path):
    good = {"id": "a", "title": "T", "abstract": "A", "published": "2010-01-01"}
    faults = [{"id": "704.001"}, {"abstract": " "}, {"published": "June"}, {"published": "2999-01-01"}, {}]
    lines = [json.dumps(good | fault) for fault in [{}, *faults]]
    (tmp_path / "bad.jsonl").write_text("\n".join([*lines, "{broken"]))
    assert "1 added, 0 already there, 0 outside simulated, 6 rejected" in qf(ingested, "ingest", tmp_path / "bad.jsonl")
    reasons = column(ingested, "SELECT reason FROM rejected_rows ORDER BY row")
    expected = ["lost zeros", "no abstract", "'June' is not a date", "future", "earlier row", "valid JSON"]
    assert all(words in reason for words, reason in zip(expected, reasons, strict=True))


def test_ingesting_twice_changes_nothing(ingested):
    def stored():
        return {path: path.stat().st_mtime_ns for path in [*(ingested / "data").rglob("*"), ingested / "corpus.json"]}

    before = stored()
    assert qf(ingested, "ingest", ingested / "input.parquet").startswith("0 added")
    assert stored() == before


@given(st.lists(st.integers(2, 3000), max_size=5))
def test_a_few_misdated_rows_cannot_move_the_complete_day(days_late):
    end = date(2016, 6, 30)
    dates = [end - timedelta(days=n // 20) for n in range(8000)] + [end + timedelta(days=n) for n in days_late]
    assert infer_complete_day(*np.unique(np.array(dates, "datetime64[D]"), return_counts=True)) == end


def test_the_complete_day_cannot_be_moved_behind_a_seal(finished):
    with pytest.raises(QforecastError, match=f"rely on the corpus being complete through {LAST}"):
        add_papers(finished, papers(), date(2010, 1, 1))


def test_a_window_holds_the_version_current_at_its_end_and_no_withdrawal_notice(tmp_path):
    rows = [
        ("a", "On ember stars", "First text.", date(2005, 1, 1), date(2005, 1, 1)),
        ("a", "On ember stars", "Second text.", date(2005, 1, 1), date(2009, 1, 1)),
        ("b", "On ember stars", "This paper has been withdrawn by the authors.", date(2005, 1, 1), None),
    ]
    add_papers(new_study(tmp_path), pl.DataFrame(rows, [*FRAME.columns, "revised"], orient="row"), LAST)
    literature = Literature(StudyFolder(tmp_path))
    for end, text in [(date(2008, 12, 31), "First text."), (date(2009, 1, 1), "Second text.")]:
        assert literature.window("ember_stars", date.min, end).papers["abstract"].to_list() == [text]


@pytest.mark.slow
def test_subfield_counts_of_the_real_sample(tmp_path):
    study = StudyFolder(new_study(tmp_path, field="astro-ph"))
    of_2016 = pl.read_parquet(real_data("corpora/astro_ph.parquet")).filter(pl.col("published").dt.year() == 2016)
    add_papers(tmp_path, of_2016, None)
    counts = [len(Literature(study).window(name, date.min, date(2016, 12, 31))) for name in study.field.subfields]
    assert counts == pytest.approx([187, 565, 254, 92, 739, 1174, 689, 1502], rel=0.03)


@pytest.mark.slow
@pytest.mark.parametrize("order", [1, -1])
def test_the_complete_day_does_not_cross_a_hole_until_it_is_filled(tmp_path, order):
    year = pl.col("published").dt.year()
    for part in [papers().filter(year <= 2005), papers().filter(year >= 2010)][::order]:
        add_papers(new_study(tmp_path) if not (tmp_path / "ledger.jsonl").exists() else tmp_path, part, None)
    assert StudyFolder(tmp_path).complete_through.year == 2005
    assert StudyFolder(add_papers(tmp_path, papers(), None)).complete_through.year == 2011


def test_a_day_declared_short_of_the_papers_stands(tmp_path):
    add_papers(new_study(tmp_path), papers(), date(2006, 12, 31))
    assert StudyFolder(add_papers(tmp_path, papers(date(2012, 6, 1)), None)).complete_through == date(2006, 12, 31)


def test_a_corrected_date_takes_a_paper_out_of_the_past(tmp_path):
    for day in (date(2004, 1, 1), date(2010, 1, 1)):
        row = pl.DataFrame([("a", "On ember stars", "Text.", day)], FRAME.columns, orient="row")
        add_papers(new_study(tmp_path) if day.year == 2004 else tmp_path, row, LAST)
    sizes = [
        len(Literature(StudyFolder(tmp_path)).window("ember_stars", date.min, end)) for end in (date(2005, 1, 1), LAST)
    ]
    assert sizes == [0, 1]
