"""One paced connection to a service, with retries."""

import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from typing import Any, Self, TypeVar
from urllib.parse import urlsplit

import httpx
from tenacity import RetryCallState, Retrying, retry_if_exception_type

from qforecast_assets.common.cache import cache_folder
from qforecast_assets.common.canonical import digest_of
from qforecast_assets.common.errors import ServiceError
from qforecast_assets.common.files import lock
from qforecast_assets.common.service_settings import Network

T = TypeVar("T")
TRIES, TRIES_TO_CONNECT = 7, 2
LONGEST_WAIT_SECONDS = 600


class Transient(Exception):
    """A failure that is worth another try."""

    def __init__(self, problem: str, retry_after: str | None = None, tries: int = TRIES) -> None:
        super().__init__(problem)
        self.tries, self.retry_after = tries, 0.0
        with suppress(ValueError):
            self.retry_after = float(retry_after or 0)


def is_loopback(url: str) -> bool:
    return urlsplit(url).hostname in ("127.0.0.1", "localhost", "::1")


def pace_for(url: str, settings: Network) -> float:
    """A real service's limits cannot be undercut."""
    return settings.pace if is_loopback(url) else max(settings.pace, 1)


def with_retries(attempt: Callable[[], T], first_wait: float) -> T:
    """Back off exponentially, and for at least as long as the service asks. Raises the last Transient."""

    def failure(state: RetryCallState) -> Any:
        return state.outcome and state.outcome.exception()

    def wait(state: RetryCallState) -> float:
        return float(max(failure(state).retry_after, first_wait * 2 ** (state.attempt_number - 1)))

    def stop(state: RetryCallState) -> bool:
        return bool(state.attempt_number >= failure(state).tries or failure(state).retry_after > LONGEST_WAIT_SECONDS)

    return Retrying(retry=retry_if_exception_type(Transient), wait=wait, stop=stop, reraise=True)(attempt)


class Service:
    def __init__(
        self,
        name: str,
        url: str,
        settings: Network,
        pause: float,
        remedy: str,
        headers: Mapping[str, str] | None = None,
    ) -> None:
        self.name, self.url, self.remedy = name, url, remedy
        self.pace = pace_for(url, settings)
        self.pause = pause * self.pace
        self.client = httpx.Client(
            headers={"User-Agent": f"qforecast/{version('qforecast')}", **(headers or {})},
            timeout=httpx.Timeout(settings.timeout_seconds, connect=5),
            # A redirect would carry a key to another host.
            follow_redirects=not headers,
        )
        # Shared by every process and study on this machine.
        self.turn = cache_folder() / "locks" / f"service-{digest_of(name)[:12]}"

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.client.close()

    def fail(self, problem: str) -> ServiceError:
        return ServiceError(f"{self.name} ({urlsplit(self.url).hostname}) {problem}. {self.remedy}")

    def request(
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
                    raise Transient(f"gave no usable reply ({type(error).__name__})") from None
                finally:
                    self.turn.touch()

        try:
            return with_retries(attempt, self.pace)
        except Transient as error:
            raise self.fail(str(error)) from None

    def wait_turn(self) -> None:
        if self.turn.exists():
            time.sleep(min(self.pause, max(0, self.turn.stat().st_mtime + self.pause - time.time())))

    def raise_for_status(self, response: httpx.Response, allow: int) -> None:
        status = response.status_code
        if status == 429 or status >= 500:
            problem = "is limiting our rate (HTTP 429)" if status == 429 else f"keeps failing (HTTP {status})"
            raise Transient(problem, response.headers.get("Retry-After"))
        if status not in (200, allow):
            raise self.fail(f"refused the request (HTTP {status})")

    def download(self, path: str, target: Path) -> None:
        def save(response: httpx.Response) -> None:
            with target.open("wb") as file:
                file.writelines(response.iter_bytes())

        self.request(save, path)


def json_body(response: httpx.Response) -> Any:
    response.read()
    return response.json()
