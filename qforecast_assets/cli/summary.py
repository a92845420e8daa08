"""What `run` and `demo` print at the end: about one screen. `evaluate` has the tables."""

import os
import shlex
from datetime import date

import click
import polars as pl

from qforecast_assets.api import Study
from qforecast_assets.cli.options import say
from qforecast_assets.cli.printing import print_frame, print_verdicts, wrapped
from qforecast_assets.cli.question_lists import theme_names
from qforecast_assets.evaluation.findings import Findings, forecast_table
from qforecast_assets.evaluation.metrics.skill import is_control
from qforecast_assets.evaluation.verdict.stage import Verdict, forecasts_of
from qforecast_assets.reporting.attention.items import is_in_force
from qforecast_assets.reporting.attention.listing import choose_cohort, every_item
from qforecast_assets.reporting.attention.paths import SUPERSEDED, Row, counted
from qforecast_assets.reporting.attention.variety import leading_problems
from qforecast_assets.reporting.latex import plain
from qforecast_assets.study.cohort import CENSUS, THEMES, Cohort
from qforecast_assets.study.folder import StudyFolder
from qforecast_assets.study.ledger.instrument import UPTAKE
from qforecast_assets.targets.attention.coverage.stage import recorded_causes
from qforecast_assets.targets.target import TARGETS

PROBLEMS, THEME_NAMES, QUESTIONS, CAUSES = 5, 4, 2, 2
OUTLOOKS = {"rising": "rising", "fading": "fading", "unclear": "", None: "no forecast"}
FIRST_LOOK = (
    "That is a first look: its forecasts rest on other fields alone, and are not sealed. `questions`, `themes` and "
    "`brief` show it now. The backtests come next. Ctrl-C loses nothing, and the next `run` goes on."
)
NOTHING_TO_SCORE = "No forecast has labels yet, so there is nothing to score. `qforecast status` says why."


def note_lines(study: StudyFolder, findings: Findings) -> list[str]:
    """A change in what the corpus covers is the one caution that the user can mend."""
    causes = recorded_causes(study) if findings.has_census else []
    more = [f"{len(causes) - CAUSES} more changes in the corpus are in the `coverage` view."] * (len(causes) > CAUSES)
    return ["The papers are simulated."] * study.field.simulated + findings.notes + causes[:CAUSES] + more


def problem_line(row: Row) -> str:
    facts = "; ".join(filter(None, [row["groups"] and counted(row["groups"], "group"), OUTLOOKS[row["outlook"]]]))
    return f"  {plain(row['question'])}" + f" ({facts})" * bool(facts)


def outlook_lines(study: StudyFolder, census: Cohort) -> list[str]:
    """The leading problems and themes of a cutoff."""
    problems, themes = every_item(study, census), Cohort(census.cutoff, THEMES)
    lines = [problems.why_empty or f"The open problems that most groups raise at {census.cutoff}:"]
    lines += map(problem_line, leading_problems(problems.rows, PROBLEMS).to_dicts())
    lines += [SUPERSEDED] * problems.rows["superseded"].any()
    if is_in_force(study, themes) or not is_in_force(study, census):
        found = every_item(study, themes)
        lines += dict.fromkeys(theme_names(found, view, THEME_NAMES) for view in ("emerging", "fading"))
    return lines


def uptake_lines(study: StudyFolder) -> list[str]:
    """The two ends of the forecast that the verdict on uptake is about. Controls would fill the lower one."""
    target = TARGETS[UPTAKE]
    if not (seals := forecasts_of(study, target)):
        return []
    cohort = seals[0].cohort
    model = target.headline({str(seal.model) for seal in seals if seal.cohort == cohort})
    rows = forecast_table(study, "/".join(cohort.key), UPTAKE).drop_nulls(model).filter(~is_control())
    ends = pl.concat([rows.head(QUESTIONS), rows[QUESTIONS:].tail(QUESTIONS)])
    heading = f"The likeliest and least likely to be taken up, as sealed at {cohort.cutoff}:"
    return [heading, *(f"  {chance:.2f}  {plain(question)}" for chance, question in ends[model, "question"].rows())]


def verdict_lines(verdict: Verdict) -> list[str]:
    standing = f" Standing: {verdict.standing}." if verdict.standing else ""
    cautions = f" {counted(len(verdict.cautions), 'caution')}." if verdict.cautions else ""
    return [verdict.heading, f"  {verdict.reason}{standing}{cautions}"]


def trust_lines(findings: Findings) -> list[str]:
    lines = [line for verdict in findings.trust for line in verdict_lines(verdict)]
    if len(findings.verdicts):
        decided = (f"{name} {verdict}" for name, verdict in findings.verdicts["hypothesis", "verdict"].rows())
        lines.append(f"Registered hypotheses: {'; '.join(decided)}.")
    return lines + [NOTHING_TO_SCORE] * findings.metrics.is_empty()


def next_lines(study: Study, findings: Findings) -> list[str]:
    steps = {
        "brief [TOPIC] --out brief.docx": ("a few pages to hand on", findings.has_census),
        "questions, themes, map": ("the whole lists, with their forecasts", findings.has_census),
        "evaluate": ("the tables and cautions", len(findings.metrics)),
        "report": ("one page with everything", True),
    }
    folder = os.path.relpath(study.path)
    program = "qforecast" if folder == "." else f"qforecast -C {shlex.quote(folder)}"
    return [
        f"Next: `{program}` with one of these.",
        *(f"  {step:<31} {what}" for step, (what, applies) in steps.items() if applies),
    ]


def print_first_look(study: Study, day: date) -> None:
    say(f"Taking a first look at {day}, before the backtests.")
    say(wrapped(["", *outlook_lines(StudyFolder(study.path), Cohort(day, CENSUS)), "", FIRST_LOOK, ""], hang=4))


def print_findings(study: Study, style: str = "text", with_forecast: bool = False, with_next: bool = True) -> None:
    """`with_forecast` shows uptake beside the problems and themes. A study that has none of those shows it anyway."""
    findings = study.findings()
    if style != "text":
        print_frame(findings.metrics.filter(pl.col("cutoff").is_null()).drop("cutoff"), style)
        for note in findings.notes + [NOTHING_TO_SCORE] * findings.metrics.is_empty():
            say(note)
        print_verdicts(findings.trust, style)
        return
    folder = StudyFolder(study.path)
    parts = [note_lines(folder, findings)]
    if findings.has_census:
        parts.append(outlook_lines(folder, choose_cohort(folder, None, CENSUS)))
    if with_forecast or not findings.has_census:
        parts.append(uptake_lines(folder))
    for lines in filter(None, [*parts, trust_lines(findings), next_lines(study, findings) if with_next else []]):
        click.echo(wrapped(["", *lines], hang=4))
