"""One model at one endpoint. Every request is paced, budgeted, retried and accounted for."""

import logging
import re
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from typing import Any
from urllib.parse import urlsplit

import openai

from qforecast_assets.common.dates import today
from qforecast_assets.common.errors import ServiceError
from qforecast_assets.common.http import Transient, is_loopback, pace_for, read_key, with_retries
from qforecast_assets.common.llm.prices import base_url, cost, price_of
from qforecast_assets.common.llm.rates import rate_of
from qforecast_assets.common.llm.spending import Budget
from qforecast_assets.common.service_settings import ModelAccess

log = logging.getLogger("qforecast")
QUOTA_SIGNS = ("insufficient_quota", "credit_balance_exhausted", "usage_limit_exceeded", "spend_limit_exceeded")
BYTES_PER_TOKEN = 4
# A model may take this many times as long as another service.
PATIENCE = 5
# Beyond the account's tokens a minute, or the model's longest reply or context.
TOO_LARGE = re.compile(r"(request|tokens\W*)( is)? too large|maximum context length", re.IGNORECASE)


class Rejected(Exception):
    """This request failed, though others may not."""


class TooLarge(Rejected):
    """No wait helps, but a smaller request may pass. `excess` is in tokens, and 0 if the server does not say."""

    def __init__(self, detail: str, for_account: bool) -> None:
        super().__init__(f"the request is too large for this {'account' if for_account else 'model'} ({detail})")
        self.for_account = for_account
        figures = re.search(r"Limit:? (\d+), Requested:? (\d+)", detail)
        self.excess = max(0, int(figures[2]) - int(figures[1])) if figures else 0


class ServerFailure(Transient):
    """HTTP 5xx. If it lasts, it may be this one request that the server cannot take."""


def tokens_used(reply: Any) -> tuple[int, int] | None:
    """Not every server says."""
    usage = getattr(reply, "usage", None)
    sent = getattr(usage, "prompt_tokens", None)
    if not isinstance(sent, int):
        return None
    # Some servers count hidden reasoning only in the total.
    return sent, max(getattr(usage, "completion_tokens", None) or 0, (getattr(usage, "total_tokens", None) or 0) - sent)


def most_tokens_in(size: int) -> int:
    """No tokeniser makes much more than one token of two bytes of prose."""
    return size // 2 + 50


class Endpoint:
    def __init__(self, access: ModelAccess, model: str, purpose: str) -> None:
        self.access, self.model, self.purpose = access, model, purpose
        self.settings = access.settings
        self.key = read_key("OPENAI_API_KEY")
        self.rate, self.stopped = rate_of(base_url(), model), threading.Event()
        # The day on which the model is to shut down, if its server names one.
        self.ends: str | None = None

    @cached_property
    def client(self) -> openai.OpenAI:
        if not self.key and not is_loopback(base_url()):
            raise ServiceError(f"{self.model} needs a key. Set OPENAI_API_KEY, or OPENAI_BASE_URL for a local server.")
        # The SDK's own retries would also repeat a request that failed for want of quota.
        timeout = PATIENCE * self.access.network.timeout_seconds
        client = openai.OpenAI(api_key=self.key or "none", base_url=base_url(), max_retries=0, timeout=timeout)
        self.require_not_retired(client)
        return client

    def open(self, shared: Budget | None = None) -> None:
        """Call under the access's lock, before the first request."""
        self.price = price_of(self.model, self.settings)
        self.budget = shared or Budget(self.access.spend_file, self.settings.budget_dollars)
        self.client  # noqa: B018

    def require_not_retired(self, client: openai.OpenAI) -> None:
        ends = None
        # Not every server lists its models, and a real fault will show on the first request.
        with suppress(Exception):
            self.ends = ends = next(
                str(m.shutdown_date)[:10]
                for m in client.models.list(timeout=min(10, self.access.network.timeout_seconds))
                if m.id == self.model and m.shutdown_date
            )
        if ends and ends <= str(today()):
            raise ServiceError(self.missing_model(f"was shut down on {ends}"))
        if ends:
            log.warning(
                "%s is due to shut down on %s. Compare a successor with `qforecast agreement --judge`.",
                self.model,
                ends,
            )

    def missing_model(self, fate: str) -> str:
        if self.purpose in ("embeddings", "feature coder") and self.access.sealed:
            return f"The model {self.model} {fate}. The seals fix it, so new cutoffs need a new study."
        return (
            f"The model {self.model} {fate}. Name another in qforecast.toml: a new judge is a new instrument "
            "and leaves old labels alone, and `qforecast agreement` compares the two."
        )

    def without_key(self, text: str) -> str:
        return text.replace(self.key, "[key]") if len(self.key) >= 8 else text

    def affordable_reply(self, input_bytes: int) -> float:
        """The most output tokens that the budget still covers."""
        left = self.budget.limit - self.budget.spent - cost(self.price, most_tokens_in(input_bytes), 0)
        return left / cost(self.price, 0, 1) - 1 if self.price.output else float("inf")

    def send(self, request: Callable[[], Any], input_bytes: int, most_output_tokens: int) -> Any:
        """`request` gives a raw response. Raises Rejected if it cannot succeed, and ServiceError if none can."""
        most_input_tokens = most_tokens_in(input_bytes)
        caps = {"requests": self.settings.requests_per_minute, "tokens": self.settings.tokens_per_minute}

        def attempt() -> Any:
            turn = self.rate.take_turn(input_bytes // BYTES_PER_TOKEN + most_output_tokens, caps, self.stopped)
            with self.budget.reserve(cost(self.price, most_input_tokens, most_output_tokens)):
                if self.stopped.is_set():
                    raise ServiceError("Stopped.")
                try:
                    response = request()
                    self.rate.note(turn, response.headers)
                    reply = response.parse()
                except (openai.OpenAIError, ValueError) as error:
                    # Raised outside this block, so that the SDK's error, which may quote the key, is not chained.
                    failure = self.classify(error)
                    if isinstance(error, openai.APIStatusError):
                        self.rate.note(turn, error.response.headers, refused=True)
                    if isinstance(error, openai.APITimeoutError):
                        self.charge(most_input_tokens, most_output_tokens)
                else:
                    self.charge(*(tokens_used(reply) or (most_input_tokens, most_output_tokens)))
                    return reply
            raise failure

        try:
            return with_retries(attempt, pace_for(base_url(), self.access.network) / 2)
        except ServerFailure as error:
            raise Rejected(f"{urlsplit(base_url()).hostname} {error}") from None
        except Transient as error:
            raise ServiceError(f"{urlsplit(base_url()).hostname} {error}.") from None

    def charge(self, input_tokens: int, output_tokens: int) -> None:
        tokens = {"input_tokens": input_tokens, "output_tokens": output_tokens}
        self.budget.record(cost(self.price, **tokens), model=self.model, purpose=self.purpose, **tokens)

    def classify(self, error: Exception) -> Exception:
        if isinstance(error, openai.APITimeoutError):
            return Transient("did not answer in time. A local model may still be loading: run again later", tries=3)
        if isinstance(error, openai.APIConnectionError):
            return Transient("does not answer. Check OPENAI_BASE_URL, or run again later", tries=3)
        if not isinstance(error, openai.APIStatusError):
            return Rejected("the reply is not JSON")
        said = error.body.get("message") if isinstance(error.body, dict) else None
        said = f"{said} ({error.param})" if said and error.param else said or error.body
        status, detail = error.status_code, " ".join(self.without_key(str(said)).split())[:300].rstrip(".")
        if status == 402 or any(sign in f"{error.code} {error.type}" for sign in QUOTA_SIGNS):
            return ServiceError("The account's quota is exhausted. Add credit or raise its limit, then run again.")
        if status in (401, 403):
            return ServiceError(f"The endpoint refused the key for {self.model} (HTTP {status}). Check OPENAI_API_KEY.")
        if status == 404 or error.code == "model_not_found":
            return ServiceError(self.missing_model("is not served at OPENAI_BASE_URL, and may have been retired"))
        problem, retry_after = f"keeps answering HTTP {status}", error.response.headers.get("Retry-After")
        if status >= 500:
            return ServerFailure(problem, retry_after, tries=4)
        if status == 413 or TOO_LARGE.search(detail):
            return TooLarge(detail, for_account=status in (413, 429))
        if status == 429:
            remedy = "Run again later, or lower requests_per_minute or tokens_per_minute under [llm]"
            return Transient(f"is limiting our rate (HTTP 429: {detail}). {remedy}", retry_after)
        if status in (408, 409):
            return Transient(f"{problem}. Run again later", retry_after)
        return Rejected(f"the request was rejected: {detail}")
