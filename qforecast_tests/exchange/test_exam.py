"""A judge's exam. The questions, their "gpt-4o" labels and the model that sits it are all simulated."""

import json
from datetime import date

import polars as pl
import pytest
from sklearn.metrics import cohen_kappa_score

from qforecast_assets.exchange.imports.options import Options
from qforecast_assets.exchange.imports.question_sets import import_file
from qforecast_assets.study.folder import StudyFolder
from qforecast_tests.helpers import LAST, add_papers, attempt, labelled_questions, new_study, papers, refusal, sql
from qforecast_tests.simulation.literature import FIELD_FILE
from qforecast_tests.standins.language_model import LanguageModel, completion

EXAM = "agreement", "--against", "published", "--format", "json"
PUBLISHED = labelled_questions([date(2004, 12, 31), date(2008, 12, 31)])


@pytest.fixture
def study_through(tmp_path):
    (tmp_path / "field.toml").write_text(FIELD_FILE.read_text().replace('name = "', 'name = "astro-ph"  # "', 1))
    PUBLISHED.write_ndjson(tmp_path / "published.jsonl")
    root = new_study(tmp_path / "study", field=tmp_path / "field.toml")

    def through(day):
        options = Options(instrument="gpt-4o", horizon_years=5)
        import_file(StudyFolder(add_papers(root, papers(day), day)), tmp_path / "published.jsonl", options)
        return root

    return through


def test_a_model_is_marked_on_the_windows_that_the_corpus_holds_whole(study_through, monkeypatch):
    root, said = study_through(LAST), {}

    def answer(body):
        data = json.loads(body["messages"][1]["content"])
        if len(data["question"]) % 10 == 0:
            return completion(None, refusal="No.")
        said[data["question"]] = yes = len(data["question"]) % 3 > 0
        relations = dict.fromkeys(data["papers"], "direct" if yes else "unrelated")
        return completion(
            json.dumps(relations | {"status": "answered" if yes else "not_addressed", "rationale": "So."})
        )

    with LanguageModel() as endpoint:
        endpoint.override = answer
        monkeypatch.setenv("OPENAI_BASE_URL", endpoint.url)
        result = attempt(root, *EXAM, "--judge", "openai:judge")
    (mark,) = json.loads(result.stdout)
    first = PUBLISHED.filter(pl.col("cutoff_date").dt.year() == 2004)
    answered = first.filter(pl.col("question").is_in(list(said)))
    theirs = [said[question] for question in answered["question"]]
    assert (mark["rater_a"], mark["rater_b"], mark["n"]) == ("gpt-4o", "judge@r1", len(answered))
    assert mark["kappa"] == pytest.approx(cohen_kappa_score(answered["addressed"], theirs))
    assert mark["rate_b"] == pytest.approx(sum(theirs) / len(theirs))
    assert f"no verdict on {len(first) - len(answered)}," in result.stderr
    assert sql(root, "FROM labels WHERE NOT imported").is_empty()


def test_a_corpus_that_ends_early_is_declared_or_refused(study_through):
    assert "lacks too many" in refusal(study_through(date(2005, 12, 31)), *EXAM)
    result = attempt(study_through(date(2008, 12, 31)), *EXAM, "--sample", 20)
    assert "fewer papers than gpt-4o did" in result.stderr
    assert [(row["rater_b"], row["n"]) for row in json.loads(result.stdout)] == [("local-v1", 20)]


def test_another_field_has_no_exam(ingested):
    assert "astro-ph's" in refusal(ingested, *EXAM)
