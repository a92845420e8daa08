"""A study that was sealed under near40-v1, the first count of attention."""

import shutil
from datetime import date

import polars as pl
import pytest

from qforecast_assets.study.cohort import Cohort
from qforecast_assets.study.folder import StudyFolder
from qforecast_assets.study.storage import tables
from qforecast_assets.targets.attention.outcome import label_near40
from qforecast_tests.helpers import FIRST, LAST, SECOND, TESTS, add_papers, column, papers, qf, sql

OLD, NEW, END = "attention/near40-v1/3y", "attention/query-v1/3y", date(2014, 12, 31)


@pytest.fixture
def old(tmp_path):
    shutil.unpack_archive(TESTS / "format_1_attention.zip", tmp_path / "old")
    return tmp_path / "old"


def test_it_is_counted_as_the_release_that_sealed_it_did(old):
    columns = ["question_id", "near_after", "baseline", "ratio", "rising"]
    stored = sql(old, f"FROM attention WHERE cutoff = '{FIRST}' AND question_set = 'census'")
    again = label_near40(StudyFolder(old), Cohort(FIRST, "census"), SECOND).details[tables.ATTENTION_COUNTS]
    assert sorted(again[columns].rows()) == sorted(stored[columns].rows()) != []


@pytest.mark.long
def test_it_takes_the_new_count_and_its_open_forecast_is_still_counted(old, tmp_path):
    before = StudyFolder(old).ledger.frozen_parts()
    qf(old, "export", tmp_path / "bundle", "--cohort", f"{LAST}/census")
    qf(old, "import", tmp_path / "bundle", "--name", "adopted")
    later = papers(END).filter(pl.col("published") > LAST).with_columns(id="later/" + pl.col("id"))
    qf(add_papers(old, later, END), "run")
    assert before.items() < StudyFolder(old).ledger.frozen_parts().items() and "Verified" in qf(old, "verify")

    counted = f"SELECT DISTINCT question_set, instrument, superseded FROM attention WHERE cutoff = '{LAST}' AND closed"
    assert set(sql(old, counted).rows()) == {
        *((name, OLD, True) for name in ("census", "generated", "adopted")),
        *((name, NEW, False) for name in ("census", "generated", "themes")),
    }
    standings = f"SELECT DISTINCT cutoff, standing FROM seals WHERE trained_on = '{NEW}' AND question_set = 'census'"
    assert {(SECOND, "dev"), (LAST, "fresh")} < set(sql(old, standings).rows())
    # Each count scores only its own forecasts.
    metrics = sql(old, "FROM metrics WHERE starts_with(instrument, 'attention/')")
    assert set(metrics["instrument", "trained_on"].rows()) == {(OLD, OLD), (NEW, NEW)}
    assert (metrics["standing"].str.contains("is superseded by") == (metrics["instrument"] == OLD)).all()
    assert column(old, "SELECT DISTINCT prompt_version FROM questions WHERE question_set = 'census'") == ["c1"]
    qf(old, "report")
