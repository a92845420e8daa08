"""One paced connection to a service, with retries."""

import os
import re
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from email.utils import parsedate_to_datetime
from importlib.metadata import version
from typing import Any, Self
from urllib.parse import urlsplit

import httpx
from tenacity import RetryCallState, Retrying, retry_if_exception_type

from qforecast_assets.common.cache import cache_folder
from qforecast_assets.common.canonical import digest_of
from qforecast_assets.common.errors import QforecastError, UnavailableError
from qforecast_assets.common.files import lock
from qforecast_assets.common.service_settings import Network

TRIES, TRIES_TO_CONNECT = 7, 2
LONGEST_WAIT_SECONDS = 600
# For this long after a service has outlasted our retries, each request to it gets fewer.
WARY_SECONDS, TRIES_WHEN_WARY = 3600, 2
LONGEST_HOLD_SECONDS = 86_400
RETRYING = ContextVar("retrying", default=True)


class Transient(Exception):
    """A failure that is worth another try."""

    def __init__(self, problem: str, retry_after: str | None = None, tries: int = TRIES, advice: str = "") -> None:
        super().__init__(problem)
        self.tries, self.retry_after, self.advice = tries, seconds_in(retry_after or "0"), advice


def seconds_in(retry_after: str) -> float:
    """The header gives either seconds or a time."""
    with suppress(ValueError):
        return max(0.0, float(retry_after))
    with suppress(ValueError):
        return max(0.0, parsedate_to_datetime(retry_after).timestamp() - time.time())
    return 0.0


def is_loopback(url: str) -> bool:
    return urlsplit(url).hostname in ("127.0.0.1", "localhost", "::1")


def pace_for(url: str, settings: Network) -> float:
    """A real service's limits cannot be undercut."""
    return settings.pace if is_loopback(url) else max(settings.pace, 1)


@contextmanager
def without_retries() -> Iterator[None]:
    """Within it, every request is sent once."""
    before = RETRYING.set(False)
    try:
        yield
    finally:
        RETRYING.reset(before)


def with_retries[T](attempt: Callable[[], T], first_wait: float, most_tries: int = TRIES) -> T:
    """Back off exponentially, and for at least as long as the service asks. Raises the last Transient."""

    def failure(state: RetryCallState) -> Any:
        return state.outcome and state.outcome.exception()

    def wait(state: RetryCallState) -> float:
        return float(max(failure(state).retry_after, first_wait * 2 ** (state.attempt_number - 1)))

    def stop(state: RetryCallState) -> bool:
        tries = min(failure(state).tries, most_tries) if RETRYING.get() else 1
        return bool(state.attempt_number >= tries or failure(state).retry_after > LONGEST_WAIT_SECONDS)

    return Retrying(retry=retry_if_exception_type(Transient), wait=wait, stop=stop, reraise=True)(attempt)


def read_key(variable: str) -> str:
    key = os.environ.get(variable, "").strip()
    if not re.fullmatch(r"[!-~]*", key):
        raise QforecastError(f"{variable} has spaces or other characters that no key has. Copy it again.")
    return key


class Service:
    throttling_statuses: tuple[int, ...] = (429,)
    # Where a user may put a key, if the service takes one.
    key_variable = ""

    def __init__(
        self,
        name: str,
        url: str,
        settings: Network,
        pause: float,
        remedy: str,
        headers: Mapping[str, str] | None = None,
    ) -> None:
        self.name, self.url, self.remedy, self.has_key = name, url, remedy, bool(headers)
        self.pace = pace_for(url, settings)
        self.pause = pause * self.pace
        self.client = httpx.Client(
            headers={"User-Agent": f"qforecast/{version('qforecast')}", **(headers or {})},
            timeout=httpx.Timeout(settings.timeout_seconds, connect=5),
            # A redirect would carry a key to another host.
            follow_redirects=not headers,
        )
        # Both are shared by every process and study on this machine. The second is dated when we may ask again.
        self.turn = cache_folder() / "locks" / f"service-{digest_of(name)[:12]}"
        self.refusal = self.turn.with_name(f"refused-{digest_of([url, self.has_key])[:12]}")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.client.close()

    def fail(self, problem: str, advice: str = "") -> UnavailableError:
        return UnavailableError(f"{self.name} ({urlsplit(self.url).hostname}) {problem}. {advice}{self.remedy}")

    @property
    def refused_until(self) -> float:
        try:
            return self.refusal.stat().st_mtime
        except FileNotFoundError:
            return 0

    @property
    def refused_lately(self) -> bool:
        return time.time() < self.refused_until + WARY_SECONDS

    def request[T](
        self, read: Callable[[httpx.Response], T], path: str = "", method: str = "GET", allow: int = 200, **options: Any
    ) -> T:
        """`read` takes the streaming response. If it raises ValueError, the reply is fetched again."""

        def attempt() -> T:
            with lock(self.turn.with_suffix(".lock")):
                self.wait_turn()
                try:
                    with self.client.stream(method, self.url + path, **options) as response:
                        self.raise_for_status(response, allow)
                        return read(response)
                except (httpx.ConnectError, httpx.ConnectTimeout) as error:
                    raise Transient(f"cannot be reached: {error}", tries=TRIES_TO_CONNECT) from None
                except (httpx.RequestError, ValueError) as error:
                    # The text of a request's error may quote its headers.
                    cause = str(error)[:100] if type(error) is ValueError else type(error).__name__
                    raise Transient(f"gave no usable reply ({cause})") from None
                finally:
                    self.turn.touch()

        if time.time() < self.refused_until:
            raise self.fail(f"has asked us to wait until {time.strftime('%H:%M', time.gmtime(self.refused_until))} UTC")
        try:
            answer = with_retries(attempt, self.pace, TRIES_WHEN_WARY if self.refused_lately else TRIES)
        except Transient as error:
            if RETRYING.get():
                self.note_refusal(error.retry_after)
            raise self.fail(str(error), error.advice) from None
        self.refusal.unlink(missing_ok=True)
        return answer

    def note_refusal(self, retry_after: float) -> None:
        until = time.time() + min(retry_after, LONGEST_HOLD_SECONDS) * min(self.pace, 1)
        with suppress(FileNotFoundError):  # Another process has just had an answer.
            self.refusal.touch()
            os.utime(self.refusal, (until, until))

    def wait_turn(self) -> None:
        if self.turn.exists():
            time.sleep(min(self.pause, max(0, self.turn.stat().st_mtime + self.pause - time.time())))

    def raise_for_status(self, response: httpx.Response, allow: int) -> None:
        status, retry_after = response.status_code, response.headers.get("Retry-After")
        if status in self.throttling_statuses:
            raise Transient(f"is limiting our rate (HTTP {status})", retry_after, advice=self.advice_on_limits)
        if status == 408 or status >= 500:
            raise Transient(f"keeps failing (HTTP {status})", retry_after)
        if status in (401, 403) and self.key_variable:
            advice = f"Check {self.key_variable}. " if self.has_key else f"It may want a key in {self.key_variable}. "
            raise self.fail(f"refused the request (HTTP {status})", advice)
        if status not in (200, allow):
            raise self.fail(f"refused the request (HTTP {status})")

    @property
    def advice_on_limits(self) -> str:
        return f"A free key in {self.key_variable} allows more. " if self.key_variable and not self.has_key else ""


def json_body(response: httpx.Response) -> Any:
    response.read()
    return response.json()
