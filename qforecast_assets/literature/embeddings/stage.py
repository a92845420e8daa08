"""Opening a study's embedder, and embedding a past window."""

from datetime import date

import polars as pl

from qforecast_assets.common.canonical import digest_of
from qforecast_assets.common.errors import QforecastError
from qforecast_assets.literature.corpus.literature import Literature
from qforecast_assets.literature.embeddings.embedder import Embedder
from qforecast_assets.literature.embeddings.lsa import Lsa, fit_lsa, papers_to_fit
from qforecast_assets.literature.embeddings.minilm import MiniLM
from qforecast_assets.literature.embeddings.space import Space, calibrate, embed_past
from qforecast_assets.study.folder import StudyFolder
from qforecast_assets.study.storage import tables


def open_space(study: StudyFolder) -> Space:
    choice = study.settings.embedder
    if sealed := study.ledger.fixed_parts():
        embedder = stored_lsa(study, sealed["embedder"].split("-")[1]) if choice == "lsa" else pretrained(study)
        if embedder.name != sealed["embedder"]:
            raise QforecastError(
                f"The study was sealed with {sealed['embedder']}, not {embedder.name}. Run `qforecast verify`."
            )
        low, high = map(float, sealed["thresholds"].split())
        return Space(embedder, low, high, study.fitted_through)
    if choice == "lsa":
        return lsa_space(study, study.first_day)
    embedder = pretrained(study)
    if embedder.thresholds:
        return Space(embedder, *embedder.thresholds)
    return Space(embedder, *calibrate(embedder, Literature(study).past(study.first_day)), study.first_day)


def pretrained(study: StudyFolder) -> Embedder:
    if study.settings.embedder == "minilm":
        return MiniLM()
    from qforecast_assets.literature.embeddings.openai import OpenAIEmbedder

    return OpenAIEmbedder(study.model_access, study.settings.embedder)


def stored_lsa(study: StudyFolder, key: str) -> Lsa:
    return Lsa(key, study.store.read(tables.LSA_TERMS, [key]))


def fitted_lsa(study: StudyFolder, day: date) -> Lsa:
    papers = papers_to_fit(Literature(study).period(date.min, day))
    key = digest_of(papers["version_id"].to_list())[:16]
    with study.lock("lsa"):
        if not study.store.has(tables.LSA_TERMS, [key]):
            study.store.write(tables.LSA_TERMS, [key], fit_lsa(papers["text"]))
    return stored_lsa(study, key)


def lsa_space(study: StudyFolder, day: date) -> Space:
    literature = Literature(study)

    def fit() -> list[pl.DataFrame]:
        embedder = fitted_lsa(study, day)
        return [pl.DataFrame([(embedder.key, *calibrate(embedder, literature.past(day)))], orient="row")]

    key, low, high = study.scratch("lsa", [literature.state, study.basis, day], fit)[0].row(0)
    embedder = stored_lsa(study, key) if study.store.has(tables.LSA_TERMS, [key]) else fitted_lsa(study, day)
    return Space(embedder, low, high, day)


def embed_cutoff(study: StudyFolder, cutoff: date) -> pl.DataFrame:
    return embed_past(open_space(study).embedder, Literature(study).recorded_past(cutoff))
