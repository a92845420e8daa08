import shutil

import pytest
from filelock import FileLock
from hypothesis import settings

from qforecast_assets.common.errors import ServiceError
from qforecast_assets.literature.embeddings import minilm
from qforecast_assets.literature.relevance import cross_encoder
from qforecast_tests.helpers import CLOSED, LAST, add_papers, new_study, papers, qf, shared_folder

settings.register_profile("seeded", derandomize=True, max_examples=40, deadline=None, database=None)
settings.load_profile("seeded")
# They need a download, a long run or a browser.
SLOW_FIXTURES = {"contest", "counted", "downloaded", "everything", "phone"}


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if SLOW_FIXTURES & set(item.fixturenames):
            item.add_marker("slow")


@pytest.fixture(autouse=True)
def private_environment(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("QFORECAST_CACHE", str(tmp_path_factory.mktemp("cache")))
    monkeypatch.setenv("OPENAI_BASE_URL", CLOSED)
    for name in ("OPENAI_API_KEY", "SEMANTIC_SCHOLAR_API_KEY", "OPENALEX_API_KEY", "DAGSTER_HOME"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def template(tmp_path_factory, tmp_path):
    """Copies a study that is built once for all test processes."""
    shared = shared_folder(tmp_path_factory)

    def copy(name, build):
        with FileLock(shared / f"{name}.lock"):
            if not (shared / f"{name}.built").exists():
                shutil.rmtree(shared / name, ignore_errors=True)
                build(shared / name)
                (shared / f"{name}.built").touch()
        return shutil.copytree(shared / name, tmp_path / name)

    return copy


@pytest.fixture
def ingested(template):
    """Three cutoffs with papers up to the last, and nothing run."""

    def build(root):
        add_papers(new_study(root), papers(), LAST)
        qf(root, "ingest", "--complete-through", LAST)

    return template("ingested", build)


@pytest.fixture
def finished(template):
    """The same, run: the first cutoff only trains, the second is a backtest, the last is embargoed."""
    return template("finished", lambda root: qf(add_papers(new_study(root), papers(), LAST), "run"))


@pytest.fixture
def downloaded(tmp_path_factory, monkeypatch):
    """These tests share a cache, so that each pair is read once."""
    monkeypatch.setenv("QFORECAST_CACHE", str(shared_folder(tmp_path_factory) / "readings"))
    try:
        cross_encoder.RELEVANCE.opened, minilm.load()
    except ServiceError:
        pytest.skip("The pretrained models cannot be downloaded")
