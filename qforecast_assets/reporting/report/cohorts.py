"""A sealed cohort's questions, each with its forecasts, its evidence and what became of it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import date
from functools import cache
from typing import Any

import polars as pl

from qforecast_assets.common.dates import add_years
from qforecast_assets.evaluation.metrics.skill import is_control
from qforecast_assets.evaluation.standing import Standing, standing_of
from qforecast_assets.evaluation.verdict.stage import Verdict, verdict_on
from qforecast_assets.exchange.scoring.surroundings import with_surroundings
from qforecast_assets.literature.corpus.literature import Literature
from qforecast_assets.literature.corpus.whole_field import WholeField
from qforecast_assets.reporting.attention.items import attention_seals, items_of, joined
from qforecast_assets.reporting.attention.people import with_people
from qforecast_assets.reporting.attention.support import QUOTES, raised_by
from qforecast_assets.reporting.charts.years import covered
from qforecast_assets.reporting.report.trends import measure_trends, year_ends
from qforecast_assets.study.cohort import CENSUS, GENERATED, THEMES, Cohort
from qforecast_assets.study.folder import StudyFolder
from qforecast_assets.study.instruments import retrieval_instrument
from qforecast_assets.study.ledger.entries import Labelling, Seal
from qforecast_assets.study.ledger.instrument import ATTENTION, UPTAKE, Instrument
from qforecast_assets.study.rounds import read_round
from qforecast_assets.study.rules import embargo, observed_through
from qforecast_assets.study.sealed import (
    read_cohort,
    read_sealed,
    sealed_forecast,
)
from qforecast_assets.study.settings import GROWTH
from qforecast_assets.study.storage import tables
from qforecast_assets.targets.attention.coverage.changes import Coverage
from qforecast_assets.targets.attention.stage import query_seals
from qforecast_assets.targets.target import TARGETS
from qforecast_assets.targets.uptake.inputs import forecast_inputs, kept_training
from qforecast_assets.targets.uptake.models import MODELS

# The outcomes that the page lists, each with the column of its forecast.
CHANCES = {ATTENTION: "rise", UPTAKE: "uptake"}
# The column of each one's label, and its words for no and yes: once final, and so far.
LABELS = {
    ATTENTION: ("rose", ("did not rise", "rose"), ("not rising so far", "rising so far")),
    UPTAKE: ("addressed", ("not taken up", "taken up"), ("not taken up so far", "taken up so far")),
}
# Shares are shown to two figures, so a smaller rise than this may not show in them.
PLAIN_RISE = 1.1
# By outcome, model and set.
Verdicts = Callable[[str, str, str], Verdict]


@dataclass(frozen=True)
class Track:
    """A cohort's forecast of one outcome, and the labels that it is held against. It may lack either."""

    outcome: str
    model: str | None
    instrument: str
    standing: Standing
    labelling: Labelling | None
    verdict: Verdict | None

    @property
    def provisional(self) -> bool:
        return self.labelling is not None and not self.labelling.closed


@dataclass
class Listing:
    cohort: Cohort
    first_seal: Seal
    embargoed: bool
    rows: pl.DataFrame
    tracks: dict[str, Track] = field(default_factory=dict)
    years: pl.DataFrame = field(default_factory=pl.DataFrame)
    # The last day of the papers that are listed as matching its questions.
    listed_through: date | None = None

    def add(self, columns: pl.DataFrame) -> None:
        self.rows = self.rows.join(columns, on="question_id", how="left", maintain_order="left")

    @property
    def covered_years(self) -> pl.DataFrame:
        """Its years, each saying whether it is `covered` by the corpus."""
        if self.years.is_empty():
            return self.years
        past = sum(end <= self.cohort.cutoff for end in self.years["end"])
        papers = self.years["papers"].to_list()
        # The last year may have only begun, so it is not held against the others.
        return self.years.with_columns(covered=pl.Series(covered(papers[:past]) + [n > 0 for n in papers[past:]]))

    @property
    def past_start(self) -> date:
        """The day before its past window, or before the first year of that which the corpus covers."""
        cutoff, years = self.cohort.cutoff, self.covered_years
        if years.is_empty() or not years["covered"].any():
            return add_years(cutoff, -self.first_seal.settings["past_years"])
        return add_years(years.filter("covered")["end"][0], -1)

    def outcomes(self, row: dict[str, Any]) -> list[dict[str, Any]]:
        """What became of one of its questions, in words that a provisional label cannot pass for final in."""
        found = []
        for outcome, track in self.tracks.items():
            column, final, so_far = LABELS[outcome]
            if (happened := row.get(column)) is not None:
                words = (so_far if track.provisional else final)[happened]
                if outcome == ATTENTION and happened and (row["seen_ratio"] or PLAIN_RISE) < PLAIN_RISE:
                    words = "rising slightly so far" if track.provisional else "rose slightly"
                found.append(
                    {"outcome": outcome, "words": words, "happened": happened, "provisional": track.provisional}
                )
        return found


def sealed_cohorts(study: StudyFolder) -> list[Cohort]:
    return sorted({seal.cohort for seal in study.ledger.all_seals()})


def listed_cohorts(study: StudyFolder) -> list[Cohort]:
    """Those in force. The latest come first, and at each cutoff the study's own sets."""
    in_force = [cohort for cohort in sealed_cohorts(study) if not study.ledger.is_withdrawn(cohort)]
    return sorted(
        in_force,
        key=lambda c: (c.cutoff, c.question_set == CENSUS, c.question_set == THEMES, c.question_set == GENERATED),
        reverse=True,
    )


def labelling_of(study: StudyFolder, cohort: Cohort) -> Labelling | None:
    """Under the study's own judge, or else whichever the cohort has."""
    entries = [entry for (other, _), entry in study.ledger.judged_labellings().items() if other == cohort]
    return min(entries, key=lambda entry: entry.instrument != retrieval_instrument(study.settings), default=None)


def shown_seal(study: StudyFolder, cohort: Cohort, outcome: str) -> Seal | None:
    """That of the model whose probabilities the page gives. Only growth forecasts an outlook and a ratio."""
    seals = {str(seal.model): seal for seal in TARGETS[outcome].forecasts(study, cohort)}
    return seals.get(GROWTH if outcome == ATTENTION else TARGETS[outcome].headline(seals)) if seals else None


def track_of(
    study: StudyFolder, seal: Seal | None, labelling: Labelling | None, intended: str, verdicts: Verdicts
) -> Track:
    standing = standing_of(study, [seal] if seal else [], [labelling] if labelling else [])
    verdict = verdicts(seal.target, str(seal.model), seal.question_set) if seal else None
    instrument = labelling.instrument if labelling else intended
    return Track(Instrument(instrument).target, seal.model if seal else None, instrument, standing, labelling, verdict)


def shared_verdicts(study: StudyFolder) -> Verdicts:
    """A set has the same verdict at every cutoff, so each is weighed once."""
    return cache(lambda outcome, model, question_set: verdict_on(study, TARGETS[outcome], model, question_set))


def rows_of(study: StudyFolder, cohort: Cohort, papers: WholeField) -> pl.DataFrame:
    """As the commands list them, if they do."""
    if attention_seals(study, cohort):
        items = with_people(study, cohort, items_of(study, cohort))
        return items.rename({"probability": "rise", "reasons": "rise_reasons"})
    questions, evidence = read_cohort(study, cohort)
    quoted = raised_by(questions, evidence, papers.listed(date.min, cohort.cutoff))["question_id", *QUOTES]
    return joined(questions["question_id", "question", "subfield", "source"], quoted)


def list_cohort(study: StudyFolder, cohort: Cohort, papers: WholeField, verdicts: Verdicts) -> Listing:
    """Nothing after the cutoff is counted or judged beyond what the ledger's labels saw, so an embargo stands."""
    rows = rows_of(study, cohort, papers).with_row_index("place").with_columns(control=is_control())
    listing = Listing(cohort, study.ledger.all_seals(cohort)[0], embargo(study, cohort) is not None, rows)
    if attention_seals(study, cohort):
        add_attention(study, listing, papers, verdicts)
    if study.ledger.seals(cohort):
        add_uptake(study, listing, papers, verdicts)
    return listing


def add_attention(study: StudyFolder, listing: Listing, papers: WholeField, verdicts: Verdicts) -> None:
    cohort = listing.cohort
    seal = attention_seals(study, cohort)[0]
    labelling = study.ledger.labellings().get((cohort, seal.trained_on))
    listing.tracks[ATTENTION] = track_of(
        study, shown_seal(study, cohort, ATTENTION), labelling, seal.trained_on, verdicts
    )
    if labelling:
        listing.add(read_round(study, labelling, tables.ATTENTION_COUNTS).select("question_id", rose="rising"))
    if query_seals(study, cohort):
        add_trends(study, listing, papers, seal, labelling)


def add_trends(
    study: StudyFolder, listing: Listing, papers: WholeField, seal: Seal, labelling: Labelling | None
) -> None:
    cohort, cutoff = listing.cohort, listing.cohort.cutoff
    coverage = Coverage(
        read_round(study, labelling, tables.COUNTED_COVERAGE)
        if labelling
        else read_sealed(study, tables.COVERAGE, cohort)
    )
    through = labelling.observed_through if labelling else cutoff
    ends = year_ends(cutoff, seal.settings["past_years"], through)
    listing.listed_through = last = through if labelling else max(through, observed_through(study, cutoff))
    listing.years, trends = study.scratch(
        "-".join(["trends", *cohort.key]),
        [
            seal.digests,
            ends,
            last,
            coverage.uncounted,
            papers.identity(date.min, cutoff),
            papers.identity(cutoff, last),
        ],
        lambda: measure_trends(
            papers, read_sealed(study, tables.QUERIES, cohort), cutoff, ends, last, coverage.is_counted
        ),
    )
    listing.add(trends)


def add_uptake(study: StudyFolder, listing: Listing, papers: WholeField, verdicts: Verdicts) -> None:
    cohort = listing.cohort
    seal, labelling = shown_seal(study, cohort, UPTAKE), labelling_of(study, cohort)
    listing.tracks[UPTAKE] = track_of(
        study, seal, labelling, study.ledger.seals(cohort)[0].intended_instrument, verdicts
    )
    if labelling:
        listing.add(read_round(study, labelling)["question_id", "addressed", "rationale", "supporting_ids"])
    if seal:
        listing.add(sealed_forecast(study, cohort, [seal]).select("question_id", uptake=str(seal.model)))
    if seal and not seal.trained_on.is_outside and seal.model in MODELS.names:
        model = MODELS[str(seal.model)]
        rows, training = forecast_inputs(study, cohort, seal.trained_on, model.inputs)
        listing.add(rows.select("question_id", uptake_reasons=model.fit(kept_training(study, training)).reasons(rows)))
    if ATTENTION not in listing.tracks and len(listing.rows):
        # Without a sealed query, the trend is that of the question's subfield.
        past = Literature(study).known_past(cohort.cutoff)
        ends = year_ends(cohort.cutoff, past.years, cohort.cutoff)
        totals = [len(papers.listed(add_years(end, -1), end)) for end in ends]
        listing.years = pl.DataFrame({"end": ends, "papers": totals})
        around = with_surroundings(listing.rows["question_id", "question", "subfield"], past)
        listing.add(around.select("question_id", "trend", near="near_per_year", shares="share_per_year"))
