import shutil
import subprocess
from datetime import UTC, date, datetime

import duckdb
import pytest
import time_machine

from qforecast_assets.exchange.proof.bundle import Bundle
from qforecast_assets.exchange.proof.freeze import file_digest
from qforecast_assets.study.folder import StudyFolder
from qforecast_assets.study.ledger.chain import head_of
from qforecast_tests.helpers import (
    LAST,
    SECOND,
    add_papers,
    edit_settings,
    new_study,
    papers,
    qf,
    qf_rows,
    refusal,
    register,
    sql,
)
from qforecast_tests.standins.authority import Authority


@pytest.fixture
def authority(tmp_path):
    with Authority(tmp_path / "authority") as server:
        yield server


@pytest.mark.slow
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
