"""Files of public data sets on Hugging Face. Its own client resumes downloads and waits out its rate limits."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from qforecast_assets.common.errors import UnavailableError, is_full_disk
from qforecast_assets.common.http import TRIES, TRIES_TO_CONNECT, Transient, pace_for, with_retries
from qforecast_assets.common.service_settings import Network

# Each of these is a round of the library's own retries.
TRIES_TO_DOWNLOAD = 3


@dataclass(frozen=True)
class Dataset:
    """As it stood at one commit, so that a new upload cannot mix two states of it."""

    name: str
    commit: str
    # The digest of each file's content, by its path.
    files: dict[str, str]


class Hub:
    def __init__(self, url: str, settings: Network, remedy: str = "") -> None:
        from huggingface_hub import HfApi, constants

        # It would call huggingface.co, whatever the address in the settings.
        constants.HF_HUB_DISABLE_TELEMETRY = True
        self.url, self.settings, self.remedy = url, settings, remedy
        # The data sets are public, so no host is ever sent the user's token.
        self.api = HfApi(endpoint=url, token=False, library_name="qforecast")

    def fail(self, problem: str) -> UnavailableError:
        return UnavailableError(f"Hugging Face ({urlsplit(self.url).hostname}) {problem}. {self.remedy}".strip())

    def dataset(self, name: str) -> Dataset:
        """One small request."""

        def describe() -> Dataset:
            timeout = self.settings.timeout_seconds
            info = self.api.dataset_info(name, revision="main", files_metadata=True, timeout=timeout)
            if not (info.sha and info.siblings):
                raise ValueError("it lists no files")
            files = {file.rfilename: file.blob_id or f"{info.sha}/{file.rfilename}" for file in info.siblings}
            return Dataset(info.id, info.sha, files)

        return self.call(describe, name, TRIES)

    def download(self, dataset: Dataset, file: str, folder: Path) -> Path:
        """Into the folder, and into no cache."""

        def fetch() -> str:
            return self.api.hf_hub_download(
                dataset.name, file, repo_type="dataset", revision=dataset.commit, local_dir=folder
            )

        return Path(self.call(fetch, f"{dataset.name}/{file}", TRIES_TO_DOWNLOAD))

    def call[T](self, request: Callable[[], T], subject: str, tries: int) -> T:
        def attempt() -> T:
            try:
                return request()
            except Exception as error:  # The library raises those of two transports and of its own parsing.
                if is_full_disk(error) or isinstance(error, PermissionError):
                    raise
                raise as_transient(error, subject) from None

        try:
            return with_retries(attempt, pace_for(self.url, self.settings), tries)
        except Transient as error:
            raise self.fail(str(error)) from None


def as_transient(error: BaseException, subject: str) -> Transient:
    """Without the error's text, which may hold a signed address."""
    from huggingface_hub.errors import HfHubHTTPError, LocalEntryNotFoundError, OfflineModeIsEnabled
    from huggingface_hub.utils import parse_ratelimit_headers

    if isinstance(error, LocalEntryNotFoundError):
        error = error.__cause__ or error
    if isinstance(error, OfflineModeIsEnabled):
        return Transient("cannot be reached while HF_HUB_OFFLINE is set", tries=1)
    if not isinstance(error, HfHubHTTPError):
        if (kind := type(error).__name__) in ("ConnectError", "ConnectTimeout"):
            return Transient(f"cannot be reached: {error}", tries=TRIES_TO_CONNECT)
        return Transient(f"gave no usable reply ({kind})")
    status, headers = error.response.status_code, error.response.headers
    if status == 429:
        limit = parse_ratelimit_headers(headers)
        wait = str(limit.reset_in_seconds) if limit and not limit.remaining else headers.get("Retry-After")
        return Transient("is limiting our rate (HTTP 429)", wait)
    if status == 408 or status >= 500:
        return Transient(f"keeps failing (HTTP {status})", headers.get("Retry-After"))
    # To a caller without a token, it answers 401 for a data set that does not exist.
    return Transient(f"{'has no public' if status in (401, 404) else 'refused'} {subject} (HTTP {status})", tries=1)
