"""Running every probe at once, with no retries, and giving up on those that hang."""

import os
import threading
import time
from dataclasses import replace
from functools import partial
from pathlib import Path

import polars as pl
from filelock import Timeout

from qforecast_assets.common.errors import QforecastError, as_user_error
from qforecast_assets.common.http import without_retries
from qforecast_assets.common.llm.endpoint import PATIENCE
from qforecast_assets.doctor.models import model_probes
from qforecast_assets.doctor.services import Probe, probe_authority, service_probes
from qforecast_assets.study.folder import StudyFolder

# The deadline leaves room for arXiv's two probes, which take turns, and for a model's listing before its reply.
REQUEST_SECONDS, MODEL_SECONDS, DEADLINE_SECONDS = 15, 25, 45
KEYS = ("OPENAI_API_KEY", "OPENALEX_API_KEY", "SEMANTIC_SCHOLAR_API_KEY", "HF_TOKEN")
COLUMNS = {"service": pl.String, "result": pl.String, "detail": pl.String}
OK, FAILED = "ok", "failed"
Finding = tuple[str, str]


def without_keys(text: str) -> str:
    """A server's own words are passed on, and may quote one."""
    for key in (os.environ.get(name, "").strip() for name in KEYS):
        text = text.replace(key, "[key]") if len(key) >= 8 else text
    return text


def finding_of(probe: Probe) -> Finding:
    try:
        with without_retries():
            return OK, probe()
    except Exception as error:  # One probe's surprise must not cost the other results.
        surprise = f"Its reply could not be read ({type(error).__name__}). Check its address, or upgrade qforecast."
        return FAILED, " ".join(str(as_user_error(error) or surprise).split())


def run_together(probes: dict[str, Probe]) -> dict[str, Finding]:
    late = f"No answer came within {DEADLINE_SECONDS} seconds. Check the connection, or try again later."
    findings = dict.fromkeys(probes, (FAILED, late))

    def run(name: str) -> None:
        findings[name] = finding_of(probes[name])

    # Not a pool, whose threads would keep the process alive while a server trickles its reply.
    threads = [threading.Thread(target=run, args=[name], daemon=True) for name in probes]
    deadline = time.monotonic() + DEADLINE_SECONDS
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join(max(0, deadline - time.monotonic()))
    return dict(findings)


def examine(study: StudyFolder, authority: str | None, ca: Path | None) -> pl.DataFrame:
    if ca and not authority:
        raise QforecastError("A root certificate is for a timestamp authority. Give its address too.")
    usual = study.settings.services
    services = usual.model_copy(update={"timeout_seconds": min(usual.timeout_seconds, REQUEST_SECONDS)})
    for_models = usual.model_copy(update={"timeout_seconds": min(usual.timeout_seconds, MODEL_SECONDS / PATIENCE)})
    probes, access = service_probes(study, services), replace(study.model_access, network=for_models)
    if authority:
        probes["Timestamp authority"] = partial(probe_authority, services, authority, ca)
    if not (models := model_probes(study.settings, access)):
        findings = run_together(probes)
    else:
        try:
            with access.lock.acquire(timeout=1):
                # Made again, so that the budget is read under the lock.
                findings = run_together(probes | model_probes(study.settings, access))
        except Timeout:
            busy = "It was not asked, because a run is spending the budget. Try again when that has ended."
            findings = run_together(probes) | dict.fromkeys(models, (FAILED, busy))
    rows = [(name, result, without_keys(detail)) for name, (result, detail) in findings.items()]
    return pl.DataFrame(rows, COLUMNS, orient="row")
