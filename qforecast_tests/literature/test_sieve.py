from datetime import date

import polars as pl
import pytest

from qforecast_assets.literature.papers import ingest
from qforecast_assets.literature.papers.stage import ingest_papers
from qforecast_assets.study.folder import StudyFolder
from qforecast_tests.helpers import new_study

INSIDE = ["astro-ph", "gr-qc\nastro-ph.CO", " ASTRO-PH.ep; hep-th", "", "N/A", None]
OUTSIDE = ["math.CO", "astro-physics", "hep-th gr-qc"]


@pytest.mark.parametrize("name", ["papers.parquet", "lists.parquet", "papers.jsonl"])
def test_other_fields_are_counted_and_date_the_file_but_are_never_parsed(tmp_path, monkeypatch, name):
    rows = pl.DataFrame({"categories": INSIDE + OUTSIDE}).with_columns(
        id=pl.format("p{}", pl.int_range(pl.len())),
        title=pl.lit("T"),
        abstract=pl.lit("A"),
        published=date(2015, 3, 2),
        update_date=pl.date(2016, 1, pl.int_range(pl.len()) + 1),
    )
    if name.startswith("lists"):
        rows = rows.with_columns(pl.col("categories").replace("N/A", "astro-ph").str.extract_all(r"\S+"))
    (rows.write_parquet if name.endswith("parquet") else rows.write_ndjson)(tmp_path / name)
    parsed, validate = [], ingest.validate_rows
    monkeypatch.setattr(ingest, "validate_rows", lambda rows, *more: parsed.append(len(rows)) or validate(rows, *more))
    tally = ingest_papers(StudyFolder(new_study(tmp_path / "study", field="astro-ph")), [tmp_path / name])
    assert (tally.added, tally.outside_field, tally.last_edit) == (len(INSIDE), len(OUTSIDE), date(2016, 1, 9))
    assert parsed == [len(INSIDE)]
