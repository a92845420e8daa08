"""The caveats that go wherever a result is shown."""

from collections.abc import Sequence

from qforecast_assets.storage.entries import Labelling, Seal
from qforecast_assets.study.dates import DAYS_PER_YEAR
from qforecast_assets.study.folder import Study
from qforecast_assets.study.settings import openai_model


def exposed_to(study: Study, seals: Sequence[Seal], labellings: Sequence[Labelling] = ()) -> list[str]:
    """Language models behind these results whose knowledge goes past one of the cutoffs."""
    used = {(entry.instrument.partition("/")[2].rpartition("@")[0], entry.cutoff) for entry in labellings}
    used |= {(entry.instrument, entry.cutoff) for entry in labellings}
    for seal in seals:
        choices = [seal.settings[role] for role in ("generator", "embedder", "feature_coder")]
        used |= {(openai_model(choice) or choice, seal.cutoff) for choice in choices}
    knowledge = study.settings.llm.knowledge_cutoffs
    return sorted({model for model, cutoff in used if model in knowledge and cutoff < knowledge[model]})


def describe_standing(study: Study, seals: Sequence[Seal], labellings: Sequence[Labelling]) -> str:
    notes = ["+".join(sorted({seal.standing for seal in seals}))]
    for entry in labellings:
        if entry.observed_through < entry.window_end:
            years = (entry.observed_through - entry.cutoff).days / DAYS_PER_YEAR
            notes.append(f"{entry.cutoff} provisional ({years:.1f} y)")
    if unlabelled := sum(entry.unlabelled for entry in labellings):
        notes.append(f"{unlabelled} unlabelled")
    if models := exposed_to(study, seals, labellings):
        notes.append(f"exposed to {', '.join(models)}")
    return "; ".join(filter(None, notes))
