"""Probes of the public services. Each says what it found, or raises QforecastError with the remedy."""

import tempfile
from collections.abc import Callable
from datetime import timedelta
from fnmatch import fnmatch
from functools import partial
from pathlib import Path
from types import ModuleType

from qforecast_assets.common.cache import Cache
from qforecast_assets.common.dates import today
from qforecast_assets.common.errors import QforecastError
from qforecast_assets.common.hub import Hub
from qforecast_assets.exchange.imports.published import fetch_published
from qforecast_assets.exchange.proof.timestamps import request_token
from qforecast_assets.literature.embeddings import minilm
from qforecast_assets.literature.papers.arxiv import atom, snapshot
from qforecast_assets.literature.papers.arxiv.harvest import read_page
from qforecast_assets.literature.papers.arxiv.oai import set_of
from qforecast_assets.literature.papers.arxiv.service import Arxiv
from qforecast_assets.literature.papers.openalex.client import OpenAlex, filter_for
from qforecast_assets.literature.papers.stored_history import read_history
from qforecast_assets.literature.relevance import cross_encoder
from qforecast_assets.outcomes.citations.scholar_ids import BY_ARXIV, require_enough_ids, scholar_ids
from qforecast_assets.outcomes.citations.semantic_scholar import SemanticScholar, fetch_records
from qforecast_assets.study.folder import StudyFolder
from qforecast_assets.study.settings import Services
from qforecast_assets.study.storage.tables import PAPER_VERSIONS
from qforecast_assets.targets.uptake.models import is_pretrained, reader_of
from qforecast_assets.targets.uptake.training.eligibility import needs_published_labels

Probe = Callable[[], str]
# Riess and others on the accelerating universe, which every service has.
KNOWN_PAPER = "astro-ph/9805201"
# Long enough to span a weekend, on which arXiv announces nothing.
RECENT = timedelta(days=3)


def remedy(setting: str) -> str:
    return f"Check the connection and {setting} in qforecast.toml, or try again later."


def probe_snapshot(services: Services) -> str:
    hub = Hub(services.hub_url, services, f"{remedy('hub_url')} With use_snapshot = false, the study does without it.")
    if files := [path for path in hub.dataset(snapshot.DATASET).files if fnmatch(path, "data/*.parquet")]:
        return f"{snapshot.DATASET} lists {len(files)} Parquet files."
    raise hub.fail(f"lists no Parquet files in {snapshot.DATASET}")


def probe_published(services: Services) -> str:
    with tempfile.TemporaryDirectory() as scratch:
        fetch_published(services, Path(scratch))
    return "It has the published cutoffs, with their questions and rates."


def probe_pretrained(services: Services, model: ModuleType, names: list[str], weights: str) -> str:
    from huggingface_hub import constants, get_hf_file_metadata, hf_hub_url, try_to_load_from_cache

    repository, revision = model.REPOSITORY, model.REVISION
    downloaded = all(
        try_to_load_from_cache(repository, file, revision=revision) for file in ("tokenizer.json", weights)
    )
    if downloaded or all(len(Cache(f"model-{name}").present(["tokenizer", "graph"])) == 2 for name in names):
        return "It is in the cache, and needs no download."
    # Models come from the library's own address, HF_ENDPOINT, and not from hub_url.
    advice = f"Try again online or, to do without it, {model.WITHOUT_IT} in qforecast.toml."
    hub, url = Hub(constants.ENDPOINT, services, advice), hf_hub_url(repository, weights, revision=revision)
    file = hub.call(lambda: get_hf_file_metadata(url, token=False, timeout=services.timeout_seconds), repository, 1)
    if not (file.commit_hash and file.etag):
        raise hub.fail("answered with a page that is not the model's")
    return f"{repository} can be downloaded."


def probe_oai(services: Services, category: str) -> str:
    name, since = set_of(category), today() - RECENT
    with Arxiv(services.oai_url, services, remedy("oai_url")) as arxiv:
        query = {"verb": "ListRecords", "metadataPrefix": "arXivRaw", "set": name, "from": str(since)}
        page = arxiv.request(read_page, params=query)
    if page.error not in (None, "noRecordsMatch"):
        raise arxiv.fail(f"answered {page.error} for the set {name}", "Check the categories in field.toml. ")
    return f"It lists {len(page.rows):,} record(s) of {name} since {since}."


def probe_atom(services: Services) -> str:
    with Arxiv(services.atom_url, services, remedy("atom_url")) as arxiv:
        if atom.ask(arxiv, [f"{KNOWN_PAPER}v1"]).texts:
            return f"It serves version 1 of {KNOWN_PAPER}."
    raise arxiv.fail(f"sent a feed without {KNOWN_PAPER}, as it may when it is busy")


def probe_openalex(services: Services, field: str) -> str:
    with OpenAlex(services) as openalex:
        openalex.remedy = remedy("openalex_url")
        page = openalex.first_page(f"{filter_for(field)},has_abstract:true")
    if not (page and page.works):
        raise QforecastError(f"OpenAlex lists no works with abstracts for {field}. Check that id in field.toml.")
    return f"It has {page.count:,} work(s) for {field}, asked {'with' if openalex.has_key else 'without'} a key."


def probe_semantic_scholar(study: StudyFolder, services: Services) -> str:
    if study.store.parts(PAPER_VERSIONS):
        papers = read_history(study)["paper_id"].unique().to_list()
        require_enough_ids(len(scholar_ids(study, papers)), len(papers))
    with SemanticScholar(services) as scholar:
        scholar.remedy = remedy("semantic_scholar_url")
        if not fetch_records(scholar, [BY_ARXIV + KNOWN_PAPER]):
            raise scholar.fail(f"does not find {KNOWN_PAPER} by its arXiv id")
    return f"It answers a batch, {'with' if scholar.has_key else 'without'} a key."


def probe_authority(services: Services, url: str, ca: Path | None) -> str:
    _, attested = request_token(services, url, b"qforecast doctor", ca)
    return f"Its token of {attested.time} verifies under {attested.root}."


def paper_probes(study: StudyFolder, services: Services) -> dict[str, Probe]:
    field, state = study.field, study.corpus_state
    if not state.source and study.store.parts(PAPER_VERSIONS):
        return {}  # Its papers come from files.
    if field.openalex:
        return {"OpenAlex": partial(probe_openalex, services, field.openalex)}
    if field.simulated or not field.categories:
        return {}
    probes: dict[str, Probe] = {}
    if services.use_snapshot and not (state.snapshot_last_edit or state.harvest_from):
        probes["arXiv snapshot"] = partial(probe_snapshot, services)
    probes["arXiv OAI-PMH"] = partial(probe_oai, services, field.categories[0])
    return probes | {"arXiv Atom": partial(probe_atom, services)}


def service_probes(study: StudyFolder, services: Services) -> dict[str, Probe]:
    """For the services that the study still needs, by name."""
    settings, probes = study.settings, paper_probes(study, services)
    if needs_published_labels(study):
        probes["Published training set"] = partial(probe_published, services)
    # A judge that reads pairs has its baseline among these.
    reads_pairs = [reader_of(model).name for model in settings.all_models if is_pretrained(model)]
    if reads_pairs or settings.embedder.startswith("minilm") or settings.candidates == "meaning":
        probes["MiniLM"] = partial(
            probe_pretrained, services, minilm, [minilm.MiniLM.name], "onnx/model_quantized.onnx"
        )
    if reads_pairs:
        weights = "model.safetensors"
        probes["Cross-encoder"] = partial(probe_pretrained, services, cross_encoder, reads_pairs, weights)
    if settings.citations == "semantic_scholar":
        probes["Semantic Scholar"] = partial(probe_semantic_scholar, study, services)
    return probes
