"""One study, with a method for each command."""

import logging
from collections.abc import Callable, Mapping, Sequence
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import polars as pl

from qforecast_assets.api.arguments import Day, Location, Questions, Split, as_day, as_files, as_list, as_text
from qforecast_assets.common.errors import QforecastError
from qforecast_assets.common.files import write_atomically
from qforecast_assets.exchange.withdrawing import describe_withdrawals, withdraw
from qforecast_assets.study.folder import StudyFolder
from qforecast_assets.study.instruments import labelled_instrument
from qforecast_assets.study.storage import tables
from qforecast_assets.study.storage.ownership import require_report_target

if TYPE_CHECKING:
    from qforecast_assets.evaluation.findings import Findings
    from qforecast_assets.evaluation.verdict.stage import Verdict

log = logging.getLogger("qforecast")


class Study:
    """A study folder. Each call reads it afresh, so its settings may be edited in between."""

    def __init__(self, folder: Location = ".") -> None:
        self.path = StudyFolder(Path(folder)).root

    def __repr__(self) -> str:
        return f"Study({str(self.path)!r})"

    def _open(self) -> StudyFolder:
        return StudyFolder(self.path)

    @property
    def settings(self) -> dict[str, Any]:
        """What qforecast.toml says, with the field's name."""
        study = self._open()
        return {"field": study.field.name} | study.settings.model_dump()

    def ingest(
        self,
        *papers: Location | pl.DataFrame,
        complete_through: Day | None = None,
        source: str | None = None,
        columns: Mapping[str, str] | None = None,
        correct: bool = False,
    ) -> pl.DataFrame:
        """Add papers from files, folders, zips or frames or, given none, harvest them. Returns one row of counts.

        `columns`, such as {"abstract": "Summary"}, names the columns of a table that calls them otherwise.
        With `correct`, an export's rows replace what the study holds of their papers, also in past windows.
        """
        from qforecast_assets.literature.papers.stage import harvested_source
        from qforecast_assets.orchestration.running import launcher_for

        declared = str(as_day(complete_through)) if complete_through else None
        source = source or ("files" if papers or declared else harvested_source(self._open()))
        with as_files(papers) as files:
            config = {"files": files, "complete_through": declared, "source": source, "columns": dict(columns or {})}
            done = launcher_for(self._open()).run("ingest", papers=config | {"correct": correct})
        done["papers"] = done.pop("dagster/row_count")
        done["rejected_rows"] = (
            [record.data for record in done["rejected_rows"].records] if "rejected_rows" in done else []
        )
        return pl.DataFrame([done]).with_columns(
            pl.col("latest_paper", "complete_through").str.to_date("%F", strict=False)
        )

    def run(
        self,
        cutoffs: Day | Sequence[Day] = (),
        *,
        until: Literal["seal"] | None = None,
        relabel: bool = False,
        first_look: Callable[[date], None] | None = None,
    ) -> pl.DataFrame:
        """Add these cutoffs (a day, or "latest"), and take every step that the rules allow. Returns the metrics.

        A large study calls `first_look` with its latest cutoff before the backtests, when that can already be listed.
        """
        from qforecast_assets.orchestration.running import run_study

        study = run_study(self._open(), as_list(cutoffs), until, relabel, first_look)
        return study.store.read_all(tables.METRICS)

    def cost(
        self, cutoffs: Day | Sequence[Day] = (), *, until: Literal["seal"] | None = None, relabel: bool = False
    ) -> pl.DataFrame:
        """The requests, tokens and dollars that `run` would spend. Nothing is sent or changed."""
        from qforecast_assets.orchestration.running import dry_run

        return dry_run(self._open(), as_list(cutoffs), until, relabel)

    def status(self) -> pl.DataFrame:
        """Each cohort's stage, and what it waits for."""
        from qforecast_assets.planning.keeping_up import suppose_cutoffs
        from qforecast_assets.planning.status import headline, status_table

        study = self._open()
        due = suppose_cutoffs(study)
        log.info("\n".join([headline(study), *describe_withdrawals(study), *([str(due)] if due else [])]))
        study.require_sealed_settings()
        return status_table(study)

    def findings(self) -> Findings:
        """The results as of the last `run`, with notes on them, and how far to `trust` each forecast."""
        from qforecast_assets.evaluation.findings import study_findings

        return study_findings(self._open())

    def verdict(
        self, outcome: str | None = None, *, model: str | None = None, question_set: str | None = None
    ) -> Verdict:
        """How far to trust a forecast of "uptake" or "attention". `print` it for the words that every command shows.

        By default, that of the model and question set which the outcome's latest forecast leads with.
        """
        from qforecast_assets.evaluation.verdict.stage import verdict_asked_for

        return verdict_asked_for(self._open(), outcome, model, question_set and question_set.lower())

    def forecast(self, cohort: Day | None = None, *, outcome: str = "uptake") -> pl.DataFrame:
        """The questions of CUTOFF or CUTOFF/SET, by default the latest, with each model's sealed probability."""
        from qforecast_assets.evaluation.findings import forecast_table

        return forecast_table(self._open(), as_text(cohort), outcome)

    def questions(
        self,
        topic: str | None = None,
        *,
        cutoff: Day | None = None,
        subfield: str | None = None,
        area: str | None = None,
        outlook: Literal["rising", "unclear", "fading", "neglected", "recent"] | None = None,
        question_set: str = "census",
    ) -> pl.DataFrame:
        """A cutoff's open problems with their attention forecasts, those that most groups raise first.

        Without a cutoff, the latest that is sealed. A census that is not sealed is worked out, and not stored.
        """
        from qforecast_assets.reporting.attention.listing import list_questions

        return list_questions(self._open(), topic, as_text(cutoff), subfield, area, outlook, question_set).frame()

    def themes(
        self,
        topic: str | None = None,
        *,
        cutoff: Day | None = None,
        area: str | None = None,
        outlook: Literal["emerging", "rising", "unclear", "fading"] | None = None,
    ) -> pl.DataFrame:
        """A cutoff's themes with their attention forecasts and their problems, the emerging ones first."""
        from qforecast_assets.reporting.attention.listing import list_themes

        return list_themes(self._open(), topic, as_text(cutoff), area, outlook).frame()

    def map(self, cutoff: Day | None = None) -> pl.DataFrame:
        """A row for each of the field's areas, with its problems and themes."""
        from qforecast_assets.reporting.attention.listing import map_at

        return map_at(self._open(), as_text(cutoff)).frame()

    def watch(self, cohort: Day | None = None, *, topic: str | None = None) -> pl.DataFrame:
        """The papers that have appeared since, and match each question of CUTOFF or CUTOFF/SET. No label is stored."""
        from qforecast_assets.reporting.attention.watching import watch_cohort

        return watch_cohort(self._open(), as_text(cohort), topic).frame()

    def brief(self, topic: str | None = None, *, out: Location = "brief.md", cutoff: Day | None = None) -> Path:
        """Write two or three pages on the field or a topic, as .md or .docx, to edit and hand on. Returns the path."""
        from qforecast_assets.reporting.brief.stage import write_brief

        write_brief(self._open(), Path(out), topic, as_text(cutoff))
        return Path(out)

    def query(self, sql: str) -> pl.DataFrame:
        """Run one query that only reads the views."""
        from qforecast_assets.planning.freshness import query_study

        return query_study(self._open(), sql)

    def score(
        self,
        questions: Questions,
        *,
        as_of: Day | None = None,
        model: str | None = None,
        allow_stale: bool = False,
        subfield: str | None = None,
        source: str | None = None,
        query: str | None = None,
    ) -> pl.DataFrame:
        """Where each question stands, and its probabilities of rising and of uptake. Nothing is sealed.

        A text with a `doubt`, such as one that no paper is on, has null probabilities.
        `questions` is a text, a list of texts, a frame with a `question` column, or the Path of a file.
        `query` says which papers count towards attention, for the questions that have none in a `query` column.
        """
        from qforecast_assets.exchange.scoring.stage import score_questions

        day = as_day(as_of) if as_of else None
        defaults = {"subfield": subfield, "source": source, "query": query}
        return score_questions(self._open(), questions, day, model, allow_stale, **defaults)

    def import_questions(
        self,
        source: Location | pl.DataFrame,
        *,
        name: str | None = None,
        instrument: str | None = None,
        cutoff: Day | None = None,
        horizon_years: int | None = None,
        forecasts: str | Sequence[str] = (),
        outcome: str | None = None,
        train: bool = False,
    ) -> pl.DataFrame:
        """Add a question set from a file, a frame, a bundle or "published". Returns what was done, a line a row."""
        from qforecast_assets.orchestration.running import launcher_for

        if isinstance(source, pl.DataFrame) and not name:
            raise QforecastError("A frame has no name of its own. Give the question set a `name`.")
        config = {"name": name, "instrument": instrument, "horizon_years": horizon_years, "train": train}
        config["outcome"] = outcome
        options = config | {"cutoff": str(as_day(cutoff)) if cutoff else None, "forecasts": as_list(forecasts)}
        with as_files([source]) as (path,):
            location = source if isinstance(source, str) and source == "published" else path
            done = launcher_for(self._open()).run("import_questions", imports=options | {"source": location})
        return pl.DataFrame({"done": done["report"].splitlines()})

    def evaluate(
        self,
        cohorts: Day | Sequence[Day] = (),
        *,
        outcome: str | None = None,
        instrument: str | None = None,
        trained_on: str | None = None,
        by: Split | None = None,
        versus: str | None = None,
    ) -> pl.DataFrame:
        """Each model's metrics with 95% intervals or, with `versus`, its paired differences from that model."""
        from qforecast_assets.evaluation.metrics.evaluation import comparable, select_results

        found = select_results(self._open(), as_list(cohorts), outcome, instrument, trained_on)
        return pl.concat(results.skill(versus, by) for results in comparable(found, versus))

    def uptake(
        self,
        cohorts: Day | Sequence[Day] = (),
        *,
        outcome: str | None = None,
        instrument: str | None = None,
        versus: str | None = None,
    ) -> pl.DataFrame:
        """The share of each question set that was taken up or rose, and how far that is beyond its own past.

        Also its difference from the set `versus`: by default `generated` for uptake, and `census` for attention.
        """
        from qforecast_assets.evaluation.metrics.evaluation import select_results
        from qforecast_assets.evaluation.metrics.uptake import uptake_table

        found = select_results(self._open(), as_list(cohorts), outcome, instrument, with_unforecast=True)
        return uptake_table(found, versus)

    def agreement(
        self,
        judge: str | None = None,
        *,
        instrument: str | None = None,
        sample: int | None = None,
        against: Literal["published"] | None = None,
    ) -> pl.DataFrame:
        """Cohen's kappa between the study's instruments, or with another judge (or "same") on a sample.

        With `against`, the judge sits an exam: it is compared with gpt-4o on the published questions.
        """
        from qforecast_assets.evaluation.judge_agreement import agreement_asked_for
        from qforecast_assets.planning.choices import validate_judge

        study = self._open()
        choice = study.settings.judge if judge == "same" or (against and not judge) else judge
        if choice:
            validate_judge(study.settings, choice)
        return agreement_asked_for(study, choice, instrument, sample, against)

    def register(self, hypotheses: Location) -> pl.DataFrame:
        """Enter a file of hypotheses, or "published", in the ledger. Returns every verdict so far."""
        from qforecast_assets.evaluation.hypotheses.hypothesis import read_hypotheses
        from qforecast_assets.evaluation.hypotheses.registration import register
        from qforecast_assets.evaluation.hypotheses.stage import decided_hypotheses

        study = self._open()
        entered = register(study, read_hypotheses(str(hypotheses)))
        log.info(
            f"Registered {', '.join(entered)}. `timestamp` proves when." if entered else "Nothing new to register."
        )
        return decided_hypotheses(study)

    def withdraw(
        self,
        kind: Literal["cutoff", "set", "forecast", "rater"],
        name: Day,
        *,
        cutoff: Day | None = None,
        question_set: str | None = None,
        reason: str = "",
        undo: bool = False,
    ) -> list[str]:
        """Take something out of the results, by a ledger entry that erases nothing. Returns what it changed."""
        return withdraw(self._open(), kind, str(name), as_day(cutoff) if cutoff else None, question_set, reason, undo)

    def report(self, out: Location | None = None, *, figures: Location | None = None) -> Path:
        """Run the validity checks, and write one HTML page. Returns its path.

        `figures` is a folder for the page's charts, as PDF, SVG and PNG, with their data as CSV.
        """
        from qforecast_assets.orchestration.running import launcher_for
        from qforecast_assets.reporting.report.page import write_figures

        target = Path(out) if out else None
        require_report_target(self.path, target, Path(figures) if figures else None)
        written = Path(launcher_for(self._open()).run("publish")["path"])
        if target:
            write_atomically(target.resolve(), written.read_bytes())
        if figures:
            write_figures(self._open(), Path(figures))
        return target or written

    def write_packet(self, out: Location = "packet", *, size: int = 90, instrument: str | None = None) -> int:
        """Write a blinded packet for human raters. Returns its number of items."""
        from qforecast_assets.reporting.packets.page import write_packet

        study = self._open()
        return write_packet(study, labelled_instrument(study, instrument), size, Path(out))

    def read_sheet(self, sheet: Location, rater: str) -> tuple[int, int]:
        """Read a rater's answers. Returns how many items were answered, and how many left blank."""
        from qforecast_assets.reporting.packets.sheets import read_sheet

        return read_sheet(self._open(), Path(sheet), rater)

    def doctor(self, timestamp: str | None = None, ca: Location | None = None) -> pl.DataFrame:
        """Send one small request to each service that the study uses, and to the authority at `timestamp` if given.

        Returns a row for each, whose `result` is "ok" or "failed". Requests to language models count in the budget.
        """
        from qforecast_assets.doctor.examination import examine

        return examine(self._open(), timestamp, Path(ca) if ca else None)

    def timestamp(self, url: str, ca: Location | None = None) -> str:
        """Get an RFC 3161 token for the ledger's head. Only a digest is sent."""
        from qforecast_assets.exchange.proof.timestamps import stamp_ledger

        study = self._open()
        return stamp_ledger(study.ledger, study.settings.services, url, Path(ca) if ca else None)

    def export(self, target: Location, cohort: Day | None = None) -> list[str]:
        """Write a sealed cohort to a folder or, if `target` ends in .duckdb, the whole warehouse to one file."""
        from qforecast_assets.exchange.proof.export import export_to
        from qforecast_assets.planning.freshness import repair_study

        repair_study(study := self._open())
        return export_to(study, Path(target), as_text(cohort))

    def verify(self, ca: Location | None = None) -> list[str]:
        """Check that nothing sealed has changed. Returns what was verified, or raises with every fault."""
        from qforecast_assets.exchange.proof.verification import verify_path

        return verify_path(self.path, Path(ca) if ca else None)
