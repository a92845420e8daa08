"""Taking a mistake back (rule 10). The ledger gains an entry, and nothing is erased."""

from collections import defaultdict
from collections.abc import Collection
from datetime import date
from typing import Literal

from qforecast_assets.common.dates import parse_cutoff
from qforecast_assets.common.errors import QforecastError
from qforecast_assets.study.folder import StudyFolder
from qforecast_assets.study.instruments import HUMAN, OUTSIDE, known_spelling
from qforecast_assets.study.ledger.entries import Labelling, Withdrawal
from qforecast_assets.targets.target import all_targets

Kind = Literal["cutoff", "set", "forecast", "rater"]


def withdraw(
    study: StudyFolder, kind: Kind, name: str, cutoff: date | None, question_set: str | None, reason: str, undo: bool
) -> list[str]:
    """Returns what it changed. `cutoff` narrows a set or a forecast, and `question_set` a forecast."""
    if (cutoff and kind in ("cutoff", "rater")) or (question_set and kind != "forecast"):
        raise QforecastError("Only a set or a forecast is narrowed by a cutoff, and only a forecast by a set.")
    with study.ledger.lock():
        if kind == "cutoff":
            named = cutoff_withdrawals(study, parse_cutoff(name))
        elif kind == "set":
            named = set_withdrawals(study, name.lower(), cutoff)
        elif kind == "forecast":
            named = forecast_withdrawals(study, name, cutoff, question_set)
        else:
            named = rater_withdrawals(study, name)
        in_force = {entry.subject for entry in study.ledger.withdrawals()}
        changes = [entry for entry in named if (entry.subject in in_force) == undo]
        if changes:
            study.ledger.append([entry.model_copy(update={"reason": reason, "undone": undo}) for entry in changes])
    return [entry.subject for entry in changes]


def unknown(what: str, known: Collection[str]) -> QforecastError:
    return QforecastError(f"The study has no {what}. It has: {', '.join(sorted(known)) or 'none'}.")


def cutoff_withdrawals(study: StudyFolder, cutoff: date) -> list[Withdrawal]:
    if cutoff not in {*study.cutoffs, *study.ledger.withdrawn_cutoffs()}:
        raise unknown(f"cutoff {cutoff}", set(map(str, study.cutoffs)))
    return [Withdrawal(cutoff=cutoff)]


def set_withdrawals(study: StudyFolder, name: str, cutoff: date | None) -> list[Withdrawal]:
    cohorts = {*study.ledger.imports(), *(seal.cohort for seal in study.ledger.all_seals())}
    sets = {cohort.question_set for cohort in cohorts if cutoff in (None, cohort.cutoff)}
    if name not in sets:
        raise unknown(f"question set {name!r}" + (f" at {cutoff}" if cutoff else ""), sets)
    return [Withdrawal(question_set=name, cutoff=cutoff)]


def forecast_withdrawals(
    study: StudyFolder, name: str, cutoff: date | None, question_set: str | None
) -> list[Withdrawal]:
    seals = [
        seal
        for seal in study.ledger.all_seals()
        if seal.model and cutoff in (None, seal.cutoff) and question_set in (None, seal.question_set)
    ]
    models = {str(seal.model) for seal in seals}
    model = name if name in models else f"{OUTSIDE}:{name}"
    if model not in models:
        raise unknown(f"sealed forecast {name!r} there", models)
    if any(target.is_baseline(model) for target in all_targets()):
        raise QforecastError(f"{model} is a baseline, and stays beside every result. Withdraw its cutoff or set.")
    cohorts = sorted({seal.cohort for seal in seals if seal.model == model})
    return [Withdrawal(cutoff=cohort.cutoff, question_set=cohort.question_set, model=model) for cohort in cohorts]


def rater_withdrawals(study: StudyFolder, name: str) -> list[Withdrawal]:
    """A person whose sheet was read, or whoever made imported labels."""
    raters = {entry.instrument for entry in study.ledger.entries(Labelling) if entry.imported}
    for instrument in (known_spelling(study, HUMAN + name), known_spelling(study, name)):
        if instrument in raters:
            return [Withdrawal(instrument=instrument)]
    raise unknown(f"rater {name!r}", raters)


def describe_withdrawals(study: StudyFolder) -> list[str]:
    """Whoever withdraws something after its labels are known may be choosing their result, so that is said."""
    labellings = study.ledger.entries(Labelling)
    # A model is withdrawn from each of its cohorts by an entry of its own. They share a line.
    together = defaultdict[tuple[str, str, str], list[Withdrawal]](list)
    for entry in study.ledger.withdrawals():
        earlier = [made for made in labellings if made.at <= entry.at]
        labelled = any(entry.matches(made.cohort, entry.model, made.instrument) for made in earlier)
        when = f"{entry.at:%F}, with its labels known" if labelled else f"{entry.at:%F}"
        together[when, entry.model or entry.subject, entry.reason].append(entry)
    lines = []
    for (when, _, reason), (first, *others) in together.items():
        subject = ", ".join([first.subject, *(f"{entry.cutoff}/{entry.question_set}" for entry in others)])
        lines.append(f"Withdrawn on {when}: {subject}" + (f" ({reason})." if reason else "."))
    return lines
