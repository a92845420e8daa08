"""The caveats that go wherever a result is shown."""

from collections.abc import Sequence
from datetime import date
from itertools import takewhile

from qforecast_assets.common.dates import DAYS_PER_YEAR, add_years
from qforecast_assets.literature.corpus.survey import MATERIAL_SHARE, is_final, survey
from qforecast_assets.study.cohort import CENSUS, Cohort
from qforecast_assets.study.folder import StudyFolder
from qforecast_assets.study.instruments import OUTSIDE
from qforecast_assets.study.ledger.entries import Entry, Labelling, Seal, is_attention
from qforecast_assets.study.settings import openai_model
from qforecast_assets.study.storage.store import part_name
from qforecast_assets.study.storage.tables import TRAINING_ROWS


def exposed_to(study: StudyFolder, seals: Sequence[Seal], labellings: Sequence[Labelling] = ()) -> list[str]:
    """Language models behind these results whose knowledge goes past one of the cutoffs."""
    used = {(entry.instrument.partition("/")[2].rpartition("@")[0], entry.cutoff) for entry in labellings}
    used |= {(entry.instrument, entry.cutoff) for entry in labellings}
    for seal in seals:
        if seal.question_set == CENSUS:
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


def notes_on_past(study: StudyFolder, cutoff: date) -> list[str]:
    past, notes = survey(study).sealed_past(cutoff), []
    if past["changed"] > MATERIAL_SHARE:
        how = f"grown from {past['then']:,} to {past['now']:,} papers" if past["now"] > past["then"] else "changed"
        notes.append(f"{cutoff} sealed on a past that has since {how}")
    if past["later"]:
        notes.append(f"{cutoff} saw {past['later']:,} abstracts revised after it")
    return notes + notes_on_holes(study, cutoff)


def notes_on_holes(study: StudyFolder, cutoff: date) -> list[str]:
    start = add_years(cutoff, -study.settings.past_years)
    return [f"{cutoff} sealed without the papers {h}" for h in survey(study).holes if h.spoils(start, cutoff)]


def notes_on_field(study: StudyFolder, seal: Seal) -> list[str]:
    """An attention forecast rests on the whole field's past, and not on its subfields'."""
    then = seal.past_papers or 0
    now = survey(study).papers_between(add_years(seal.cutoff, -study.settings.past_years), seal.cutoff)
    notes = notes_on_holes(study, seal.cutoff)
    if abs(now - then) > MATERIAL_SHARE * then:
        notes.append(f"{seal.cutoff} attention sealed on {then:,} past papers, where there are now {now:,}")
    return notes


def notes_on_forecasts(study: StudyFolder, seals: Sequence[Seal]) -> list[str]:
    notes = [note for seal in seals if seal.past_papers and not seal.origin for note in notes_on_field(study, seal)]
    seals = [seal for seal in seals if not is_attention(seal.trained_on)]
    ours = {(seal.cohort, seal.trained_on): seal for seal in seals if seal.model and seal.trained_on != OUTSIDE}
    for seal in ours.values():
        if cohorts := superseded_training(study, seal):
            notes.append(f"{seal.cutoff} trained on superseded labels of {', '.join(map(str, cohorts))}")
    for cutoff in sorted({seal.cutoff for seal in seals if seal.trained_on != OUTSIDE}):
        notes += notes_on_past(study, cutoff)
    return notes


def describe_standing(study: StudyFolder, seals: Sequence[Seal], labellings: Sequence[Labelling]) -> str:
    notes = ["+".join(sorted({seal.standing for seal in seals}))]
    for entry in labellings:
        if entry.observed_through < entry.window_end:
            years = (entry.observed_through - entry.cutoff).days / DAYS_PER_YEAR
            notes.append(f"{entry.cutoff} provisional ({years:.1f} y)")
        if survey(study).is_outdated(entry):
            notes.append(f"{entry.cutoff} labelled on papers that have since changed")
    if unlabelled := sum(entry.unlabelled for entry in labellings):
        notes.append(f"{unlabelled} unlabelled")
    if models := exposed_to(study, seals, labellings):
        notes.append(f"exposed to {', '.join(models)}")
    return "; ".join(dict.fromkeys(filter(None, notes + notes_on_forecasts(study, seals))))


def describe_straddling(study: StudyFolder) -> list[str]:
    cutoffs = {seal.cutoff for seal in study.ledger.all_seals() if not study.ledger.is_withdrawn(seal.cohort)}
    edges = sorted({*cutoffs, *map(study.window_end, cutoffs)})
    counts = ", ".join(f"{count:,} at {day}" for day in edges if (count := survey(study).papers_straddling(day)))
    return [f"Papers whose dates straddle the end of a window are on neither side of it: {counts}."] if counts else []


def describe_texts(study: StudyFolder) -> list[str]:
    """What the seals can say about later text in their past windows."""
    seals = {seal.cutoff: seal for seal in study.ledger.seals() if seal.trained_on != OUTSIDE}
    lines = []
    if left_out := [f"{seal.left_out:,} at {day}" for day, seal in sorted(seals.items()) if seal.left_out]:
        lines.append(f"Papers held in no version that was public at the cutoff were left out: {', '.join(left_out)}.")
    lines += describe_straddling(study)
    days = {day for day in seals if survey(study).sealed_past(day)["undated"]}
    days |= {seal.cutoff for seal in study.ledger.attention_seals() if seal.undated and not seal.origin}
    undated = [str(day) for day in sorted(days)]
    if undated and not study.field.simulated:
        lines.append(
            "Some abstracts came with no version dates, so text revised after the cutoff may be in the past "
            f"window of {', '.join(undated)}."
        )
    return lines
