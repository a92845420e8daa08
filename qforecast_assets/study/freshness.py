"""Whether the metrics and the report still reflect the ledger and the settings."""

from collections.abc import Iterator
from contextlib import contextmanager

from qforecast_assets.storage.canonical import digest_of
from qforecast_assets.storage.files import write_atomically
from qforecast_assets.study.folder import Study


def results_inputs(study: Study) -> bytes:
    return digest_of([study.ledger.head, study.settings.model_dump(mode="json")]).encode()


def stamp_of(study: Study, name: str) -> bytes:
    stamp = study.root / "derived" / f"{name}.stamp"
    return stamp.read_bytes() if stamp.exists() else b""


def results_due(study: Study, name: str) -> bool:
    return len(study.ledger.lines()) > 1 and stamp_of(study, name) != results_inputs(study)


@contextmanager
def making_results(study: Study, name: str, built_on: str | None = None) -> Iterator[None]:
    """Notes what the results were made from, as it stood before the work began."""
    with study.lock("results"):
        inputs = stamp_of(study, built_on) if built_on else results_inputs(study)
        yield
        write_atomically(study.root / "derived" / f"{name}.stamp", inputs)
