import shutil
import subprocess
from datetime import UTC, date, datetime

import duckdb
import polars as pl
import pytest
import time_machine

from qforecast_assets.evaluation.validity.planner import WEIGHTS, information_gain, plan
from qforecast_assets.exchange.proof.bundle import Bundle
from qforecast_assets.exchange.proof.freeze import file_digest
from qforecast_assets.study.folder import StudyFolder
from qforecast_assets.study.ledger.chain import head_of
from qforecast_tests.helpers import (
    LAST,
    LOCAL,
    SECOND,
    add_papers,
    column,
    edit_settings,
    new_study,
    papers,
    qf,
    qf_rows,
    real_data,
    refusal,
    sql,
)
from qforecast_tests.standins.authority import Authority

CLAIMS = """
[[hypothesis]]
id = "F1"
metric = "auc"
model = "v4"
cohorts = ["{cohort}"]
above = {bar}

[[hypothesis]]
id = "F2"
metric = "quintile_gap"
model = "v4"
cohorts = ["{cohort}"]
above = 0
"""


@pytest.fixture
def authority(tmp_path):
    with Authority(tmp_path / "authority") as server:
        yield server


def register(root, cohort, bar=0.5):
    (root / "claims.toml").write_text(CLAIMS.format(cohort=cohort, bar=bar))
    qf(root, "register", root / "claims.toml")


def test_the_published_hypotheses_get_the_published_verdicts():
    rows = qf_rows(".", "evaluate", real_data("reference/published_scores.csv"), "--hypotheses", "published")
    verdicts = {row["hypothesis"]: row["verdict"] for row in rows}
    undecided = dict.fromkeys(["T5", "F1", "F2"], "undecided")
    assert verdicts == dict.fromkeys(["T1", "T3", "T4", "T6"], "holds") | {"T2": "fails"} | undecided


def test_the_published_kappas():
    kappa = {
        (row["rater_a"], row["rater_b"]): row["kappa"]
        for row in qf_rows(".", "agreement", real_data("reference/raters.csv"))
    }
    pairs = [("human_1", "human_2"), ("human_1", "gpt_4o"), ("human_2", "gpt_4o")]
    assert [kappa[pair] for pair in pairs] == pytest.approx([0.113, -0.004, 0.142], abs=0.0005)


def test_a_late_hypothesis_is_exploratory_and_an_amendment_hides_nothing(finished):
    for bar in (0.99, 0.99, 0.5):
        register(finished, SECOND.year, bar)
    qf(finished, "run")
    first, amended = sql(finished, "FROM verdicts WHERE hypothesis = 'F1'").to_dicts()
    assert (first["kind"], first["verdict"], amended["verdict"]) == ("exploratory", "fails", "holds")
    assert "above 0.99 -> 0.5" in amended["deviation"]


def test_the_life_of_a_forecast(ingested, tmp_path, authority):
    with time_machine.travel(datetime(2012, 1, 20, tzinfo=UTC)):
        register(ingested, LAST)
        edit_settings(ingested, cutoffs=StudyFolder(ingested).cutoffs[:2])
        qf(ingested, "run", "--cutoff", "latest")
    assert qf_rows(ingested, "status")[-1]["timestamp"] == "none for 11 of 11 seals"
    assert "does not verify" in refusal(ingested, "timestamp", authority.url)
    qf(ingested, "timestamp", authority.url, "--ca", authority.root)
    assert qf_rows(ingested, "status")[-1]["timestamp"] == "yes"
    assert "existed by" in qf(ingested, "verify")
    bundle = tmp_path / "bundle"
    qf(ingested, "export", bundle)

    # A stranger follows the bundle's own instructions, with no qforecast.
    checks = (bundle / "README.txt").read_text().partition("To label it")[0]
    commands = [
        line.replace("ROOT.pem", str(authority.root)) for line in checks.splitlines() if line.startswith("     ")
    ]
    outputs = [
        subprocess.run(line, shell=True, cwd=bundle, check=True, capture_output=True, text=True).stdout
        for line in commands
    ]
    assert "forecast.csv: OK" in outputs[0] and outputs[1] == "" and "Verification: OK" in outputs[2]

    later = new_study(tmp_path / "later", field=bundle / "field.toml")
    edit_settings(later, cutoffs=[])
    assert "adopted 11 seal(s) of 2012-01-20" in qf(later, "import", bundle)
    assert (later / "bundles" / f"{LAST},bundle" / "ledger.jsonl").read_bytes() == (
        ingested / "ledger.jsonl"
    ).read_bytes()
    for day in (date(2014, 12, 30), date(2015, 1, 1)):
        assert sql(later, "FROM labels").is_empty()
        qf(add_papers(later, papers(day), day), "run")
    verdicts = sql(later, "SELECT hypothesis, kind, verdict, note FROM verdicts").rows()
    assert verdicts == [(f"bundle/{name}", "confirmatory", "holds", "prospective") for name in ("F1", "F2")]
    assert "Verified 11 seals" in qf(later, "verify")
    qf(later, "report")


def test_any_change_to_a_bundle_is_caught_even_with_its_sums_rewritten(finished, tmp_path, authority):
    qf(finished, "timestamp", authority.url, "--ca", authority.root)
    qf(finished, "export", folder := tmp_path / "bundle", "--cohort", SECOND)
    assert "Verified the bundle" in qf(".", "verify", folder, "--ca", authority.root)
    sums = (folder / "SHA256SUMS").read_text()
    for path in sorted(path for path in folder.rglob("*") if path.is_file() and path.name != "SHA256SUMS"):
        original, digest = path.read_bytes(), file_digest(path)
        lines, middle = original.splitlines(keepends=True), len(original) // 2
        path.unlink()
        assert Bundle(folder).faults()
        edited = original[:middle] + bytes([original[middle] ^ 1]) + original[middle + 1 :]
        for changed in {edited, b"".join(lines[:-1]), b"".join(lines[::-1])} - {original}:
            path.write_bytes(changed)
            assert Bundle(folder).faults()
            if path.suffix in (".jsonl", ".csv", ".json"):
                (folder / "SHA256SUMS").write_text(sums.replace(digest, file_digest(path)))
                assert Bundle(folder).faults(), path
                (folder / "SHA256SUMS").write_text(sums)
        path.write_bytes(original)
    assert not Bundle(folder).faults()


def test_a_ledger_cut_short_with_its_head_mended_is_caught_by_the_timestamp(finished, tmp_path, authority):
    qf(finished, "timestamp", authority.url, "--ca", authority.root)
    stranger = Authority(tmp_path / "other")
    assert "does not hold" in refusal(finished, "verify", "--ca", stranger.root)
    lines = StudyFolder(finished).ledger.lines()[:-1]
    (finished / "ledger.jsonl").write_bytes(b"".join(lines))
    (finished / "ledger.head").write_bytes(head_of(lines))
    assert "does not hold" in refusal(finished, "verify")


def test_the_exported_warehouse_needs_nothing_else(finished, tmp_path):
    count = len(sql(finished, "FROM predictions"))
    qf(finished, "export", tmp_path / "all.duckdb")
    shutil.rmtree(finished)
    with duckdb.connect(tmp_path / "all.duckdb", read_only=True) as exported:
        assert exported.execute("SELECT count(*) FROM predictions JOIN seals USING (cutoff, model)").fetchone() == (
            count,
        )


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


def test_the_planner_follows_its_formulas():
    # With even odds, a test that is right four times in five yields 1 - H(0.8) bits.
    assert information_gain(0.5, 4) == pytest.approx(0.278, abs=0.001)
    sentences = [("a", "the mass is in tension at 3 sigma."), ("b", "it is odd.")]
    action, hypothesis, utility = plan(sentences, 0, WEIGHTS["default"])[0]
    assert (action, hypothesis) == ("simulate", "artifact")
    assert utility == pytest.approx(10 * information_gain(1 / 4.3, 2.5) + 1 + 0.5 - 0.5)
