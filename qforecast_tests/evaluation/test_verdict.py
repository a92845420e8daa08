"""A forecast is never shown without the verdict on it, and that is the same everywhere (rule 11)."""

import csv
import json
import re
import shutil
from datetime import date

import dagster as dg
import numpy as np
import polars as pl
import pytest
from bs4 import BeautifulSoup
from sklearn.metrics import roc_auc_score

from qforecast_assets import QforecastError, Study
from qforecast_assets.orchestration.home import open_instance
from qforecast_assets.study.folder import StudyFolder
from qforecast_assets.study.storage import tables
from qforecast_assets.study.storage.store import Store
from qforecast_assets.targets.attention import groups
from qforecast_tests.evaluation.test_flattery import SCORED
from qforecast_tests.helpers import FIRST, LAST, SECOND, TESTS, add_papers, attempt, new_study, papers, qf, sql, tick

pytestmark = pytest.mark.slow
QUESTION = "Why do ember stars flicker?"


def flat(text):
    return " ".join(text.split())


def in_ui(root, asset, cutoff=None):
    """The text that the asset shows once the UI's sensor has caught up."""
    with open_instance(StudyFolder(root)) as instance:
        tick(root, instance)
        wanted = dg.AssetRecordsFilter(dg.AssetKey(asset), [str(cutoff)] if cutoff else None)
        (record,) = instance.fetch_materializations(wanted, limit=1).records
    return {name: entry.value for name, entry in record.asset_event.metadata.items()}


def in_report(root):
    return flat(BeautifulSoup((root / "report.html").read_text(), "lxml").select_one("#trust").get_text(" "))


def says(text, verdict):
    parts = [verdict.subject, verdict.grade, verdict.reason, verdict.evidence, *verdict.cautions, verdict.basis]
    return all(part in flat(text) for part in parts)


@pytest.mark.parametrize(
    ("outcome", "model", "metric", "asset", "commands"),
    [
        ("uptake", "v4", "auc_no_controls", "predictions", []),
        ("attention", "growth", "auc_same_cutoff", "attention_forecast", ["questions", "watch"]),
    ],
)
def test_the_terminal_the_ui_the_report_and_python_give_one_verdict(both, outcome, model, metric, asset, commands):
    study = Study(both)
    verdict = study.verdict(outcome)
    stored = study.findings().metrics.filter(pl.col("cutoff").is_null(), pl.col("versus").is_null(), metric=metric)
    own = stored.filter(model=model, question_set=verdict.question_set).row(0, named=True)
    assert (verdict.model, verdict.figures.auc.value, verdict.figures.auc.low) == (model, own["value"], own["low"])
    # Too few outcomes for an interval give no figure to quote.
    assert bool(verdict.evidence) == (own["low"] is not None)
    assert verdict.cautions and verdict in study.findings().trust

    question = study.questions().drop_nulls("probability")["question"][0]
    assert f"{verdict.summary} Standing: {verdict.standing}." in flat(qf(both, "run"))
    for command in [["evaluate"], ["score", question], *([name] for name in commands)]:
        assert flat(str(verdict)) in flat(qf(both, *command)), command
    assert says(in_ui(both, "metrics")[outcome], verdict) and says(in_ui(both, "report")[outcome], verdict)
    assert says(in_ui(both, asset, LAST)["verdict"], verdict)
    assert says(in_report(both), verdict)


@pytest.mark.parametrize("command", [["run"], ["evaluate"], ["questions"], ["watch", "2008"], ["score", QUESTION]])
def test_a_program_gets_the_table_alone_and_the_verdict_beside_it(both, command):
    as_json, as_csv = (attempt(both, *command, "--format", style) for style in ("json", "csv"))
    assert json.loads(as_json.stdout) and len({len(row) for row in csv.reader(as_csv.stdout.splitlines())}) == 1
    assert all("How far to trust" in done.stderr and "How far" not in done.stdout for done in (as_json, as_csv))


def test_beating_a_rule_that_is_worse_than_chance_is_not_called_better(tmp_path, monkeypatch):
    """The outcomes and the models' probabilities are replaced, before they are stored, by ones of a chosen skill."""
    write, chance = Store.write, np.random.default_rng(0)

    def with_chosen_skill(store, table, key, frame, *others, **constants):
        if table in (tables.PREDICTIONS, tables.LABELS):
            fell = np.array([sum(name.encode()) % 2 == 0 for name in frame["question_id"]], bool)
            wrongness = {"growth": 0.12, "persistence": 0.45}.get(key[-1], 0)
            frame = frame.with_columns(addressed=~fell, probability=0.5 * chance.random(len(frame)) + wrongness * fell)
        return write(store, table, key, frame, *others, **constants)

    monkeypatch.setattr(Store, "write", with_chosen_skill)
    # The simulated topics are too few for an interval unless each question is resampled alone.
    monkeypatch.setattr(groups, "WEAKEST_LINK", 2)
    root = add_papers(new_study(tmp_path / "poor", [SECOND], attention=True, question_sets=[]), papers(), LAST)
    printed = flat(qf(root, "run"))
    aucs = sql(root, "FROM metrics WHERE cutoff IS NULL AND model = 'growth' AND metric = 'auc' ORDER BY versus")
    gain, auc = aucs.filter(question_set="census").to_dicts()
    assert auc["value"] < 0.5 and gain["low"] > 0
    assert "Not shown to beat chance" in printed and "better" not in printed


def test_the_ui_gives_no_figure_without_the_simple_rules_and_the_repeats(finished):
    real = sql(finished, SCORED).filter(pl.col("source") != "control")
    rule = sql(finished, SCORED.replace("'v4'", "'persistence'")).filter(pl.col("source") != "control")
    ours, theirs = (100 * roc_auc_score(rows["addressed"], rows["probability"]) for rows in (real, rule))
    shown = in_ui(finished, "metrics")["uptake"]
    assert re.search(
        rf"{ours:.0f} times in 100, where a coin would manage 50 and the simple rule {theirs:.0f}\.", shown
    )
    assert f"{real['repeat'].sum()} of the {len(real)} tested questions" in shown


def test_the_verdict_follows_the_ledger_and_the_checks_without_a_run(both):
    study = Study(both)
    assert study.verdict().outcome == "attention" and study.verdict(model="v4").outcome == "uptake"
    assert study.verdict("attention", question_set="generated").question_set == "generated"
    assert study.verdict("uptake", model="v3").grade == "Untested"
    assert "Untested" in qf(both, "score", QUESTION, "--model", "v3")
    for mistake, message in [({"outcome": "fame"}, "attention, uptake"), ({"model": "v99"}, "No forecast by v99")]:
        with pytest.raises(QforecastError, match=message):
            study.verdict(**mistake)

    assert not study.verdict().placebos.shows_skill
    failed = sql(both, "FROM validity WHERE placebo IS NOT NULL").with_columns(value=0.7, low=0.6)
    StudyFolder(both).store.write(tables.VALIDITY, ["placebo_check"], failed)
    assert study.verdict().placebos.shows_skill and study.verdict("uptake").placebos is None
    assert "it still ranked rightly 70 times in 100" in flat(qf(both, "questions"))

    for cutoff in (FIRST, SECOND):
        study.withdraw("cutoff", cutoff)
    assert "Untested" in qf(both, "questions") and study.verdict("uptake").grade == "Untested"


def test_a_forecast_that_was_never_sealed_is_untested(tmp_path):
    root = add_papers(new_study(tmp_path / "new", [LAST], attention=True), papers(), LAST)
    printed = qf(root, "questions")
    assert "likely to rise" in printed and "Untested" in printed and "not been tested" in flat(printed)
    assert "in other fields" in flat(printed)


def test_themes_have_a_verdict_of_their_own(both):
    census, themes, _ = Study(both).findings().trust
    assert (census.question_set, themes.question_set, themes.placebos.question_set) == ("census", "themes", "themes")
    assert themes.figures.questions == len(sql(both, "FROM attention WHERE question_set = 'themes' AND ratio >= 0"))


def test_the_top_tenth_is_each_cutoffs_and_is_held_against_its_share_at_the_cutoff(both):
    rows = sql(
        both,
        """FROM attention JOIN predictions USING (cutoff, question_set, question_id)
        WHERE question_set = 'census' AND model = 'growth' AND attention.ratio IS NOT NULL""",
    )
    top = pl.concat(own.top_k(len(own) // 10, by="probability") for own in rows.partition_by("cutoff"))
    share = (top["share_after"] > top["share_now"]).mean()
    assert Study(both).verdict().figures.top_tenth_above_now.value == pytest.approx(share)


def test_the_verdict_says_whether_the_placebos_were_run(both):
    verdict = Study(both).verdict()
    assert verdict.placebos and "not been run" not in str(verdict)
    shutil.rmtree(both / "data" / "validity")
    assert "have not been run. `qforecast report`" in str(Study(both).verdict())


def test_a_superseded_count_is_shown_as_such_and_never_leads(tmp_path):
    shutil.unpack_archive(TESTS / "format_1_attention.zip", tmp_path)
    before = Study(tmp_path).verdict("attention")
    assert before.grade == "Superseded" and before.figures.auc is None
    assert "Superseded" not in qf(tmp_path, "run")
    printed = flat(qf(tmp_path, "evaluate"))
    assert "query-v1" in Study(tmp_path).verdict("attention").instrument
    assert printed.index("attention/query-v1") < printed.index("Superseded. Which questions will rise?")
    standings = sql(tmp_path, "SELECT DISTINCT instrument, standing FROM metrics").rows()
    assert all(("near40" in instrument) == ("is superseded by" in standing) for instrument, standing in standings)


def test_provisional_labels_are_a_caution(both):
    qf(both, "run", "--cutoff", date(2009, 12, 31))
    attention, *_, uptake = Study(both).findings().trust
    for verdict, asset in [(attention, "attention_forecast"), (uptake, "predictions")]:
        # That forecast was sealed before these labels were made.
        assert says(in_ui(both, asset, LAST)["verdict"], verdict)
        assert any("provisional" in caution for caution in verdict.cautions)
        assert "2009-12-31 provisional (2.0 y)" in str(verdict.standing)
