"""Many structured requests at once. A reply is cached only once it has passed validation."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from pydantic import ValidationError
from tqdm import tqdm

from qforecast_assets.common.cache import Cache
from qforecast_assets.common.canonical import digest_of
from qforecast_assets.common.errors import ServiceError, describe_invalid
from qforecast_assets.common.llm.dialect import blamed_parameter, dialect_of
from qforecast_assets.common.llm.endpoint import Endpoint, Rejected, TooLarge, tokens_used
from qforecast_assets.common.llm.prices import base_url
from qforecast_assets.common.llm.prompts import NoReply, Prompt, Reply
from qforecast_assets.common.llm.thoughts import parse_answer, was_spent_on_thought
from qforecast_assets.common.service_settings import ModelAccess

TRIES = 3
MOST_FAILED = 0.05
# With this many failures and no success, the fault is the endpoint's, and further requests only cost money.
HOPELESS_AFTER = 12
# Until a model has answered, this many prompts go one at a time, so that each lesson is paid for once.
SCOUTS = 3
FEWEST_REPLY_TOKENS, MOST_REPLY_TOKENS, GROWTH = 100, 32_000, 4
MAKE_SMALLER = "Raise that limit, name another model, or lower abstract_characters or reasoning_effort under [llm]"


class EndlessThought(Rejected):
    """Even the highest reply limit went on reasoning. Another try would cost as much again."""


class Chat:
    def __init__(self, access: ModelAccess, model: str, purpose: str, cached: bool = True) -> None:
        self.access, self.endpoint = access, Endpoint(access, model, purpose)
        self.cache = Cache("replies") if cached else None
        self.effort = access.settings.effort_of(model)
        self.dialect = dialect_of(base_url(), model, purpose, access.settings.max_reply_tokens, self.effort)
        self.successes = self.failures = 0
        self.interruption = ""

    def key(self, prompt: Prompt) -> str:
        # The reply limit is left out: a reply that was cut off is never cached, and no other depends on it.
        options = {"temperature": 0, **({"reasoning_effort": self.effort} if self.effort else {})}
        return digest_of([base_url(), self.endpoint.model, prompt.messages, prompt.schema, options])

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
                    for key in list(todo)[:SCOUTS]:
                        if not self.dialect.has_answered:
                            answers[key] = pool.submit(self.ask, todo.pop(key)).result()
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
        if waiting := [failure for failure in failures if failure.waiting]:
            raise ServiceError(self.interruption or waiting[0].reason)
        if len(failures) > MOST_FAILED * len(answers):
            raise ServiceError(
                f"{len(failures)} of {len(answers)} {self.endpoint.purpose} requests failed. {failures[0].reason}"
            )
        return [None if isinstance(answer, NoReply) else answer for answer in answers]

    def ask(self, prompt: Prompt) -> Reply | NoReply:
        problem, waiting, hopeless_after = "", False, HOPELESS_AFTER
        try:
            for _ in range(TRIES):
                if self.interruption:
                    return NoReply(self.interruption, waiting=True)
                try:
                    reply = self.read(self.complete(prompt, problem), prompt)
                except EndlessThought as error:
                    problem, hopeless_after = str(error), SCOUTS
                    break
                except TooLarge as error:
                    # An account's limit says nothing of the question, which waits for a higher one.
                    problem, waiting = f"{error}. {MAKE_SMALLER}", error.for_account
                    break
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
        reason = f"{self.endpoint.model} gave no usable reply: {problem}."
        if self.failures >= hopeless_after and not self.successes:
            self.stop(reason)
        return NoReply(reason, waiting)

    def stop(self, reason: str) -> None:
        self.interruption = self.interruption or reason
        self.endpoint.stopped.set()

    def complete(self, prompt: Prompt, problem: str) -> Any:
        """Seeks a reply limit that leaves room to reason, and that the server and the budget allow."""
        usual = self.access.settings.max_reply_tokens
        limit, too_small, most, refusal = self.dialect.reply_tokens, 0, max(usual, MOST_REPLY_TOKENS), None
        while True:
            if (affordable := self.endpoint.affordable_reply(prompt.size)) > max(usual, too_small):
                limit = int(min(limit, affordable))
            try:
                completion = self.send(prompt, problem, limit)
            except TooLarge as error:
                limit = most = limit - error.excess if error.excess and not refusal else (too_small + limit) // 2
                refusal = error
                if limit < too_small + FEWEST_REPLY_TOKENS:
                    raise
                continue
            if not was_spent_on_thought(completion, limit):
                if too_small or refusal:
                    # No more than is needed, because servers count the whole limit against the tokens a minute.
                    used = max(FEWEST_REPLY_TOKENS, (tokens_used(completion) or (0, limit))[1])
                    self.dialect.reply_tokens = min(limit, max(too_small, 2 * used))
                self.dialect.has_answered = True
                return completion
            if limit >= most:
                remedy = "Lower reasoning_effort, or raise max_reply_tokens, under [llm]"
                raise refusal or EndlessThought(f"it reasoned for {limit:,} tokens without finishing. {remedy}")
            too_small, limit = limit, min(limit * GROWTH, most)

    def send(self, prompt: Prompt, problem: str, limit: int) -> Any:
        """Asks again without each parameter that the server rejects."""
        model, options = self.endpoint.model, self.dialect.options(prompt, problem, limit)
        create = self.endpoint.client.chat.completions.with_raw_response.create
        try:
            return self.endpoint.send(lambda: create(model=model, **options), prompt.size, limit)
        except TooLarge:
            raise
        except Rejected as error:
            parameter = blamed_parameter(str(error), options)
            if parameter == "reasoning_effort":
                # Without it, the labels would not be what their instrument's name says.
                raise ServiceError(
                    f"{model} does not take reasoning_effort = {self.effort!r}: {error}. Change it under [llm], "
                    'or set it for one model alone, as `reasoning_effort."MODEL" = "low"`.'
                ) from None
            if not parameter or not self.dialect.leave_out(parameter):
                raise
        return self.send(prompt, problem, limit)

    def read(self, completion: Any, prompt: Prompt) -> Reply:
        try:
            choice = completion.choices[0]
            if choice.message.refusal or choice.finish_reason == "content_filter":
                raise Rejected("it refused")
            if choice.finish_reason == "length":
                raise Rejected("the reply was too long, and was cut off at max_reply_tokens")
            return prompt.reply.model_validate(parse_answer(self.endpoint.without_key(choice.message.content)))
        except ValidationError as error:
            raise Rejected(describe_invalid(error)[:200]) from None
        except ValueError, TypeError, LookupError, AttributeError, RecursionError:
            raise Rejected("the reply is not the JSON that was asked for") from None
