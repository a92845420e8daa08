"""A study keeps up: once its corpus is a year past its last cutoff, a new forecast is due."""

import logging
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date, timedelta

from qforecast_assets.common.canonical import digest_of
from qforecast_assets.common.dates import add_years
from qforecast_assets.common.service_settings import Price
from qforecast_assets.literature.corpus.audit import corpus_audit
from qforecast_assets.literature.papers.stage import harvest_waits
from qforecast_assets.planning.default_cutoffs import last_whole_year
from qforecast_assets.study.cohort import GENERATED
from qforecast_assets.study.folder import SETTINGS_FILE, StudyFolder
from qforecast_assets.study.settings import PUBLISHED_CUTOFFS, Settings, openai_model

log = logging.getLogger("qforecast")
# The share of a year's papers that a cutoff may lose, because their dates lie on both sides of it.
MOST_STRADDLING = 0.05


@dataclass(frozen=True)
class Due:
    cutoff: date
    # Why the study does not add it by itself, and how the user does.
    left_to_user: str | None

    def __str__(self) -> str:
        due = f"A new forecast is due at {self.cutoff}, as the corpus is a year or more past the last cutoff."
        return f"{due} {self.left_to_user or '`run` will seal it.'}"


def due_forecast(study: StudyFolder) -> Due | None:
    settings, complete = study.settings, study.complete_through
    if not (settings.keep_up and complete and (settings.attention or settings.own_sets)) or harvest_waits(study):
        return None
    withdrawn = study.ledger.withdrawn_cutoffs()
    if not all(map(study.covers, set(settings.cutoffs) - withdrawn)):
        # The next one is already listed.
        return None
    sealed = {seal.cutoff for seal in study.ledger.all_seals() if seal.cohort not in study.ledger.imports()}
    # One that the user removed or withdrew counts too, or it would come straight back.
    days = filter(study.covers, {*settings.cutoffs, *sealed, *withdrawn, *study.corpus_state.later_cutoffs})
    last = max(days, default=None)
    if last is None or complete < add_years(last, 1):
        return None
    day = latest_clean_day(study, complete)
    if day < add_years(last, 1) or corpus_audit(study).missing_papers(add_years(day, -1), day):
        return None
    return Due(day, why_left_to_user(study, f"run --cutoff {'latest' if day == complete else day}"))


def latest_clean_day(study: StudyFolder, complete: date) -> date:
    """That day or, where papers give only their month or year, the last end of one."""
    audit = corpus_audit(study)
    month_end = (complete + timedelta(days=1)).replace(day=1) - timedelta(days=1)
    for day in (complete, month_end):
        # The papers that straddle the day itself may be yet to come. Those of a year before are in.
        before = add_years(day + timedelta(days=1), -1) - timedelta(days=1)
        lost = max(audit.papers_straddling(day), audit.papers_straddling(before))
        if lost <= MOST_STRADDLING * audit.papers_between(before, day):
            return day
    return date(last_whole_year(complete), 12, 31)


def why_left_to_user(study: StudyFolder, command: str) -> str | None:
    settings = study.settings
    if paid := paid_models(settings):
        return f"It would pay for {', '.join(paid)}, so it waits for `{command}`. With `--dry-run`, that says how much."
    if settings.keep_up != "auto":
        return None
    remedy = f"so it waits for `{command}`, or for keep_up = true in {SETTINGS_FILE}."
    if has_chosen_cutoffs(study):
        return f"You chose this study's cutoffs, {remedy}"
    if any(settings.plugins.model_dump().values()):
        return f"What your plug-ins cost is not known, {remedy}"
    return None


def paid_models(settings: Settings) -> list[str]:
    """Those that a new cutoff would ask, now or for its labels. Only the settings can say that one is free."""
    choices = [settings.embedder, settings.feature_coder, settings.judge] if settings.own_sets else []
    if GENERATED in settings.question_sets:
        choices.append(settings.generator)
    models = {model for choice in choices if (model := openai_model(choice))}
    return sorted(model for model in models if settings.llm.prices.get(model) != Price(input=0))


def has_chosen_cutoffs(study: StudyFolder) -> bool:
    """Whether they are other than the default ones, and those that have followed the corpus since."""
    state = study.corpus_state
    days = sorted(set(study.settings.cutoffs) - set(state.later_cutoffs))
    return days != PUBLISHED_CUTOFFS and digest_of(days) != state.chosen.get("cutoffs")


def note_later_cutoffs(study: StudyFolder, days: Iterable[date]) -> None:
    """Of days that are about to be added. Asking for the latest, or for the one that is due, is choosing none."""
    due = due_forecast(study)
    if new := set(days) & {study.complete_through, due and due.cutoff} - set(study.settings.cutoffs):
        with study.lock("papers"):
            study.update_corpus_state(later_cutoffs=sorted({*study.corpus_state.later_cutoffs, *new}))


def keep_up(study: StudyFolder) -> None:
    """Adds the cutoff that is due, unless that is left to the user. The agenda then has its steps."""
    if (due := due_forecast(study)) and not due.left_to_user:
        note_later_cutoffs(study, [due.cutoff])
        study.add_cutoff(due.cutoff)
        log.info(
            "Added the cutoff %s, as the corpus is a year or more past the last. keep_up = false in %s stops that.",
            *(due.cutoff, SETTINGS_FILE),
        )


def suppose_cutoffs(study: StudyFolder, named: Iterable[date] = ()) -> Due | None:
    """Gives this opened study the cutoffs that `run` would add, and writes nothing. Returns what is due."""

    def suppose(days: Iterable[date]) -> None:
        study.settings = study.settings.model_copy(update={"cutoffs": [*study.settings.cutoffs, *days]})

    suppose(named)
    if (due := due_forecast(study)) and not due.left_to_user:
        suppose([due.cutoff])
    return due
