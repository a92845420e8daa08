"""How a server wants to be asked, as learnt from its replies."""

import json
import re
from dataclasses import dataclass, field
from functools import cache
from typing import Any
from urllib.parse import urlsplit

from qforecast_assets.common.llm.prices import OPENAI_URL
from qforecast_assets.common.llm.prompts import Prompt

RETRY_TEMPERATURE = 0.5
# Ollama ignores the second without a word, and OpenAI's reasoning models reject the first. So both are offered.
LIMIT_NAMES = {"max_tokens", "max_completion_tokens"}
PARAMETER = re.compile(r"\b(temperature|max_tokens|max_completion_tokens|response_format|reasoning[_.]effort)\b")


@dataclass
class Dialect:
    reply_tokens: int
    effort: str
    unsupported: set[str] = field(default_factory=set)
    has_answered: bool = False

    def options(self, prompt: Prompt, problem: str, limit: int) -> dict[str, Any]:
        # At temperature 0 a model that loops or rambles does so every time. A retry says what was wrong, and samples.
        messages, unsupported = prompt.messages, set(self.unsupported)
        if "response_format" in unsupported:
            messages[0]["content"] += f"\nFollow this JSON schema: {json.dumps(prompt.schema['schema'])}"
        if problem:
            messages[0]["content"] += f"\nAn earlier reply could not be used: {problem}."
        options = {
            "messages": messages,
            "response_format": {"type": "json_schema", "json_schema": prompt.schema},
            "temperature": RETRY_TEMPERATURE if problem else 0,
            **dict.fromkeys(sorted(LIMIT_NAMES), limit),
            **({"reasoning_effort": self.effort} if self.effort else {}),
        }
        return {name: value for name, value in options.items() if name not in unsupported}

    def leave_out(self, parameter: str) -> bool:
        """False for the last name of the reply limit, without which the budget could not be kept."""
        if self.unsupported | {parameter} >= LIMIT_NAMES:
            return False
        self.unsupported.add(parameter)
        return True


def blamed_parameter(complaint: str, sent: dict[str, Any]) -> str | None:
    """The first that is named: a complaint may go on to name the one to use instead."""
    return next((name for found in PARAMETER.findall(complaint) if (name := found.replace(".", "_")) in sent), None)


@cache
def dialect_of(url: str, model: str, purpose: str, reply_tokens: int, effort: str) -> Dialect:
    """Kept for the life of the process, so that later cohorts do not pay to learn it again."""
    is_openai = urlsplit(url).hostname == urlsplit(OPENAI_URL).hostname
    return Dialect(reply_tokens, effort, {"max_tokens"} if is_openai else set())
