"""Choosing the cutoffs, horizon and subfields that the user has left to the papers.

Each follows the papers until the user edits it or the ledger holds a cohort. `corpus.json` has a digest of each as we
last wrote it, which is how an edit is known.
"""

import logging
from collections.abc import Sequence
from datetime import date

import polars as pl

from qforecast_assets.common.canonical import digest_of, sha256
from qforecast_assets.common.dates import add_years
from qforecast_assets.common.files import write_atomically
from qforecast_assets.common.text.language import is_english
from qforecast_assets.literature.corpus.clustering import find_subfields
from qforecast_assets.literature.corpus.membership import refresh_subfields
from qforecast_assets.literature.papers.history import current_between
from qforecast_assets.literature.papers.stored_history import read_history
from qforecast_assets.literature.papers.versions import fetch_versions
from qforecast_assets.planning.default_cutoffs import default_cutoffs, default_horizon, horizon_for
from qforecast_assets.study.field_text import with_subfields
from qforecast_assets.study.folder import FIELD_FILE, StudyFolder

log = logging.getLogger("qforecast")
MOST_PAPERS_CLUSTERED = 10_000


def settle_design(study: StudyFolder, adding: Sequence[date] = ()) -> None:
    """`adding` has the cutoffs that are about to join the settings."""
    if not study.field.find_subfields:
        return
    with study.lock("design"):
        study.reload()
        if study.ledger.holds_cohorts() or not (complete := study.complete_through):
            return
        history = read_history(study)
        if len(papers := history.filter(current_between(date.min, complete))):
            settle_cutoffs(study, papers, complete)
        with_papers = [day for day in adding if day >= study.corpus_state.earliest_paper]
        settle_subfields(study, history, min([study.first_day, *with_papers]))


def settle_cutoffs(study: StudyFolder, papers: pl.DataFrame, complete: date) -> None:
    settings, chosen = study.settings, study.corpus_state.chosen
    if settings.cutoffs and not (is_ours(study, "cutoffs") or is_ours(study, "given_cutoffs")):
        return
    given = settings.cutoffs if is_ours(study, "given_cutoffs") else []
    changes: dict[str, object] = {}
    horizon = settings.horizon_years
    if is_ours(study, "horizon_years"):
        horizon = changes["horizon_years"] = horizon_for(given, papers) if given else default_horizon(papers, complete)
    if not given:
        # Subfields that the user has taken over have seen the future of any earlier cutoff.
        floor = date.min if follows_papers(study) else study.field.found_through or date.min
        changes["cutoffs"] = [day for day in default_cutoffs(papers, complete, horizon) if day >= floor]
    with study.ledger.lock():
        if not study.ledger.holds_cohorts() and any(getattr(settings, name) != new for name, new in changes.items()):
            study.update_settings(**changes)
            study.update_corpus_state(chosen=chosen | {name: digest_of(new) for name, new in changes.items()})
            days = ", ".join(map(str, study.settings.cutoffs))
            log.info("The cutoffs are %s, with a %s-year horizon. qforecast.toml has them.", days, horizon)


def is_ours(study: StudyFolder, name: str) -> bool:
    return study.corpus_state.chosen.get(name) == digest_of(getattr(study.settings, name.removeprefix("given_")))


def follows_papers(study: StudyFolder) -> bool:
    written = study.corpus_state.chosen.get("field")
    return not study.field.subfields or written == sha256((study.root / FIELD_FILE).read_bytes())


def settle_subfields(study: StudyFolder, history: pl.DataFrame, day: date) -> None:
    """From the past window of that day alone (rule 1)."""
    path, chosen = study.root / FIELD_FILE, study.corpus_state.chosen
    before = path.read_bytes()
    past = history.filter(current_between(add_years(day, -study.settings.past_years), day))
    # Digests make a sample that owes nothing to the order or the number of other papers.
    sample = past["version_id"].sort().head(MOST_PAPERS_CLUSTERED)
    source = digest_of([day, sample.to_list()])
    if not follows_papers(study) or (chosen.get("field_papers"), chosen.get("field")) == (source, sha256(before)):
        return
    papers = fetch_versions(study, sample, ["version_id", "title", "abstract"])
    if study.field.english_only:
        papers = papers.filter(is_english(pl.col("abstract")))
    subfields = find_subfields(papers)
    after = with_subfields(path, subfields, day).encode()
    with study.lock("papers"), study.ledger.lock():
        if study.ledger.holds_cohorts() or path.read_bytes() != before:
            return
        write_atomically(path, after)
        study.update_corpus_state(chosen=chosen | {"field_papers": source, "field": sha256(after)})
    study.reload()
    refresh_subfields(study)
    if subfields:
        log.info(
            "Subfields, from %s papers up to %s: %s. You can edit them in %s until the first seal.",
            *(f"{len(papers):,}", day, ", ".join(subfields), FIELD_FILE),
        )
