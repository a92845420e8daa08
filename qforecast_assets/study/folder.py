"""A study folder, opened."""

from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from datetime import date
from functools import cached_property
from pathlib import Path
from typing import Any

import polars as pl
from duckdb import DuckDBPyConnection
from filelock import FileLock
from pydantic import BaseModel, ValidationError, model_validator

from qforecast_assets.common.canonical import digest_of
from qforecast_assets.common.dates import add_years
from qforecast_assets.common.errors import QforecastError
from qforecast_assets.common.files import lock, write_atomically
from qforecast_assets.common.llm.spending import total_spent
from qforecast_assets.common.reading.decoding import read_text
from qforecast_assets.common.scratch import Keep, cached_frames
from qforecast_assets.common.service_settings import ModelAccess
from qforecast_assets.common.toml_files import MAX_BYTES
from qforecast_assets.study.cohort import TWINS, Cohort
from qforecast_assets.study.field import load_field
from qforecast_assets.study.ledger.chain import Ledger
from qforecast_assets.study.plugins.plugin import Plugin
from qforecast_assets.study.settings import (
    FAST_MINILM,
    FIXED_BY_ANY_SEAL,
    FIXED_BY_FIRST_SEAL,
    PUBLISHED_EMBEDDER,
    load_settings,
)
from qforecast_assets.study.storage.store import Store

SETTINGS_FILE = "qforecast.toml"
FIELD_FILE = "field.toml"


class Listing(BaseModel):
    """How far a list of OpenAlex's works has been read."""

    filters: str
    # Empty if no order was asked for.
    order: str = ""
    began: date
    # None at its end.
    cursor: str | None = "*"
    seen: int = 0
    count: int | None = None


class CorpusState(BaseModel):
    """How far the corpus is complete (rule 6), and where a harvest goes on from."""

    complete_through: date | None = None
    earliest_paper: date = date.max
    # Digests of the settings and the field file as they were last chosen from the papers.
    chosen: dict[str, str] = {}
    # The cutoffs that were added to keep up with the corpus, also those that the user has since removed.
    later_cutoffs: list[date] = []
    declared: date | None = None
    # A declared day stands until a file brings papers later than this.
    newest_when_declared: date | None = None
    # The latest day from which any of the ingested files can hold papers.
    files_reach: date | None = None
    # The paper source that keeps the corpus current, if any does.
    source: str | None = None
    # Whether most papers have come with their references.
    has_references: bool = False
    harvested_sets: list[str] = []
    # The last edit in each file of the snapshot that has been loaded, by the file's digest.
    snapshot_files: dict[str, date | None] = {}
    snapshot_last_edit: date | None = None
    harvest_from: dict[str, date] = {}
    listing: Listing | None = None
    # The work that a service has held up, and why.
    waits: dict[str, str] = {}

    @model_validator(mode="before")
    @classmethod
    def read_as_first_released(cls, values: Any) -> Any:
        if isinstance(values, dict) and values.get("from_arxiv"):
            return {"source": "arxiv"} | values
        return values


class StudyFolder:
    def __init__(self, root: Path | str, connection: DuckDBPyConnection | None = None) -> None:
        self.root = Path(root).resolve()
        if not (self.root / SETTINGS_FILE).is_file():
            raise QforecastError(
                f"{self.root} is not a study: it has no {SETTINGS_FILE}. "
                "Name one with `qforecast -C DIR`, or make one with `qforecast init DIR`."
            )
        self.reload()
        self.ledger = Ledger(self.root)
        self._connection = connection

    def reload(self) -> None:
        self.settings = load_settings(self.root / SETTINGS_FILE)
        self.field = load_field(self.root / FIELD_FILE)

    @cached_property
    def store(self) -> Store:
        return Store(self.root / "data", self.ledger, self._connection)

    def bundle_folder(self, cohort: Cohort) -> Path:
        """Where an adopted bundle is kept, with its own ledger."""
        return self.root / "bundles" / ",".join(cohort.key)

    def lock(self, name: object) -> FileLock:
        return lock(self.root / "locks" / f"{name}.lock")

    @property
    def corpus_state(self) -> CorpusState:
        path = self.root / "corpus.json"
        if not path.exists():
            return CorpusState()
        with suppress(ValidationError):
            state = CorpusState.model_validate_json(path.read_bytes())
            # Every field has a default, so any JSON object would pass. Ours always spells these out.
            if {"complete_through", "earliest_paper", "harvest_from"} <= state.model_fields_set:
                return state
        raise QforecastError(
            f"{path} is not the record that qforecast keeps under that name: it is yours, or damaged. "
            "Rename it and run `ingest` again."
        )

    def update_corpus_state(self, **changes: object) -> None:
        with self.lock("papers"):
            state = self.corpus_state.model_copy(update=changes)
            write_atomically(self.root / "corpus.json", state.model_dump_json(indent=2).encode())

    def note_wait(self, work: str, reason: str | None) -> None:
        """None says that it waits no longer."""
        if self.corpus_state.waits.get(work) != reason:
            with self.lock("papers"):
                waits = self.corpus_state.waits | {work: reason}
                self.update_corpus_state(waits={name: why for name, why in waits.items() if why})

    @property
    def complete_through(self) -> date | None:
        return self.corpus_state.complete_through

    def covers(self, day: date) -> bool:
        complete = self.complete_through
        return complete is not None and day <= complete

    @property
    def model_access(self) -> ModelAccess:
        sealed = bool(self.ledger.fixed_parts())
        spend_file = self.root / "spend.jsonl"
        return ModelAccess(self.settings.llm, self.settings.services, spend_file, self.lock("spending"), sealed)

    @property
    def dollars_spent(self) -> float:
        return total_spent(self.root / "spend.jsonl")

    def plugin(self, kind: str, name: str) -> Plugin:
        """Nothing of it is run yet. Once the ledger names it, it may not change under that name."""
        label, target = f"{kind}.{name}", getattr(self.settings.plugins, kind)[name]
        return Plugin(label, target, self.root, self.ledger.plugins().get(label))

    def scratch(self, name: str, inputs: object, compute: Callable[[], Sequence[pl.DataFrame]]) -> list[pl.DataFrame]:
        """Frames that are computed only if none are kept under this name for these inputs."""
        return cached_frames(self.root, name, inputs, compute)

    def keeper(self, inputs: object, prefix: str = "") -> Keep:
        return lambda name, compute: self.scratch(prefix + name, inputs, compute)

    def window_end(self, cutoff: date) -> date:
        return add_years(cutoff, self.settings.horizon_years)

    @property
    def basis(self) -> str:
        """Changes whenever work that is not yet sealed has to be redone."""
        return digest_of([self.settings.fixed, self.field.digest])

    @property
    def recorded_cutoffs(self) -> set[date]:
        """Those of seals, and of imported questions that are to be forecast. Only a withdrawal removes one."""
        imported = {cohort for cohort, entry in self.ledger.imports().items() if entry.purpose != "training"}
        recorded = imported | {seal.cohort for seal in self.ledger.all_seals()}
        return {cohort.cutoff for cohort in recorded if not self.ledger.is_withdrawn(cohort)}

    @property
    def cutoffs(self) -> list[date]:
        return sorted({*self.settings.cutoffs, *self.recorded_cutoffs} - self.ledger.withdrawn_cutoffs())

    @property
    def has_twins(self) -> bool:
        return self.settings.llm.template_twins and self.settings.generator.startswith("openai:")

    def cohorts(self, cutoff: date) -> list[Cohort]:
        """The cohorts that are forecast and judged at a cutoff."""
        found = {seal.cohort for seal in self.ledger.seals()}
        if cutoff in self.settings.cutoffs:
            if self.has_twins and Cohort(cutoff) not in found:
                found.add(Cohort(cutoff, TWINS))
            found |= {Cohort(cutoff, name) for name in self.settings.own_sets}
        for cohort, entry in self.ledger.imports().items():
            if entry.purpose == "training":
                found.discard(cohort)
            elif entry.purpose == "forecast":
                found.add(cohort)
        return sorted(cohort for cohort in found if cohort.cutoff == cutoff and not self.ledger.is_withdrawn(cohort))

    def forecast_cohorts(self, cutoff: date) -> list[Cohort]:
        """Without the bundles, which bring their own forecasts."""
        imports = self.ledger.imports()
        return [c for c in self.cohorts(cutoff) if c not in imports or imports[c].purpose != "bundle"]

    @property
    def first_day(self) -> date:
        """The day up to which an embedder is fitted. Imports cannot move it, or they would change every score."""
        listed = set(self.settings.cutoffs) - self.ledger.withdrawn_cutoffs()
        with_papers = [cutoff for cutoff in listed if cutoff >= self.corpus_state.earliest_paper]
        return min([*with_papers, self.complete_through or date.max])

    @property
    def fitted_through(self) -> date | None:
        """The same day, once a seal has fixed it."""
        day = self.ledger.fixed_parts().get("fitted_through")
        return date.fromisoformat(day) if day else None

    def too_early(self, cutoff: date) -> bool:
        """It has no papers before it, or subfields or an embedder fitted in this study have seen its future."""
        if cutoff < (self.field.found_through or date.min):
            return True
        if self.complete_through and cutoff < self.corpus_state.earliest_paper:
            return True
        if self.ledger.fixed_parts():
            return cutoff < (self.fitted_through or date.min)
        fitted_here = self.settings.embedder not in (FAST_MINILM, "minilm", f"openai:{PUBLISHED_EMBEDDER}")
        return fitted_here and self.covers(cutoff) and cutoff in self.cutoffs and cutoff < self.first_day

    def add_cutoff(self, cutoff: date) -> None:
        if cutoff in self.ledger.withdrawn_cutoffs():
            raise QforecastError(f"The cutoff {cutoff} was withdrawn. `withdraw cutoff {cutoff} --undo` restores it.")
        self.add_to_setting("cutoffs", cutoff)

    def drop_cutoffs(self, cutoffs: Collection[date]) -> None:
        with self.lock("settings"):
            listed = load_settings(self.root / SETTINGS_FILE).cutoffs
            self.update_settings(cutoffs=[cutoff for cutoff in listed if cutoff not in cutoffs])

    def add_to_setting(self, name: str, value: date | str) -> None:
        """One more item in a list of qforecast.toml."""
        with self.lock("settings"):
            self.settings = load_settings(self.root / SETTINGS_FILE)
            if value not in (values := getattr(self.settings, name)):
                self.update_settings(**{name: sorted([*values, value])})

    def update_settings(self, **changes: object) -> None:
        """In qforecast.toml, whose comments stay."""
        import tomlkit

        path = self.root / SETTINGS_FILE
        with self.lock("settings"):
            document = tomlkit.parse(read_text(path, MAX_BYTES))
            document.update(changes)
            write_atomically(path, tomlkit.dumps(document).encode())
            self.settings = load_settings(path)

    def require_same_basis(self) -> None:
        """A seal of a field that its file no longer holds could never be verified."""
        if StudyFolder(self.root).basis != self.basis:
            raise QforecastError(f"{FIELD_FILE} or {SETTINGS_FILE} changed during the forecast. Run it again.")

    def require_sealed_settings(self) -> None:
        """Refuse to go on with settings other than those that the seals were made with."""
        remedy = "Put it back, or start a new study."
        fixing = (self.ledger.seals(), FIXED_BY_FIRST_SEAL), (self.ledger.all_seals(), FIXED_BY_ANY_SEAL)
        for seals, names in fixing:
            first = next((seal for seal in seals if seal.origin is None), None)
            if first is None:
                continue
            for name in names:
                if (sealed := first.settings[name]) != (value := getattr(self.settings, name)):
                    raise QforecastError(
                        f"{SETTINGS_FILE} has {name} = {value!r}, but was sealed with {sealed!r}. {remedy}"
                    )
            if first.field_digest != self.field.digest:
                raise QforecastError(f"{FIELD_FILE} has changed since the first seal. {remedy}")
