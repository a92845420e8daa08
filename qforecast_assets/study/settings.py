"""The contents of qforecast.toml."""

import re
from datetime import date
from pathlib import Path
from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from qforecast_assets.common.errors import QforecastError
from qforecast_assets.common.service_settings import LanguageModels, Network
from qforecast_assets.common.toml_files import Section, read_toml, validate
from qforecast_assets.study.cohort import GENERATED

FORMAT_VERSION = 1
PUBLISHED_CUTOFFS = [date(year, 12, 31) for year in (2012, 2014, *range(2016, 2024))]
PUBLISHED_INSTRUMENT = "gpt-4o"
PUBLISHED_EMBEDDER = "text-embedding-3-small"
PUBLISHED_HORIZON_YEARS = 5
OPENAI_CHOICE = r"openai:[\w./:@+-]{1,80}"
FAST_MINILM = "minilm-fast"
LOCAL_JUDGES = LOCAL_V1, LOCAL_V2, LOCAL_V3 = "local-v1", "local-v2", "local-v3"
FROM_CENSUS = "census"
# Rule 8: these are sealed beside every forecast.
BASELINES = ("constant", "source_prior", "persistence")
# The same as `persistence`, by another judge or over the whole field. A study that is labelled so seals it too.
MATCHING_BASELINES = PERSISTENCE_V2, PERSISTENCE_V3, PERSISTENCE_FIELD = (
    "persistence_v2",
    "persistence_v3",
    "persistence_field",
)
GROWTH = "growth"
MODELS_IF_UNLISTED = (*BASELINES, "popularity", "v1", "v2", "v2_calibrated", "momentum", "v3", "v3_calibrated", "v4")
# Features of different cohorts are comparable only while these stay the same.
FIXED_BY_FIRST_SEAL = ("horizon_years", "past_years", "embedder", "feature_coder", "seed")
FIXED_BY_ANY_SEAL = ("horizon_years", "past_years")


def local_or_openai(*local: str) -> AfterValidator:
    def validate_choice(value: str) -> str:
        if value not in local and not re.fullmatch(OPENAI_CHOICE, value, re.ASCII):
            raise ValueError(f"{value!r} is not one of {', '.join(local)}, openai:MODEL")
        return value

    return AfterValidator(validate_choice)


def openai_model(choice: str) -> str | None:
    """The MODEL of an `openai:MODEL` setting."""
    return choice.removeprefix("openai:") if choice.startswith("openai:") else None


def matching_baseline(judge: str, over_field: bool) -> str:
    """The baseline that runs a local judge on the past, as the labels do on the future. A weaker one would flatter."""
    if judge == LOCAL_V3 or (judge == LOCAL_V2 and over_field):
        return PERSISTENCE_V3
    if judge == LOCAL_V2:
        return PERSISTENCE_V2
    return PERSISTENCE_FIELD if over_field else "persistence"


Url = Annotated[str, Field(pattern=r"^https?://\S+$"), AfterValidator(lambda url: url.rstrip("/"))]


class Services(Network):
    hub_url: Url = "https://huggingface.co"
    oai_url: Url = "https://oaipmh.arxiv.org/oai"
    atom_url: Url = "https://export.arxiv.org/api/query"
    semantic_scholar_url: Url = "https://api.semanticscholar.org/graph/v1"
    openalex_url: Url = "https://api.openalex.org"
    openalex_delay_days: int = Field(default=60, ge=0, le=730)
    openalex_look_back_days: int = Field(default=180, ge=0, le=100_000)
    use_snapshot: bool = True
    announcement_delay_days: int = Field(default=14, ge=0, le=365)


class Schedules(Section):
    harvest: str = Field(default="0 6 * * *", pattern=r"^\S+( \S+){4}$")
    citations: str = Field(default="0 8 * * 0", pattern=r"^\S+( \S+){4}$")


class Cluster(Section):
    executor: Literal["in_process", "celery"] = "in_process"
    workers: int = Field(default=2, ge=1, le=64)


PluginName = Annotated[str, Field(pattern=r"^[a-z][a-z0-9_]{0,29}$")]
PluginTarget = Annotated[str, Field(pattern=r"^[^\W\d]\w*(\.[^\W\d]\w*)*:[^\W\d]\w*$")]


class Plugins(Section):
    """Each is NAME = "module:object"."""

    models: dict[PluginName, PluginTarget] = {}
    features: dict[PluginName, PluginTarget] = {}
    questions: dict[PluginName, PluginTarget] = {}
    judges: dict[PluginName, PluginTarget] = {}


class Settings(Section):
    format_version: int = Field(ge=1)
    cutoffs: list[Annotated[date, Field(ge=date(1900, 1, 1), lt=date(3000, 1, 1))]] = Field(max_length=500)
    keep_up: bool | Literal["auto"] = "auto"
    horizon_years: int = Field(ge=1, le=50)
    past_years: int = Field(default=8, ge=1, le=50)
    seed: int = Field(default=0, ge=0)
    embedder: Annotated[str, local_or_openai(FAST_MINILM, "minilm", "lsa")]
    generator: Annotated[str, local_or_openai(FROM_CENSUS, "template-v2", "template")]
    judge: str = Field(min_length=1, max_length=100)
    candidates: Literal["field", "wording", "meaning"] = "wording"
    feature_coder: Annotated[str, local_or_openai("none")] = "none"
    train_on: str = Field(min_length=1, max_length=120)
    train_on_sets: list[str] = []
    models: list[str] = Field(default=list(MODELS_IF_UNLISTED), min_length=1)
    question_sets: list[str] = [GENERATED]
    attention: bool = False
    citations: str = Field(default="none", min_length=1)
    plugins: Plugins = Plugins()
    services: Services = Services()
    schedules: Schedules = Schedules()
    llm: LanguageModels = LanguageModels()
    cluster: Cluster = Cluster()

    @property
    def all_models(self) -> set[str]:
        # The citation label has the same judge, and never searches the field.
        matching = (matching_baseline(self.judge, over_field) for over_field in (False, self.candidates == "field"))
        return {*BASELINES, *matching, *self.models, *self.plugins.models}

    @property
    def own_sets(self) -> set[str]:
        """The question sets that the study draws at each of its cutoffs."""
        return {*self.question_sets, *self.plugins.questions}

    @property
    def on_cluster(self) -> bool:
        return self.cluster.executor == "celery"

    @property
    def fixed(self) -> dict[str, object]:
        return self.model_dump(include=set(FIXED_BY_FIRST_SEAL))


def load_settings(path: Path) -> Settings:
    values = read_toml(path)
    version = values.get("format_version")
    if isinstance(version, int) and version > FORMAT_VERSION:
        raise QforecastError(
            f"This study has format version {version}, and this qforecast reads up to {FORMAT_VERSION}. "
            "Upgrade qforecast to open it."
        )
    return validate(Settings, values, path)
