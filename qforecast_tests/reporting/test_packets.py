"""The raters' packet."""

import polars as pl
import pytest

from qforecast_tests.helpers import LOCAL, SECOND, column, qf, qf_rows, sql


def test_a_packet_is_blind_and_its_sheets_come_back_as_instruments(finished, tmp_path):
    qf(finished, "packet", "--out", tmp_path / "packet", "--size", 60)
    page = (tmp_path / "packet" / "packet.html").read_text()
    assert not any(giveaway in page for giveaway in ("evidence_tension", "ember_stars", "sim/0", str(SECOND)))
    key = sql(
        finished,
        "SELECT item_id, addressed FROM stored.packet_items JOIN labels USING (cutoff, question_id) ORDER BY 1",
    )
    assert pl.read_csv(tmp_path / "packet" / "sheet.csv")["item_id"].equals(key["item_id"])
    for rater, answers in [("copyist", pl.col("addressed")), ("contrarian", ~pl.col("addressed"))]:
        key.with_columns(answers.replace_strict({True: "Yes", False: "no"})).write_csv(
            tmp_path / "sheet.csv", separator=";"
        )
        qf(finished, "packet", "--read", tmp_path / "sheet.csv", "--rater", rater)
    kappa = {row["rater_b"]: row["kappa"] for row in qf_rows(finished, "agreement") if row["rater_a"] == LOCAL}
    assert kappa["human/copyist"] == 1 and kappa["human/contrarian"] < 0
    qf(finished, "report")
    first, second = column(finished, "SELECT value FROM validity WHERE \"check\" = 'human_check' AND model = 'v4'")
    assert first + second == pytest.approx(1)
