"""What `verify` does with its argument."""

from pathlib import Path

from qforecast_assets.common.canonical import sha256
from qforecast_assets.common.errors import QforecastError
from qforecast_assets.exchange.proof.bundle import Bundle, is_bundle
from qforecast_assets.exchange.proof.freeze import freeze_faults, freeze_files
from qforecast_assets.exchange.proof.timestamps import verify_stamps
from qforecast_assets.study.folder import SETTINGS_FILE, StudyFolder
from qforecast_assets.study.verification import study_faults


def refuse(faults: list[str]) -> None:
    if faults:
        raise QforecastError("\n".join(faults))


def verify_path(path: Path, trusted: Path | None) -> list[str]:
    """Returns what was verified, or raises with every fault."""
    if not (path / SETTINGS_FILE).exists():
        if is_bundle(path):
            bundle = Bundle(path)
            refuse(bundle.faults(trusted))
            return [
                f"Verified the bundle: {len(bundle.seals)} seals of {bundle.seals[0].cohort}.",
                *bundle.stamps(trusted),
            ]
        if files := freeze_files(path):
            refuse(freeze_faults(path))
            return [f"Verified every file listed in {', '.join(file.name for file in files)}."]
    study = StudyFolder(path)
    attested, faults = verify_stamps(study.ledger, trusted)
    refuse(study_faults(study) + faults + adopted_faults(study))
    return [f"Verified {len(study.ledger.all_seals())} seals. The ledger's head is {study.ledger.head}.", *attested]


def adopted_faults(study: StudyFolder) -> list[str]:
    faults = []
    for cohort in sorted({seal.cohort for seal in study.ledger.all_seals() if seal.origin}):
        bundle = Bundle(study.bundle_folder(cohort))
        found = bundle.faults()
        if not found and not {seal.origin for seal in study.ledger.all_seals(cohort)} <= set(
            map(sha256, bundle.ledger.lines())
        ):
            found = ["it is not the one that was imported."]
        faults += [f"The bundle of {cohort}: {fault}" for fault in found]
    return faults
