"""Small simulated studies, and the ways in which users drive them."""

import json
import os
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from datetime import date
from functools import cache
from pathlib import Path

import dagster as dg
import httpx
import polars as pl
import pytest
import tomlkit
from click.testing import CliRunner

from qforecast_assets import create_study
from qforecast_assets.cli import cli
from qforecast_assets.literature.papers.stage import ingest_papers
from qforecast_assets.orchestration.assemble import build_definitions
from qforecast_assets.orchestration.execution import QUIET
from qforecast_assets.orchestration.home import open_instance
from qforecast_assets.orchestration.sensors import watch_cutoffs
from qforecast_assets.planning.freshness import query_study
from qforecast_assets.study.folder import StudyFolder
from qforecast_tests.simulation.literature import FIELD_FILE, simulate_papers

TESTS = Path(__file__).parent
FIRST, SECOND, LAST = date(2005, 12, 31), date(2008, 12, 31), date(2011, 12, 31)
LOCAL = "retrieval/local-v1/3y"
FORECAST = ["corpus", "embeddings", "questions", "features", "training_set", "predictions"]
# Nothing listens on this port, so no test can reach a real service by accident.
CLOSED = "http://127.0.0.1:9"
OFFLINE = dict.fromkeys(["hub_url", "oai_url", "atom_url", "semantic_scholar_url", "openalex_url"], CLOSED) | {
    "pace": 0
}


@cache
def papers(last=LAST):
    """The same literature, as far as it had got by a day."""
    return simulate_papers(2400, last=date(2015, 12, 31)).filter(pl.col("published") <= last)


def real_data(name):
    if "QFORECAST_TEST_DATA" not in os.environ:
        pytest.skip("QFORECAST_TEST_DATA does not name the folder of real data")
    return Path(os.environ["QFORECAST_TEST_DATA"]) / name


def shared_folder(tmp_path_factory):
    """The same for all test processes."""
    base = tmp_path_factory.getbasetemp()
    return base.parent if "PYTEST_XDIST_WORKER" in os.environ else base


def new_study(root, cutoffs=(FIRST, SECOND, LAST), field=FIELD_FILE, **choices):
    services = OFFLINE | choices.pop("services", {})
    choices = {"horizon_years": 3, "embedder": "lsa", "attention": False, "services": services} | choices
    # The published design, by subfield. outcomes/test_whole_field.py has the defaults.
    judge = "local-v1" if choices["embedder"] == "lsa" else "local-v2"
    choices = {"generator": "template-v2", "candidates": "wording", "judge": judge} | choices
    return create_study(root, field=field, cutoffs=cutoffs, **choices).path


def add_papers(root, frame, complete_through):
    frame.write_parquet(root / "input.parquet")
    ingest_papers(StudyFolder(root), [root / "input.parquet"], complete_through)
    return root


def edit_settings(root, **changes):
    document = tomlkit.parse((root / "qforecast.toml").read_text())
    for name, value in changes.items():
        if isinstance(value, dict):
            document[name].update(value)
        else:
            document[name] = value
    (root / "qforecast.toml").write_text(tomlkit.dumps(document))


def attempt(root, *arguments):
    return CliRunner().invoke(cli, ["-C", str(root), *map(str, arguments)], catch_exceptions=False)


def qf(root, *arguments):
    result = attempt(root, *arguments)
    assert result.exit_code == 0, result.output
    return result.stdout


def qf_rows(root, *arguments):
    return json.loads(qf(root, *arguments, "--format", "json"))


def refusal(root, *arguments):
    result = attempt(root, *arguments)
    assert result.exit_code != 0, result.output
    return result.stderr


def spawn(root, *arguments, **options):
    command = [sys.executable, "-m", "qforecast_assets", "-C", str(root), *map(str, arguments)]
    return subprocess.Popen(command, text=True, **{"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT} | options)


def wait_until(condition, seconds=240):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.05 if seconds < 100 else 0.3)
    return result


def sql(root, query):
    return query_study(StudyFolder(root), query)


def column(root, query):
    return sql(root, query).to_series().to_list()


def prediction_digests(root):
    parts = StudyFolder(root).ledger.frozen_parts()
    return {part: digest for part, digest in parts.items() if part.startswith("predictions/")}


def materialize(root, assets, cutoff, **tags):
    """Through Dagster directly, as the UI does, with no command to put the steps in order."""
    with open_instance(StudyFolder(root)) as instance:
        instance.add_dynamic_partitions("cutoff", [str(cutoff)])
        job = build_definitions(root).resolve_implicit_global_asset_job_def()
        selection = [dg.AssetKey(name) for name in assets]
        return job.execute_in_process(QUIET, instance, str(cutoff), False, asset_selection=selection, tags=tags)


def tick(root, instance):
    """What the UI's daemon does every few seconds to keep in step with the study. Returns its remark."""
    with dg.build_sensor_context(instance) as context:
        return watch_cutoffs(context, StudyFolder(root)).skip_reason.skip_message


def wait_of(result):
    """Why a run that ended green left an asset undone."""
    assert result.success
    return result.get_asset_observation_events()[-1].asset_observation_data.asset_observation.metadata["not_done"].value


def failure_of(result):
    assert not result.success
    return next(event for event in result.all_events if event.is_step_failure).event_specific_data.error.to_string()


def tamper(root, pattern, **changes):
    """Change the first row of a stored part behind the product's back."""
    path = min(path for path in (root / "data").glob(pattern) if not path.name.startswith("_"))
    first = pl.int_range(pl.len()) == 0
    edits = [pl.when(first).then(value).otherwise(name).alias(name) for name, value in changes.items()]
    pl.read_parquet(path, glob=False).with_columns(edits).write_parquet(path)


def simulated_citations():
    """Each paper cites the earlier ones on its topic."""
    ids = papers(date(2015, 12, 31)).select("id", "topic")
    pairs = ids.join(ids, on="topic").filter(pl.col("id") > pl.col("id_right"))
    return pairs.select(citing="id", cited="id_right")


def labelled_questions(cutoffs=(date(2004, 12, 31), date(2006, 12, 31))):
    """Simulated questions on single topics, addressed if the topic had three more papers in five years."""
    everything, frames = papers(date(2015, 12, 31)), []
    for cutoff in cutoffs:
        later = pl.col("published").is_between(cutoff, cutoff.replace(year=cutoff.year + 5), closed="right")
        topics = everything.with_columns(addressed=later.sum().over("topic") >= 3).filter(pl.col("published") <= cutoff)
        frames.append(
            topics.unique("topic", keep="last", maintain_order=True).select(
                "addressed",
                question_id=pl.col("topic") + f"-{cutoff.year}",
                question=pl.format("What explains {}?", pl.col("title").str.to_lowercase()),
                source=pl.when(pl.int_range(pl.len()) % 2 == 0).then(pl.lit("survey")).otherwise(pl.lit("workshop")),
                cutoff_date=cutoff,
            )
        )
    return pl.concat(frames)


def schedule_tick(root, name):
    definitions = build_definitions(root)
    with dg.build_schedule_context(
        open_instance(StudyFolder(root)), repository_def=definitions.get_repository_def()
    ) as context:
        return definitions.resolve_schedule_def(name).evaluate_tick(context)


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


def register(root, cohort, bar=0.5):
    (root / "claims.toml").write_text(CLAIMS.format(cohort=cohort, bar=bar))
    qf(root, "register", root / "claims.toml")


@contextmanager
def serving(root):
    """The real UI. Yields a function that asks its GraphQL API."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]

    def ask(query, **variables):
        with suppress(httpx.TransportError):
            body = {"query": query, "variables": variables}
            return httpx.post(f"http://127.0.0.1:{port}/graphql", json=body, timeout=60).json()["data"]

    with (root / "ui.log").open("w") as output, spawn(root, "ui", "--port", port, stdout=output) as ui:
        try:
            wait_until(lambda: (ask("{ assetNodes { id } }") or {}).get("assetNodes"))
            yield ask
        finally:
            ui.terminate()
