"""Adopting another study's sealed cohort, to label it here. Its ledger is kept apart from ours."""

import shutil
from pathlib import Path

from qforecast_assets.common.canonical import sha256
from qforecast_assets.common.dates import now
from qforecast_assets.common.errors import QforecastError
from qforecast_assets.exchange.imports.question_sets import own_set_names, record_import, set_name
from qforecast_assets.exchange.proof.bundle import Bundle
from qforecast_assets.forecasting.seal.standing import adopted_standing
from qforecast_assets.study.cohort import Cohort
from qforecast_assets.study.folder import StudyFolder
from qforecast_assets.study.instruments import retrieval_instrument
from qforecast_assets.study.ledger.entries import Seal
from qforecast_assets.study.ledger.instrument import Instrument
from qforecast_assets.study.sealed import digests_of
from qforecast_assets.study.storage import tables
from qforecast_assets.study.storage.store import Key
from qforecast_assets.targets.target import TARGETS


def import_bundle(study: StudyFolder, folder: Path, name: str | None) -> list[str]:
    bundle = Bundle(folder)
    if faults := bundle.faults():
        raise QforecastError("\n".join(faults))
    first = bundle.seals[0]
    if first.field_digest != study.field.digest or first.window_end != study.window_end(first.cutoff):
        raise QforecastError(
            "The bundle has another field or horizon than this study. Make one for it with "
            f"`qforecast init DIR --field {folder / 'field.toml'} --horizon-years {first.settings['horizon_years']}`."
        )
    cohort = Cohort(first.cutoff, set_name(folder, name, own_set_names(study)))
    origins = [sha256(bundle.ledger.lines()[position - 1]) for position in bundle.positions]
    with study.store.transaction():
        adopted = [seal.origin for seal in study.ledger.all_seals(cohort)]
        if adopted == origins:
            return [f"{cohort}: nothing new."]
        if cohort in study.ledger.imports() or study.ledger.is_withdrawn(cohort):
            raise QforecastError(f"The study already has a set {cohort}. Give the bundle another --name.")
        shutil.copytree(folder, study.bundle_folder(cohort), dirs_exist_ok=True, copy_function=shutil.copyfile)
        record_import(
            study, cohort, bundle.table(tables.QUESTIONS), bundle.table(tables.EVIDENCE), "bundle", folder.name
        )
        seals = [adopt(study, bundle, cohort, seal, origin) for seal, origin in zip(bundle.seals, origins, strict=True)]
        study.ledger.append(seals)
    report = [f"{cohort}: adopted {len(seals)} seal(s) of {first.at:%F}. Its window closes on {first.window_end}."]
    for name in sorted({seal.target for seal in seals}):
        if reason := TARGETS[name].off_because(study.settings):
            report.append(f"Its {name} is not counted yet. {reason}")
    ours = retrieval_instrument(study.settings)
    if first.intended_instrument != ours and first.trained_on.is_judged:
        report.append(f"It was meant to be labelled under {first.intended_instrument}; this study uses {ours}.")
    return report + bundle.stamps()


def adopt(study: StudyFolder, bundle: Bundle, cohort: Cohort, seal: Seal, origin: str) -> Seal:
    """Copies what labelling needs. A count keeps its instrument, since it is made as the seal specifies."""
    trained_on = Instrument.outside(seal.target) if seal.trained_on.is_judged else seal.trained_on
    copied = TARGETS[seal.target].counted_from.get(trained_on.maker, ())
    for table in copied:
        study.store.write(table, cohort.key, bundle.table(table), (), **cohort.columns)
    parts: list[tuple[tables.Table, Key]] = [(t, cohort.key) for t in (tables.QUESTIONS, tables.EVIDENCE, *copied)]
    if seal.model:
        key, forecast = (
            (*cohort.key, trained_on, seal.model),
            bundle.table(tables.PREDICTIONS, seal.trained_on, seal.model),
        )
        study.store.write(tables.PREDICTIONS, key, forecast, (), **cohort.columns, trained_on=trained_on)
        parts.append((tables.PREDICTIONS, key))
    changes = {"question_set": cohort.question_set, "trained_on": trained_on, "digests": digests_of(study, parts)}
    adoption = {"origin": origin, "at": now(), "standing": adopted_standing(study, cohort, seal)}
    return seal.model_copy(update=changes | adoption)
