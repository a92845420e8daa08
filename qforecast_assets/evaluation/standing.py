"""How much a result proves: when its forecasts were sealed, and the caveats that go wherever it is shown."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from enum import Enum
from itertools import takewhile

from qforecast_assets.common.dates import DAYS_PER_YEAR, add_years
from qforecast_assets.literature.corpus.audit import MATERIAL_SHARE, corpus_audit, is_final
from qforecast_assets.study.cohort import CENSUS, THEMES, Cohort
from qforecast_assets.study.folder import StudyFolder
from qforecast_assets.study.ledger.entries import Entry, Labelling, Seal
from qforecast_assets.study.ledger.instrument import Instrument
from qforecast_assets.study.settings import openai_model
from qforecast_assets.study.storage.store import part_name
from qforecast_assets.study.storage.tables import TRAINING_ROWS
from qforecast_assets.targets.target import all_outcomes


class Caveat(Enum):
    """Each with the caution that a verdict gives for it."""

    PROVISIONAL = "Some outcomes are provisional: their window has not closed, and they may change."
    OUTDATED = "Some outcomes were labelled on papers that have since changed."
    UNLABELLED = "Some questions could not be labelled, and are left out."
    EXPOSED = "A language model that was used has read papers from after the cutoff."
    SUPERSEDED_TRAINING = "Some forecasts were trained on labels that have since been replaced or withdrawn."
    SUPERSEDED_COUNT = "Some outcomes were counted in a way that has since been found faulty, and replaced."
    OTHER_PAST = "Some forecasts were made from papers that were incomplete, or have since changed."
    LATER_TEXT = "Some forecasts saw abstracts that were revised after their cutoff."


Note = tuple[Caveat, str]


@dataclass(frozen=True)
class Standing:
    """It is stored and shown as its `str`, which nothing reads back."""

    # Of the seals: prospective, fresh or dev.
    kinds: frozenset[str]
    notes: tuple[Note, ...]

    def __str__(self) -> str:
        return "; ".join(self.parts)

    @property
    def parts(self) -> list[str]:
        return list(filter(None, [self.sealed, *(words for _, words in self.notes)]))

    @property
    def sealed(self) -> str:
        return "+".join(sorted(self.kinds))

    @property
    def caveats(self) -> list[Caveat]:
        return list(dict.fromkeys(caveat for caveat, _ in self.notes))


def standing_of(study: StudyFolder, seals: Sequence[Seal], labellings: Sequence[Labelling]) -> Standing:
    notes = list(notes_on_labels(study, labellings))
    if models := exposed_to(study, seals, labellings):
        notes.append((Caveat.EXPOSED, f"exposed to {', '.join(models)}"))
    notes += notes_on_forecasts(study, seals)
    return Standing(frozenset(seal.standing for seal in seals), tuple(dict.fromkeys(notes)))


def is_superseded(instrument: Instrument) -> bool:
    outcome = all_outcomes().get(str(instrument.kind))
    return outcome is not None and instrument.maker in outcome.superseded


def notes_on_labels(study: StudyFolder, labellings: Sequence[Labelling]) -> Iterator[Note]:
    for entry in labellings:
        if is_superseded(entry.instrument):
            successor = all_outcomes()[str(entry.instrument.kind)].measure
            yield Caveat.SUPERSEDED_COUNT, f"{entry.instrument.maker} is superseded by {successor}"
        if entry.observed_through < entry.window_end:
            years = (entry.observed_through - entry.cutoff).days / DAYS_PER_YEAR
            yield Caveat.PROVISIONAL, f"{entry.cutoff} provisional ({years:.1f} y)"
        if corpus_audit(study).is_outdated(entry):
            yield Caveat.OUTDATED, f"{entry.cutoff} labelled on papers that have since changed"
    if unlabelled := sum(entry.unlabelled for entry in labellings):
        yield Caveat.UNLABELLED, f"{unlabelled} unlabelled"


def exposed_to(study: StudyFolder, seals: Sequence[Seal], labellings: Sequence[Labelling]) -> list[str]:
    """Language models behind these results whose knowledge goes past one of the cutoffs."""
    used = {(entry.instrument.maker.rpartition("@")[0], entry.cutoff) for entry in labellings}
    used |= {(entry.instrument, entry.cutoff) for entry in labellings}
    for seal in seals:
        if seal.question_set in (CENSUS, THEMES):
            continue
        choices = [seal.settings[role] for role in ("generator", "embedder", "feature_coder")]
        used |= {(openai_model(choice) or choice, seal.cutoff) for choice in choices}
    knowledge = study.settings.llm.knowledge_cutoffs
    return sorted({model for model, cutoff in used if model in knowledge and cutoff < knowledge[model]})


def superseded_training(study: StudyFolder, seal: Seal) -> list[Cohort]:
    """The cohorts whose labels a forecast learnt from, and which have since been replaced, outdated or withdrawn."""
    entries = study.ledger.entries(Entry)
    # A model added later shares the training set of the cohort's first seal.
    first = next(other for other in study.ledger.seals(seal.cohort) if other.trained_on == seal.trained_on)
    before = takewhile(lambda entry: entry is not first, entries)
    used = {e.cohort: e for e in before if isinstance(e, Labelling) and e.instrument == seal.trained_on and e.closed}
    in_force = study.ledger.labellings()
    changed = {
        cohort
        for cohort, entry in used.items()
        if in_force.get((cohort, entry.instrument)) is not entry or not is_final(study, entry)
    }
    if not changed:
        return []
    part = part_name(TRAINING_ROWS, (*seal.cohort.key, seal.trained_on))
    trained = study.store.query(TRAINING_ROWS, [part], "SELECT DISTINCT train_cutoff, train_set FROM stored")
    return sorted(changed & {Cohort(*key) for key in trained.rows()})


def notes_on_forecasts(study: StudyFolder, seals: Sequence[Seal]) -> Iterator[Note]:
    for seal in seals:
        if seal.past_papers and not seal.origin:
            yield from notes_on_field(study, seal)
    seals = [seal for seal in seals if seal.trained_on.is_judged and not seal.trained_on.is_outside]
    for seal in {(seal.cohort, seal.trained_on): seal for seal in seals if seal.model}.values():
        if cohorts := ", ".join(map(str, superseded_training(study, seal))):
            yield Caveat.SUPERSEDED_TRAINING, f"{seal.cutoff} trained on superseded labels of {cohorts}"
    for cutoff in sorted({seal.cutoff for seal in seals}):
        yield from notes_on_subfields(study, cutoff)


def notes_on_subfields(study: StudyFolder, cutoff: date) -> Iterator[Note]:
    past = corpus_audit(study).sealed_past(cutoff)
    if past["changed"] > MATERIAL_SHARE:
        how = f"grown from {past['then']:,} to {past['now']:,} papers" if past["now"] > past["then"] else "changed"
        yield Caveat.OTHER_PAST, f"{cutoff} sealed on a past that has since {how}"
    if past["later"]:
        yield Caveat.LATER_TEXT, f"{cutoff} saw {past['later']:,} abstracts revised after it"
    yield from notes_on_holes(study, cutoff)


def notes_on_field(study: StudyFolder, seal: Seal) -> Iterator[Note]:
    """For a forecast that rests on the whole field's past, and not on its subfields'."""
    yield from notes_on_holes(study, seal.cutoff)
    then = seal.past_papers or 0
    now = corpus_audit(study).papers_between(add_years(seal.cutoff, -study.settings.past_years), seal.cutoff)
    if abs(now - then) > MATERIAL_SHARE * then:
        yield Caveat.OTHER_PAST, f"{seal.cutoff} attention sealed on {then:,} past papers, where there are now {now:,}"


def notes_on_holes(study: StudyFolder, cutoff: date) -> Iterator[Note]:
    for hole in corpus_audit(study).holes:
        if hole.spoils(add_years(cutoff, -study.settings.past_years), cutoff):
            yield Caveat.OTHER_PAST, f"{cutoff} sealed without the papers {hole}"
