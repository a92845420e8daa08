"""Mistakes can be taken back (rule 10)."""

from pathlib import Path

import pytest

from qforecast_assets.study.folder import StudyFolder
from qforecast_tests.helpers import FIRST, SECOND, attempt, column, labelled_questions, qf, qf_rows, refusal, sql

LABELS = "SELECT cutoff, question_id, addressed FROM labels WHERE cutoff = '{}' ORDER BY ALL"


@pytest.mark.slow
def test_a_withdrawn_cutoff_leaves_the_results_and_later_training_but_not_the_ledger(finished):
    ledger, seals = (finished / "ledger.jsonl").read_bytes(), len(sql(finished, "FROM seals"))
    qf(finished, "withdraw", "cutoff", FIRST, "--reason", "a typo")
    printed = " ".join(qf(finished, "run", "--cutoff", "2010-12-31").split())
    assert f"with its labels known: the cutoff {FIRST} (a typo)" in printed and "superseded labels" in printed
    assert sql(finished, "FROM training_sets WHERE cutoff = '2010-12-31'").is_empty()
    assert sql(finished, LABELS.format(FIRST)).is_empty()
    assert column(finished, "SELECT DISTINCT cutoff FROM label_history WHERE withdrawn") == [FIRST]
    assert qf_rows(finished, "status")[0]["stage"] == "withdrawn"
    assert "was withdrawn" in refusal(finished, "run", "--cutoff", FIRST)
    assert "a typo" in Path(qf(finished, "report").strip()).read_text()
    assert (finished / "ledger.jsonl").read_bytes().startswith(ledger)
    assert f"Verified {seals + 1} seals" in qf(finished, "verify")
    qf(finished, "withdraw", "cutoff", FIRST, "--undo")
    assert len(sql(finished, LABELS.format(FIRST))) and sql(finished, "FROM withdrawals").is_empty()


@pytest.mark.long
def test_a_set_a_forecast_and_a_rater_can_be_withdrawn(finished):
    def scored(name):
        return {row[name] for row in qf_rows(finished, "evaluate")}

    theirs = labelled_questions([SECOND]).with_columns(p_one=0.5, p_two=0.4)
    theirs.drop("addressed").write_csv(finished / "theirs.csv")
    qf(finished, "import", finished / "theirs.csv")
    qf(finished, "run")
    theirs["question_id", "addressed"].write_csv(finished / "panel.csv")
    qf(finished, "import", finished / "panel.csv", "--name", "theirs", "--instrument", "Panel")
    assert "Panel" in scored("instrument") and {"outside:p_one", "v2"} <= scored("model")

    for kind, name in [("forecast", "p_one"), ("forecast", "v2"), ("rater", "panel")]:
        qf(finished, "withdraw", kind, name)
    qf(finished, "run")
    assert "Panel" not in scored("instrument") and not {"outside:p_one", "v2"} & scored("model")
    assert column(finished, "SELECT DISTINCT model FROM predictions WHERE withdrawn ORDER BY 1") == [
        "outside:p_one",
        "v2",
    ]
    qf(finished, "withdraw", "set", "theirs")
    assert scored("question_set") == {"generated"} and "the set theirs" in attempt(finished, "evaluate").stderr
    assert "was withdrawn" in refusal(finished, "import", finished / "theirs.csv")
    assert "is a baseline" in refusal(finished, "withdraw", "forecast", "persistence")
    assert "It has: generated, theirs" in refusal(finished, "withdraw", "set", "thiers")


def test_a_withdrawn_cutoff_leaves_imported_labels_of_the_same_day(ingested):
    labelled_questions([FIRST]).write_csv(ingested / "panel.csv")
    qf(ingested, "import", ingested / "panel.csv", "--instrument", "panel")
    qf(ingested, "withdraw", "cutoff", FIRST)
    assert len(StudyFolder(ingested).ledger.labellings()) == 1 and len(sql(ingested, "FROM labels"))
