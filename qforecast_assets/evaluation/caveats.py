"""The caveats on a whole study: papers that its windows may hold, or lack, for want of exact dates."""

from qforecast_assets.literature.corpus.audit import corpus_audit
from qforecast_assets.study.folder import StudyFolder


def describe_straddling(study: StudyFolder) -> list[str]:
    cutoffs = {seal.cutoff for seal in study.ledger.all_seals() if not study.ledger.is_withdrawn(seal.cohort)}
    edges = sorted({*cutoffs, *map(study.window_end, cutoffs)})
    counts = ", ".join(f"{count:,} at {day}" for day in edges if (count := corpus_audit(study).papers_straddling(day)))
    return [f"Papers whose dates straddle the end of a window are on neither side of it: {counts}."] if counts else []


def describe_texts(study: StudyFolder) -> list[str]:
    """What the seals can say about later text in their past windows."""
    seals = {seal.cutoff: seal for seal in study.ledger.seals() if not seal.trained_on.is_outside}
    lines = []
    if left_out := [f"{seal.left_out:,} at {day}" for day, seal in sorted(seals.items()) if seal.left_out]:
        lines.append(f"Papers held in no version that was public at the cutoff were left out: {', '.join(left_out)}.")
    lines += describe_straddling(study)
    days = {day for day in seals if corpus_audit(study).sealed_past(day)["undated"]}
    days |= {seal.cutoff for seal in study.ledger.all_seals() if seal.past_papers and seal.undated and not seal.origin}
    undated = [str(day) for day in sorted(days)]
    if undated and not study.field.simulated:
        lines.append(
            f"Some abstracts came with no version dates, so the forecasts of {', '.join(undated)} may have read "
            "wording that was added later."
        )
    return lines
