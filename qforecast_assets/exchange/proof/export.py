"""Writing a bundle. Its data files are the very bytes whose digests the seals hold."""

import json
import os
import shutil
import tempfile
from pathlib import Path

from qforecast_assets.common.canonical import canonical_json
from qforecast_assets.common.canonical_rows import canonical_rows
from qforecast_assets.common.errors import QforecastError
from qforecast_assets.common.files import write_atomically
from qforecast_assets.exchange.proof.bundle import MANIFEST, SUMS, Bundle, bundled_parts, judge_of, recount_files
from qforecast_assets.exchange.proof.freeze import file_digest
from qforecast_assets.exchange.proof.timestamps import keep_public_roots
from qforecast_assets.study.cohort import Cohort
from qforecast_assets.study.folder import FIELD_FILE, StudyFolder
from qforecast_assets.study.ledger.chain import head_of
from qforecast_assets.study.ledger.entries import Entry, Seal
from qforecast_assets.study.sealed import find_cohort
from qforecast_assets.study.settings import FORMAT_VERSION
from qforecast_assets.study.storage.ownership import require_folder_name, require_outside_storage
from qforecast_assets.study.storage.warehouse import export_warehouse
from qforecast_assets.targets.target import Target, all_targets

README = """\
A sealed forecast: {cohort}, to be scored on papers up to {window_end}.

forecast.csv   the questions, with each model's probability that later papers take them up
rising_MODEL   in forecast.csv, if there: the probability that attention to them rises
data/          the sealed tables, evidence included
manifest.json  the seals, by their line in ledger.jsonl

To check it without qforecast:

1. The files are whole:
     sha256sum -c SHA256SUMS
2. The ledger holds the digest of every sealed table (this prints nothing if it does):
     sha256sum data/*/* | while read sum file; do grep -q "$sum" ledger.jsonl || echo "$file"; done
3. The ledger is as old as it claims. ROOT.pem is the authority's root certificate: get it from them.
   The .pem beside each token is the author's copy, and proves nothing until you have compared the two.
   If their certificate has since expired, add -attime with the token's time in seconds since 1970.
{stamps}

To label it when its window has closed:
     qforecast init later --field field.toml --horizon-years {horizon} --cutoff {cutoff} --train-on own
     qforecast -C later import . && qforecast -C later run
"""
STAMP = """\
     head -n {count} ledger.jsonl | openssl ts -verify -data /dev/stdin -in timestamps/{name} -CAfile ROOT.pem
     openssl ts -reply -text -in timestamps/{name}"""


def export_bundle(study: StudyFolder, cohort: Cohort, target: Path) -> None:
    study.require_sealed_settings()
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=target.parent) as scratch:
        folder = Path(scratch) / "bundle"
        if study.bundle_folder(cohort).exists():
            shutil.copytree(study.bundle_folder(cohort), folder)
        else:
            write_bundle(study, cohort, folder)
        if faults := Bundle(folder).faults():
            raise QforecastError("\n".join(faults))
        folder.rename(target)


def seals_to_bundle(study: StudyFolder, target: Target, cohort: Cohort) -> list[Seal]:
    """The forecasts in force. With none of ours among them, another seal gives what labelling needs."""
    forecasts, seals = target.forecasts(study, cohort), study.ledger.seals(cohort, target.name)
    if not forecasts:
        return sorted(seals, key=lambda seal: seal.trained_on.is_outside)[:1]
    if target.counted_from and all(seal.trained_on.is_outside for seal in forecasts):
        return [seal for seal in seals if not seal.trained_on.is_outside][:1] + forecasts
    return forecasts


def write_bundle(study: StudyFolder, cohort: Cohort, folder: Path) -> None:
    keep_public_roots(study.ledger)
    with study.ledger.lock():
        seals = [seal for target in all_targets() for seal in seals_to_bundle(study, target, cohort)]
        lines, entries, tokens = study.ledger.lines(), study.ledger.entries(Entry), study.ledger.tokens()
    first = seals[0]
    recorded = {str(entries.index(seal) + 1): json.loads(lines[entries.index(seal)]) for seal in seals}
    stamps = "\n".join(STAMP.format(count=count, name=path.name) for count, path in tokens)
    files = {
        "README.txt": README.format(
            cohort=cohort,
            cutoff=cohort.cutoff,
            window_end=first.window_end,
            horizon=first.settings["horizon_years"],
            stamps=stamps or "     (This bundle has no timestamp.)",
        ).encode(),
        MANIFEST: json.dumps({"format_version": FORMAT_VERSION, "seals": recorded}, indent=1).encode(),
        "settings.json": canonical_json(first.settings).encode(),
        "judge.json": json.dumps(judge_of(first), indent=1).encode(),
        FIELD_FILE: (study.root / FIELD_FILE).read_bytes(),
        "ledger.jsonl": b"".join(lines),
        "ledger.head": head_of(lines),
    }
    files |= {name: json.dumps(content, indent=1).encode() for name, content in recount_files(seals).items()}
    for _, token in tokens:
        files |= {f"timestamps/{path.name}": path.read_bytes() for path in token.parent.glob(f"{token.stem}.*")}
    for part in bundled_parts(seals):
        files[f"data/{part}.jsonl"] = canonical_rows(study.store.read_frozen(part))
    for name, content in files.items():
        write_atomically(folder / name, content)
    write_atomically(folder / "forecast.csv", Bundle(folder).forecast_csv())
    sums = "".join(f"{file_digest(folder / name)}  {name}\n" for name in sorted([*files, "forecast.csv"]))
    write_atomically(folder / SUMS, sums.encode())


def export_to(study: StudyFolder, target: Path, cohort: str | None) -> list[str]:
    """A bundle or, if the name ends in .duckdb, the whole warehouse. Returns what was written."""
    if os.path.lexists(target):
        raise QforecastError(f"{target} exists already. Give another name.")
    require_outside_storage(study.root, target)
    if target.suffix.lower() == ".duckdb":
        if cohort:
            raise QforecastError("A .duckdb file holds every cohort. Leave out --cohort, or name a folder.")
        export_warehouse(study.store, target)
        return [f"Wrote the warehouse to {target}."]
    require_folder_name(target, "Name a folder or NAME.duckdb; `sql --format csv` prints a table.")
    export_bundle(study, chosen := find_cohort(study, cohort, study.ledger.all_seals()), target)
    return [f"Wrote {chosen} to {target}. Its README.txt says how to check it.", *Bundle(target).stamps()]
