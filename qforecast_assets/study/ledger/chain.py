"""The hash-chained, append-only record of a study (rule 4)."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import date
from pathlib import Path

from filelock import FileLock
from pydantic import TypeAdapter, ValidationError

from qforecast_assets.common.canonical import canonical_json, sha256
from qforecast_assets.common.errors import QforecastError
from qforecast_assets.common.files import lock, write_atomically
from qforecast_assets.study.cohort import Cohort
from qforecast_assets.study.ledger.entries import (
    AnyEntry,
    CohortEntry,
    Created,
    Entry,
    Import,
    Labelling,
    PluginRecord,
    Seal,
    Withdrawal,
)
from qforecast_assets.study.ledger.instrument import UPTAKE, Instrument

ENTRY: TypeAdapter[Entry] = TypeAdapter(AnyEntry)


class Ledger:
    """Each line holds the SHA-256 of the line before. `ledger.head` pins the last one."""

    def __init__(self, folder: Path) -> None:
        self.path = folder / "ledger.jsonl"
        self.head_path = folder / "ledger.head"
        self._checked: tuple[int, int] | None = None
        self._content = b""
        self._entries: list[Entry] = []
        self._pending: list[Entry] | None = None

    def lock(self) -> FileLock:
        return lock(self.path.parent / "locks" / "ledger.lock")

    def create(self) -> None:
        self._write([], [Created()])

    def append(self, entries: Sequence[Entry]) -> None:
        """Add all of the entries or none."""
        with self.lock():
            if self._pending is None:
                self._write(self.lines(), entries)
            else:
                self._pending += entries

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """What is appended inside is seen by this object at once, and by others only if the block succeeds."""
        with self.lock():
            self._pending = []
            try:
                yield
                if self._pending:
                    self._write(self.lines(), self._pending)
            finally:
                self._pending = None

    def _write(self, lines: list[bytes], entries: Sequence[Entry]) -> None:
        for entry in entries:
            linked = entry.model_dump(mode="json") | {"previous": sha256(lines[-1]) if lines else ""}
            lines.append(f"{canonical_json(linked)}\n".encode())
        write_atomically(self.path, b"".join(lines))
        write_atomically(self.head_path, head_of(lines))

    def _read(self) -> bytes:
        try:
            status = self.path.stat()
            if (status.st_size, status.st_mtime_ns) != self._checked:
                # The head is written last and read first, so it is never ahead of the lines.
                head, content = self.head_path.read_bytes(), self.path.read_bytes()
                self._entries, self._content = self._verify_chain(head, content), content
                self._checked = status.st_size, status.st_mtime_ns
        except FileNotFoundError as error:
            raise QforecastError(f"{error.filename} is missing. Restore it from a copy.") from None
        return self._content

    def _verify_chain(self, head: bytes, content: bytes) -> list[Entry]:
        def broken(problem: str) -> QforecastError:
            return QforecastError(f"The ledger {self.path} is broken: {problem}. Restore it from a copy.")

        lines, entries = content.splitlines(keepends=True), []
        for number, line in enumerate(lines, start=1):
            try:
                entries.append(ENTRY.validate_json(line))
            except ValidationError:
                raise broken(f"entry {number} is unreadable") from None
            if entries[-1].previous != (sha256(lines[number - 2]) if number > 1 else ""):
                raise broken(f"an entry was edited, removed or moved at or just before line {number}")
        # A crash between the two writes leaves the head on an earlier entry.
        if not any(head == head_of(lines[:count]) for count in range(len(lines), 0, -1)):
            raise broken("its last entries were edited or removed")
        return entries

    def lines(self) -> list[bytes]:
        return self._read().splitlines(keepends=True)

    @property
    def head(self) -> str:
        return sha256(self.lines()[-1])

    def entries[E: Entry](self, kind: type[E]) -> list[E]:
        self._read()
        return [entry for entry in self._entries + (self._pending or []) if isinstance(entry, kind)]

    def tokens(self) -> list[tuple[int, Path]]:
        """Each timestamp token, after the number of entries that it covers."""
        found = (self.path.parent / "timestamps").glob("[0-9]" * 6 + "-*.tsr")
        return sorted((int(path.name[:6]), path) for path in found)

    def stamped_entries(self) -> list[Entry]:
        return self.entries(Entry)[: max((count for count, _ in self.tokens()), default=0)]

    def frozen_parts(self) -> dict[str, str]:
        return {part: digest for entry in self.entries(Entry) for part, digest in entry.digests.items()}

    def all_seals(self, cohort: Cohort | None = None) -> list[Seal]:
        return [seal for seal in self.entries(Seal) if cohort in (None, seal.cohort)]

    def seals(self, cohort: Cohort | None = None, target: str = UPTAKE) -> list[Seal]:
        return [seal for seal in self.all_seals(cohort) if seal.target == target]

    def seals_before(self, instrument: Instrument, cohort: Cohort) -> list[Seal]:
        """Those that let this instrument label the cohort. A count is made only as a seal has specified it."""
        seals = self.seals(cohort, instrument.target)
        return seals if instrument.is_judged else [seal for seal in seals if seal.trained_on == instrument]

    def holds_cohorts(self) -> bool:
        """Whether anything has been sealed or imported."""
        return bool(self.entries(CohortEntry))

    def fixed_parts(self) -> dict[str, str]:
        """The embedder and thresholds that the study's first own forecast fixed."""
        return next((seal.fixed_parts for seal in self.seals() if seal.fixed_parts and not seal.origin), {})

    def plugins(self) -> dict[str, PluginRecord]:
        """Each of this study's plug-ins as it was first recorded."""
        ours = [entry for entry in self.entries(CohortEntry) if not (isinstance(entry, Seal) and entry.origin)]
        return {label: record for entry in reversed(ours) for label, record in entry.plugins.items()}

    def imports(self) -> dict[Cohort, Import]:
        return {entry.cohort: entry for entry in self.entries(Import)}

    def labellings(self) -> dict[tuple[Cohort, str], Labelling]:
        """The round in force for each cohort and instrument, unless it was withdrawn."""
        latest: dict[tuple[Cohort, str], Labelling] = {(e.cohort, e.instrument): e for e in self.entries(Labelling)}
        if not self.withdrawals():
            return latest
        return {
            key: entry for key, entry in latest.items() if not self.is_withdrawn(entry.cohort, None, entry.instrument)
        }

    def judged_labellings(self) -> dict[tuple[Cohort, str], Labelling]:
        return {key: entry for key, entry in self.labellings().items() if entry.instrument.is_judged}

    def withdrawals(self) -> list[Withdrawal]:
        """Those in force."""
        latest = {entry.subject: entry for entry in self.entries(Withdrawal)}
        return [entry for entry in latest.values() if not entry.undone]

    def is_withdrawn(self, cohort: Cohort, model: str | None = None, instrument: str | None = None) -> bool:
        matching = [entry for entry in self.withdrawals() if entry.matches(cohort, model, instrument)]
        if matching and (imported := self.imports().get(cohort)) and imported.purpose == "training":
            # Labels made elsewhere are no part of the study's own cutoff of the same day.
            return any(entry.question_set or entry.instrument for entry in matching)
        return bool(matching)

    def withdrawn_cutoffs(self) -> set[date]:
        return {entry.cutoff for entry in self.withdrawals() if entry.cutoff and not entry.question_set}


def head_of(lines: list[bytes]) -> bytes:
    return f"{len(lines)} {sha256(lines[-1])}\n".encode()
