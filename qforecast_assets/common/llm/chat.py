"""Many structured requests at once. A reply is cached only once it has passed validation."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from pydantic import ValidationError
from tqdm import tqdm

from qforecast_assets.common.cache import Cache
from qforecast_assets.common.canonical import digest_of
from qforecast_assets.common.errors import ServiceError, describe_invalid
from qforecast_assets.common.llm.endpoint import Endpoint, Rejected
from qforecast_assets.common.llm.latex_json import parse_reply
from qforecast_assets.common.llm.prices import base_url
from qforecast_assets.common.llm.prompts import NoReply, Prompt, Reply
from qforecast_assets.common.service_settings import ModelAccess

TRIES = 3
MOST_FAILED = 0.05
RETRY_TEMPERATURE = 0.5
# With this many failures and no success, the fault is the endpoint's, and further requests only cost money.
HOPELESS_AFTER = 12


class Chat:
    def __init__(self, access: ModelAccess, model: str, purpose: str, cached: bool = True) -> None:
        self.access, self.endpoint = access, Endpoint(access, model, purpose)
        self.cache = Cache("replies") if cached else None
        self.options: dict[str, Any] = {"temperature": 0, "max_completion_tokens": access.settings.max_reply_tokens}
        self.successes = self.failures = 0
        self.interruption = ""

    def key(self, prompt: Prompt) -> str:
        # The reply limit is left out: a reply that was cut off is never cached, and no other depends on it.
        return digest_of([base_url(), self.endpoint.model, prompt.messages, prompt.schema, {"temperature": 0}])

    def cached_replies(self, prompts: Sequence[Prompt]) -> dict[str, bytes]:
        return self.cache.get_many([self.key(prompt) for prompt in prompts]) if self.cache else {}

    def ask_all(self, prompts: Sequence[Prompt]) -> list[Any]:
        """A validated reply for each prompt, or a NoReply that says why there is none."""
        keys = [self.key(prompt) for prompt in prompts]
        with self.access.lock:
            cached, unique = self.cached_replies(prompts), dict(zip(keys, prompts, strict=True))
            answers: dict[str, Any] = {key: unique[key].reply.model_validate_json(text) for key, text in cached.items()}
            self.successes = len(answers)
            if todo := {key: prompt for key, prompt in unique.items() if key not in answers}:
                self.endpoint.open()
                pool = ThreadPoolExecutor(self.access.settings.concurrency)
                try:
                    replies = pool.map(self.ask, todo.values())
                    shown = tqdm(replies, self.endpoint.purpose, len(todo), disable=None, leave=False)
                    answers |= dict(zip(todo, shown, strict=True))
                finally:
                    # Requests in flight are paid for, so they finish and are cached.
                    self.endpoint.stopped.set()
                    pool.shutdown(cancel_futures=True)
                    self.endpoint.stopped.clear()
        return [answers[key] for key in keys]

    def ask_nearly_all(self, prompts: Sequence[Prompt]) -> list[Any]:
        """Replies, with None for the few that never came right. More failures than that are an error."""
        answers = self.ask_all(prompts)
        failures = [answer for answer in answers if isinstance(answer, NoReply)]
        if self.interruption:
            raise ServiceError(self.interruption)
        if len(failures) > MOST_FAILED * len(answers):
            raise ServiceError(
                f"{len(failures)} of {len(answers)} {self.endpoint.purpose} requests failed. {failures[0].reason}"
            )
        return [None if isinstance(answer, NoReply) else answer for answer in answers]

    def ask(self, prompt: Prompt) -> Reply | NoReply:
        problem = ""
        try:
            for _ in range(TRIES):
                if self.interruption:
                    return NoReply(self.interruption, waiting=True)
                try:
                    reply = self.read(self.complete(prompt, problem), prompt)
                except Rejected as error:
                    problem = str(error)
                    continue
                if self.cache:
                    self.cache.put(self.key(prompt), reply.model_dump_json().encode())
                self.successes += 1
                return reply
        except ServiceError as error:
            self.stop(str(error))
            return NoReply(self.interruption, waiting=True)
        self.failures += 1
        reason = f"{self.endpoint.model} gave no usable reply in {TRIES} tries: {problem}."
        if self.failures >= HOPELESS_AFTER and not self.successes:
            self.stop(reason)
        return NoReply(reason, waiting=False)

    def stop(self, reason: str) -> None:
        self.interruption = self.interruption or reason
        self.endpoint.stopped.set()

    def complete(self, prompt: Prompt, problem: str) -> Any:
        # At temperature 0 a model that loops or rambles does so every time. A retry says what was wrong, and samples.
        messages: Any = prompt.messages
        if problem:
            messages[0]["content"] += f"\nAn earlier reply could not be used: {problem}."
        options, client = self.options, self.endpoint.client
        if problem and "temperature" in options:
            options = options | {"temperature": RETRY_TEMPERATURE}
        shape: Any = {"type": "json_schema", "json_schema": prompt.schema}
        try:
            return self.endpoint.send(
                lambda: client.chat.completions.create(
                    model=self.endpoint.model, messages=messages, response_format=shape, **options
                ),
                prompt.size,
                self.access.settings.max_reply_tokens,
            )
        except Rejected as error:
            if "temperature" not in str(error) or "temperature" not in options:
                raise
        self.options = {name: value for name, value in options.items() if name != "temperature"}
        return self.complete(prompt, problem)

    def read(self, completion: Any, prompt: Prompt) -> Reply:
        try:
            choice = completion.choices[0]
            if choice.message.refusal or choice.finish_reason == "content_filter":
                raise Rejected("it refused")
            if choice.finish_reason == "length":
                raise Rejected("the reply was too long, and was cut off at max_reply_tokens")
            return prompt.reply.model_validate(parse_reply(self.endpoint.without_key(choice.message.content)))
        except ValidationError as error:
            raise Rejected(describe_invalid(error)[:200]) from None
        except (ValueError, TypeError, LookupError, AttributeError, RecursionError):
            raise Rejected("the reply is not the JSON that was asked for") from None
