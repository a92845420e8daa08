import json
import threading
import time
from contextlib import ExitStack
from datetime import date
from types import SimpleNamespace

import polars as pl
import pytest
from huggingface_hub import constants, hf_hub_url

from qforecast_assets import Study
from qforecast_assets.common.cache import Cache
from qforecast_assets.doctor import examination
from qforecast_assets.doctor.services import KNOWN_PAPER
from qforecast_assets.exchange.imports.published import DATASETS, FILE
from qforecast_assets.literature.embeddings import minilm
from qforecast_assets.literature.relevance import cross_encoder
from qforecast_assets.study.folder import StudyFolder
from qforecast_tests.helpers import CLOSED, add_papers, attempt, edit_settings, new_study, papers
from qforecast_tests.standins.arxiv import Arxiv, as_records
from qforecast_tests.standins.authority import Authority
from qforecast_tests.standins.hub import simulated_published
from qforecast_tests.standins.language_model import LanguageModel, error
from qforecast_tests.standins.openalex import OpenAlex, as_work
from qforecast_tests.standins.semantic_scholar import SemanticScholar
from qforecast_tests.standins.server import StandIn

KEY = "sk-test-Zq81xWv5Lm20"
SERVICES = [
    *("arXiv snapshot", "arXiv OAI-PMH", "arXiv Atom", "Published training set", "MiniLM", "Cross-encoder"),
    *("Semantic Scholar", "Timestamp authority", "openai:writer", "openai:reasoner", "openai:vectors (embedder)"),
]


class Pretrained(StandIn):
    def respond(self, request):
        known = tuple(f"/{model.REPOSITORY}/resolve/{model.REVISION}/" for model in (minilm, cross_encoder))
        return (200, "{}", {"ETag": '"1"', "X-Repo-Commit": "2"}) if request.path.startswith(known) else (404, "")


def set_hf_endpoint(monkeypatch, url):
    """The library reads HF_ENDPOINT once, into both of these."""
    monkeypatch.setattr(constants, "ENDPOINT", url)
    monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", url + "/{repo_id}/resolve/{revision}/{filename}")
    assert hf_hub_url("a/b", "c").startswith(url) and hf_hub_url("a/b", "c", endpoint=CLOSED).startswith(CLOSED)


@pytest.fixture(autouse=True)
def no_real_hub(monkeypatch, tmp_path):
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
    set_hf_endpoint(monkeypatch, CLOSED)


@pytest.fixture
def world(tmp_path, monkeypatch):
    """A study that uses every service but OpenAlex, and healthy stand-ins for them."""
    paper = {"id": KNOWN_PAPER, "title": "A", "abstract": "B", "authors": "C", "categories": "astro-ph"}
    records = as_records(pl.DataFrame([paper | {"published": date.today()}]))
    with ExitStack() as stack:
        servers = {
            "arxiv": Arxiv(records, date.today()),
            "pretrained": Pretrained(),
            "scholar": SemanticScholar(pl.DataFrame({"citing": ["a"], "cited": [KNOWN_PAPER]}), KEY),
            "models": LanguageModel(KEY),
            "authority": Authority(tmp_path / "authority"),
        }
        world = SimpleNamespace(servers=[stack.enter_context(server) for server in servers.values()], **servers)
        world.arxiv.take_snapshot(records)
        world.arxiv.upload(DATASETS[0], {FILE: simulated_published(["glitches"]).write_ndjson().encode()})
        set_hf_endpoint(monkeypatch, world.pretrained.url)
        monkeypatch.setenv("OPENAI_BASE_URL", world.models.url)
        monkeypatch.setenv("OPENAI_API_KEY", KEY)
        monkeypatch.setenv("SEMANTIC_SCHOLAR_API_KEY", KEY)
        world.root = new_study(
            tmp_path / "study",
            field="astro-ph",
            horizon_years=5,
            train_on="gpt-4o",
            citations="semantic_scholar",
            embedder="openai:vectors",
            generator="openai:writer",
            judge="openai:reasoner",
            services=world.arxiv.services | {"semantic_scholar_url": world.scholar.url},
            llm={"prices": {"reasoner": {"input": 2, "output": 10}}},
        )
        yield world


def examine(world):
    options = "--timestamp", world.authority.url, "--ca", world.authority.root, "--format", "json"
    result = attempt(world.root, "doctor", *options)
    assert KEY not in result.output
    rows = json.loads(result.stdout)
    assert [row["service"] for row in rows] == SERVICES
    failed = {row["service"]: row["detail"] for row in rows if row["result"] != "ok"}
    assert result.exit_code == bool(failed)
    return failed, {row["service"]: row["detail"] for row in rows}


def contents(root):
    return {path.name: path.read_bytes() for path in root.rglob("*") if path.is_file() and path.suffix != ".lock"}


def test_healthy_services_pass_and_only_the_spend_changes(world):
    world.models.limits, world.models.models["writer"] = {"tokens": 30_000}, "2999-01-14"
    world.models.reasoning_tokens[None] = 5000
    Cache(f"model-{minilm.MiniLM.name}").put_many({"tokenizer": b"1", "graph": b"2"})
    before = contents(world.root)
    failed, details = examine(world)
    assert not failed
    assert "30,000 tokens a minute" in details["openai:writer"] and "2999-01-14" in details["openai:writer"]
    assert "$2 in and $10 out" in details["openai:reasoner"] and "reasons for more" in details["openai:reasoner"]
    assert "in the cache" in details["MiniLM"] and len(world.pretrained.requests) == 1
    assert {name for name, content in contents(world.root).items() if before.get(name) != content} == {"spend.jsonl"}
    assert 0 < StudyFolder(world.root).dollars_spent < 0.005


@pytest.mark.parametrize(
    "reply", [(503, "", {"Retry-After": 30}), (200, "<html>Sign in</html>"), error(400, None, f"Bad key {KEY}")]
)
def test_every_failure_is_reported_and_none_is_retried(world, reply):
    for server in world.servers:
        server.trouble = lambda request: reply
    assert list(examine(world)[0]) == SERVICES
    for server in world.servers:
        asked = [(request.path, request.body) for request in server.requests if request.path != "/models"]
        assert len(asked) == len(set(asked))


def test_each_fault_gets_its_own_remedy(world):
    world.arxiv.trouble = lambda request: {"/oai": (406, ""), "/api/query": world.arxiv.feed([])}.get(request.path)
    world.scholar.key, world.models.models["writer"] = "another", "2020-01-14"
    edit_settings(world.root, llm={"budget_dollars": 0})
    remedies = {
        "arXiv OAI-PMH": "limiting our rate (HTTP 406)",
        "arXiv Atom": "sent a feed without",
        "Semantic Scholar": "Check SEMANTIC_SCHOLAR_API_KEY",
        "openai:writer": "shut down on 2020-01-14",
        "openai:reasoner": "Raise budget_dollars",
    }
    failed, _ = examine(world)
    assert list(failed) == list(remedies) and all(remedies[name] in failed[name] for name in failed)


def test_services_that_hang_are_given_up_together(world, monkeypatch):
    monkeypatch.setattr(examination, "DEADLINE_SECONDS", 1)
    threads, released = set(threading.enumerate()), threading.Event()
    for server in world.servers:
        server.trouble = lambda request: released.wait(30) and (500, "")
    began = time.monotonic()
    failed, _ = examine(world)
    assert time.monotonic() - began < 10
    assert list(failed) == SERVICES and all("No answer came" in detail for detail in failed.values())
    released.set()
    for thread in set(threading.enumerate()) - threads:
        thread.join(5)


def test_models_are_not_asked_while_a_run_is_spending(world):
    found = []
    with StudyFolder(world.root).model_access.lock:
        other = threading.Thread(target=lambda: found.append(Study(world.root).doctor()))
        other.start()
        other.join()
    assert found[0].filter(result="failed")["service"].to_list() == SERVICES[-3:] and not world.models.requests


@pytest.mark.parametrize(("topic", "said"), [("T1", "has 1 work(s)"), ("T2", "Check that id")])
def test_a_field_from_openalex_asks_only_there(tmp_path, topic, said):
    with OpenAlex([as_work(1, "A title", "An abstract", date(2020, 1, 1))]) as server:
        root = new_study(tmp_path, field=f"openalex:{topic}", services={"openalex_url": server.url})
        ((service, _, detail),) = Study(root).doctor().rows()
    assert service == "OpenAlex" and said in detail


def test_a_study_of_files_uses_no_service(tmp_path):
    root = add_papers(
        new_study(tmp_path, field="astro-ph"), papers().head(20).with_columns(categories=pl.lit("astro-ph")), None
    )
    result = attempt(root, "doctor")
    assert result.exit_code == 0 and "no outside service" in result.stderr
