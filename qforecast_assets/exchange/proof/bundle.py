"""A sealed cohort as plain files, read back and checked."""

import json
from functools import cached_property
from pathlib import Path

import polars as pl

from qforecast_assets.common.errors import QforecastError
from qforecast_assets.common.spreadsheets import as_csv
from qforecast_assets.exchange.proof.freeze import digest_faults
from qforecast_assets.exchange.proof.timestamps import verify_stamps
from qforecast_assets.study.field import load_field
from qforecast_assets.study.ledger.chain import Ledger
from qforecast_assets.study.ledger.entries import Entry, Seal
from qforecast_assets.study.ledger.instrument import Instrument
from qforecast_assets.study.settings import FORMAT_VERSION
from qforecast_assets.study.storage import tables
from qforecast_assets.study.storage.store import part_name, table_of
from qforecast_assets.targets.target import TARGETS

SUMS, MANIFEST = "SHA256SUMS", "manifest.json"


def is_bundle(path: Path) -> bool:
    return (path / MANIFEST).exists() or (path / SUMS).exists()


def bundled_parts(seals: list[Seal]) -> dict[str, str]:
    """The fitted lsa is large, and of no use without the corpus. Its digest stays in the seal."""
    return {
        part: digest
        for seal in seals
        for part, digest in seal.digests.items()
        if table_of(part) not in (tables.LSA_TERMS, tables.TOKEN_VECTORS)
    }


def recount_files(seals: list[Seal]) -> dict[str, object]:
    each = (TARGETS[seal.target].recount_files.get(seal.trained_on.maker, {}) for seal in seals)
    return {name: content for files in each for name, content in files.items()}


class Bundle:
    def __init__(self, folder: Path) -> None:
        self.folder, self.ledger = folder, Ledger(folder)

    @cached_property
    def manifest(self) -> dict[str, object]:
        return dict(json.loads((self.folder / MANIFEST).read_bytes()))

    @cached_property
    def positions(self) -> list[int]:
        """The lines of the ledger that are this bundle's seals."""
        return [int(line) for line in self.manifest["seals"]]  # type: ignore[attr-defined]

    @cached_property
    def seals(self) -> list[Seal]:
        entries = self.ledger.entries(Entry)
        return [seal for position in self.positions if isinstance(seal := entries[position - 1], Seal)]

    def seals_before(self, instrument: str) -> list[Seal]:
        """Those that forecast the same outcome as this instrument measures."""
        return [seal for seal in self.seals if seal.target == Instrument(instrument).target]

    def table(self, table: tables.Table, *key: object) -> pl.DataFrame:
        path = self.folder / "data" / f"{part_name(table, [*self.seals[0].cohort.key, *key])}.jsonl"
        return pl.read_ndjson(path.read_bytes(), schema=table.schema) if path.stat().st_size else table.empty()

    def forecast_csv(self) -> bytes:
        forecast = self.table(tables.QUESTIONS).select("question_id", "cutoff", "subfield", "source", "question")
        for seal in self.seals:
            if seal.model:
                scores = self.table(tables.PREDICTIONS, seal.trained_on, seal.model)
                name = seal.model if seal.trained_on.is_judged else f"{TARGETS[seal.target].label}_{seal.model}"
                scores = scores.select("question_id", pl.col("probability").alias(name))
                forecast = forecast.join(scores, on="question_id", how="left")
        return as_csv(forecast.columns, forecast.sort("question_id").to_dicts()).encode()

    def stamps(self, trusted: Path | None = None) -> list[str]:
        stamped = max((count for count, _ in self.ledger.tokens()), default=0)
        attested = verify_stamps(self.ledger, trusted)[0]
        if stamped < max(self.positions):
            attested.append("No timestamp covers its seals, so their date rests on the author's word.")
        return attested

    def faults(self, trusted: Path | None = None) -> list[str]:
        try:
            return self.file_faults() or self.ledger_faults() + verify_stamps(self.ledger, trusted)[1]
        except QforecastError as error:
            return [str(error)]
        except (OSError, ValueError, LookupError, TypeError) as error:
            return [f"{self.folder} is not a whole bundle ({type(error).__name__}: {error})."]

    def file_faults(self) -> list[str]:
        lines = (self.folder / SUMS).read_text(encoding="utf-8").splitlines()
        listed = {name: digest for digest, name in (line.split("  ", 1) for line in lines)}
        present = {path.relative_to(self.folder).as_posix() for path in self.folder.rglob("[!.]*") if path.is_file()}
        unlisted = [f"{name} is not listed in {SUMS}." for name in sorted(present - {SUMS, *listed})]
        return digest_faults(self.folder, listed, SUMS) + unlisted

    def ledger_faults(self) -> list[str]:
        """Anyone can rewrite SHA256SUMS, so the files are also held against the ledger, which the token covers."""
        if self.manifest["format_version"] != FORMAT_VERSION:
            return [f"The bundle has format version {self.manifest['format_version']}. Upgrade qforecast to open it."]
        lines, first = self.ledger.lines(), self.seals[0]
        recorded = {str(position): json.loads(lines[position - 1]) for position in self.positions}
        if self.manifest["seals"] != recorded or [seal.cohort for seal in self.seals] != [first.cohort] * len(recorded):
            return [f"{MANIFEST} does not match the ledger."]
        digests = {f"data/{part}.jsonl": digest for part, digest in bundled_parts(self.seals).items()}
        if faults := digest_faults(self.folder, digests | {"settings.json": first.settings_digest}, "the ledger"):
            return faults
        matches = {
            "forecast.csv": (self.folder / "forecast.csv").read_bytes() == self.forecast_csv(),
            "field.toml": load_field(self.folder / "field.toml").digest == first.field_digest,
            "judge.json": json.loads((self.folder / "judge.json").read_bytes()) == judge_of(first),
        }
        for name, content in recount_files(self.seals).items():
            matches[name] = json.loads((self.folder / name).read_bytes()) == content
        return [f"{name} does not match the seal." for name, same in matches.items() if not same]


def judge_of(seal: Seal) -> dict[str, str | None]:
    return {
        "intended_instrument": seal.intended_instrument,
        "judge": seal.settings["judge"],
        "local_judge": seal.fixed_parts.get("local_judge"),
    }
