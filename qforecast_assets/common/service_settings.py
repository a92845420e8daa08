"""The settings that HTTP and language-model clients go by."""

from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Literal

from filelock import FileLock
from pydantic import Field

from qforecast_assets.common.toml_files import Section


class Network(Section):
    timeout_seconds: float = Field(default=120, gt=0)
    pace: float = Field(default=1, ge=0)


class Price(Section):
    """Dollars per million tokens."""

    input: float = Field(ge=0)
    output: float = Field(default=0, ge=0)


Effort = Literal["", "none", "minimal", "low", "medium", "high", "xhigh", "max"]


class LanguageModels(Section):
    budget_dollars: float = Field(default=5, ge=0)
    concurrency: int = Field(default=24, ge=1, le=256)
    # 0 leaves these two to the server.
    requests_per_minute: int = Field(default=0, ge=0)
    tokens_per_minute: int = Field(default=0, ge=0)
    max_reply_tokens: int = Field(default=2000, ge=16)
    reasoning_effort: Effort | dict[str, Effort] = ""
    abstract_characters: int = Field(default=0, ge=0)
    template_twins: bool = False
    prices: dict[str, Price] = {}
    knowledge_cutoffs: dict[str, date] = {}

    def effort_of(self, model: str) -> str:
        effort = self.reasoning_effort
        return effort.get(model, "") if isinstance(effort, dict) else effort


@dataclass(frozen=True)
class ModelAccess:
    """What a request to a language model goes by, and where its cost is recorded."""

    settings: LanguageModels
    network: Network
    spend_file: Path
    # One paying process at a time: two would overrun the budget, and pay twice for one prompt.
    lock: FileLock
    # Whether seals have fixed the embedder and the feature coder.
    sealed: bool
