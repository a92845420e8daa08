"""The contents of qforecast.toml."""

import re
from datetime import date
from pathlib import Path
from typing import Annotated, Literal

from pydantic import AfterValidator, Field, field_validator

from qforecast_assets.common.errors import QforecastError
from qforecast_assets.common.toml_files import Section, read_toml, validate

FORMAT_VERSION = 1
PUBLISHED_CUTOFFS = [date(year, 12, 31) for year in (2012, 2014, *range(2016, 2024))]
PUBLISHED_INSTRUMENT = "gpt-4o"
PUBLISHED_EMBEDDER = "text-embedding-3-small"
PUBLISHED_HORIZON_YEARS = 5
MODEL_NAMES = (
    "constant", "source_prior", "persistence", "popularity", "v1", "v2", "v2_calibrated",
    "momentum", "v3", "v3_calibrated", "v4",
)  # fmt: skip
# Features of different cohorts are comparable only while these stay the same.
FIXED_BY_FIRST_SEAL = ("horizon_years", "past_years", "embedder", "feature_coder", "seed")


class InvalidChoice(QforecastError, ValueError):
    """Pydantic reports a ValueError with the setting's name."""


def validate_choice(value: str, *local: str) -> str:
    if value not in local and not re.fullmatch(r"openai:[\w./:@+-]{1,80}", value, re.ASCII):
        raise InvalidChoice(f"{value!r} is not one of {', '.join(local)}, openai:MODEL")
    return value


def local_or_openai(*local: str) -> AfterValidator:
    return AfterValidator(lambda value: validate_choice(value, *local))


def openai_model(choice: str) -> str | None:
    """The MODEL of an `openai:MODEL` setting."""
    return choice.removeprefix("openai:") if choice.startswith("openai:") else None


Url = Annotated[str, Field(pattern=r"^https?://\S+$"), AfterValidator(lambda url: url.rstrip("/"))]


class Services(Section):
    hub_url: Url = "https://huggingface.co"
    oai_url: Url = "https://oaipmh.arxiv.org/oai"
    atom_url: Url = "https://export.arxiv.org/api/query"
    semantic_scholar_url: Url = "https://api.semanticscholar.org/graph/v1"
    use_snapshot: bool = True
    announcement_delay_days: int = Field(default=14, ge=0, le=365)
    timeout_seconds: float = Field(default=120, gt=0)
    pace: float = Field(default=1, ge=0)


class Schedules(Section):
    harvest: str = Field(default="0 6 * * *", pattern=r"^\S+( \S+){4}$")
    citations: str = Field(default="0 8 * * 0", pattern=r"^\S+( \S+){4}$")


class Price(Section):
    """Dollars per million tokens."""

    input: float = Field(ge=0)
    output: float = Field(default=0, ge=0)


class LanguageModels(Section):
    budget_dollars: float = Field(default=5, ge=0)
    concurrency: int = Field(default=24, ge=1, le=256)
    requests_per_minute: int = Field(default=500, ge=1)
    tokens_per_minute: int = Field(default=2_000_000, ge=1000)
    max_reply_tokens: int = Field(default=2000, ge=16)
    abstract_characters: int = Field(default=0, ge=0)
    template_twins: bool = False
    prices: dict[str, Price] = {}
    knowledge_cutoffs: dict[str, date] = {}


class Cluster(Section):
    executor: Literal["in_process", "celery"] = "in_process"
    workers: int = Field(default=2, ge=1, le=64)


class Settings(Section):
    format_version: int = Field(ge=1)
    cutoffs: list[Annotated[date, Field(ge=date(1900, 1, 1), lt=date(3000, 1, 1))]] = Field(max_length=500)
    horizon_years: int = Field(ge=1, le=50)
    past_years: int = Field(default=8, ge=1, le=50)
    seed: int = Field(default=0, ge=0)
    embedder: Annotated[str, local_or_openai("minilm", "lsa")]
    generator: Annotated[str, local_or_openai("template")]
    judge: Annotated[str, local_or_openai("local")]
    feature_coder: Annotated[str, local_or_openai("none")] = "none"
    train_on: str = Field(min_length=1, max_length=120)
    train_on_sets: list[str] = []
    models: list[str] = Field(default=list(MODEL_NAMES), min_length=1)
    citations: str = Field(default="none", min_length=1)
    services: Services = Services()
    schedules: Schedules = Schedules()
    llm: LanguageModels = LanguageModels()
    cluster: Cluster = Cluster()

    @field_validator("models")
    @classmethod
    def known_models_with_baselines(cls, names: list[str]) -> list[str]:
        if unknown := [name for name in names if name not in MODEL_NAMES]:
            raise ValueError(f"no model is called {unknown[0]!r}; choose from {', '.join(MODEL_NAMES)}")
        # Rule 8: the three baselines cannot be left out.
        return [name for name in MODEL_NAMES if name in names or name in MODEL_NAMES[:3]]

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
