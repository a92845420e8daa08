"""Opening a study's embedder, and embedding a past window."""

from collections.abc import Callable
from datetime import date

import polars as pl

from qforecast_assets.common.canonical import digest_of
from qforecast_assets.common.errors import QforecastError
from qforecast_assets.literature.corpus.literature import Literature
from qforecast_assets.literature.embeddings import lsa, minilm_fast
from qforecast_assets.literature.embeddings.embedder import Embedder
from qforecast_assets.literature.embeddings.lsa import Lsa
from qforecast_assets.literature.embeddings.minilm import THRESHOLDS, MiniLM
from qforecast_assets.literature.embeddings.minilm_fast import FittedMap
from qforecast_assets.literature.embeddings.space import Space, calibrate, embed_past
from qforecast_assets.literature.papers.stage import fetch_earlier_versions
from qforecast_assets.study.folder import StudyFolder
from qforecast_assets.study.settings import FAST_MINILM, openai_model
from qforecast_assets.study.storage import tables
from qforecast_assets.study.storage.store import Key


def open_space(study: StudyFolder) -> Space:
    if sealed := study.ledger.fixed_parts():
        return sealed_space(study, sealed)
    if study.settings.embedder == "lsa":
        return lsa_space(study, study.first_day)
    if study.settings.embedder == FAST_MINILM:
        return Space(MiniLM(), *THRESHOLDS, shortcut=fitted_map(study, study.first_day))
    embedder = pretrained(study)
    if embedder.thresholds:
        return Space(embedder, *embedder.thresholds)
    return Space(embedder, *calibrate(embedder, Literature(study).past(study.first_day)), study.first_day)


def sealed_space(study: StudyFolder, sealed: dict[str, str]) -> Space:
    name, shortcut = sealed["embedder"], None
    embedder = stored_lsa(study, name.split("-")[-2]) if study.settings.embedder == "lsa" else pretrained(study)
    if day := sealed.get("map_fitted_through"):
        shortcut = stored_map(study, name.split("-")[-2], date.fromisoformat(day))
    low, high = map(float, sealed["thresholds"].split())
    space = Space(embedder, low, high, study.fitted_through, shortcut)
    if space.name != name:
        raise QforecastError(f"The study was sealed with {name}, not {space.name}. Run `qforecast verify`.")
    return space


def fitted_parts(space: Space) -> list[tuple[tables.Table, Key]]:
    """What the study stores of its embedder, for a seal to name."""
    if space.shortcut:
        return [(tables.TOKEN_VECTORS, [space.shortcut.key])]
    return [(tables.LSA_TERMS, [space.embedder.key])] if isinstance(space.embedder, Lsa) else []


def pretrained(study: StudyFolder) -> Embedder:
    if not openai_model(study.settings.embedder):
        return MiniLM()
    from qforecast_assets.literature.embeddings.openai import OpenAIEmbedder

    return OpenAIEmbedder(study.model_access, study.settings.embedder)


def latest_papers(study: StudyFolder, day: date, most: int) -> pl.DataFrame:
    """Of any subfield, as they stood on the day."""
    fetch_earlier_versions(study, day)
    literature = Literature(study)

    def choose() -> list[pl.DataFrame]:
        windows = [window for _, window in literature.period(date.min, day).items()]
        papers = pl.concat(window.papers.select("published", "version_id", text=window.texts) for window in windows)
        return [papers.unique("version_id").sort("published", "version_id").tail(most)]

    return study.scratch(f"latest-{most}", [literature.state, day], choose)[0]


def fit_once(
    study: StudyFolder, table: tables.Table, papers: pl.DataFrame, fit: Callable[[pl.Series], pl.DataFrame]
) -> str:
    """The key under which the fit to these papers is stored."""
    key = digest_of(papers["version_id"].to_list())[:16]
    with study.lock(table.name):
        if not study.store.has(table, [key]):
            study.store.write(table, [key], fit(papers["text"]))
    return key


def stored_map(study: StudyFolder, key: str, day: date) -> FittedMap:
    return FittedMap(key, study.store.read(tables.TOKEN_VECTORS, [key]), day)


def fitted_map(study: StudyFolder, day: date) -> FittedMap | None:
    papers = latest_papers(study, day, minilm_fast.MAX_PAPERS)
    if len(papers) < minilm_fast.MIN_PAPERS:
        return None
    return stored_map(study, fit_once(study, tables.TOKEN_VECTORS, papers, minilm_fast.fit_map), day)


def stored_lsa(study: StudyFolder, key: str) -> Lsa:
    return Lsa(key, study.store.read(tables.LSA_TERMS, [key]))


def lsa_space(study: StudyFolder, day: date) -> Space:
    papers = latest_papers(study, day, lsa.MAX_PAPERS)
    if len(papers) < lsa.MIN_PAPERS:
        raise QforecastError(
            f"lsa is fitted on subfield papers up to {day}, and there are only {len(papers)}. "
            "Start from a later cutoff, or ingest earlier papers."
        )
    embedder, literature = stored_lsa(study, fit_once(study, tables.LSA_TERMS, papers, lsa.fit_lsa)), Literature(study)

    def thresholds() -> list[pl.DataFrame]:
        return [pl.DataFrame([calibrate(embedder, literature.past(day))], orient="row")]

    low, high = study.scratch("lsa", [literature.state, study.basis, day], thresholds)[0].row(0)
    return Space(embedder, low, high, day)


def embed_cutoff(study: StudyFolder, cutoff: date) -> pl.DataFrame:
    return embed_past(open_space(study), Literature(study).recorded_past(cutoff))
