"""Forecasts and results in words, for the UI."""

import dagster as dg
import polars as pl

from qforecast_assets.evaluation.metrics.results import Results
from qforecast_assets.evaluation.metrics.skill import split_metric
from qforecast_assets.evaluation.metrics.stage import study_results
from qforecast_assets.evaluation.verdict.stage import Verdict, study_verdicts, verdict_on
from qforecast_assets.orchestration.assets.metadata import Metadata, as_table
from qforecast_assets.reporting.attention.paths import SUPERSEDED, path_words, with_paths
from qforecast_assets.reporting.intervals import as_chance
from qforecast_assets.reporting.latex import plain
from qforecast_assets.reporting.tables import headings_of, stored_tables
from qforecast_assets.study.cohort import Cohort
from qforecast_assets.study.folder import StudyFolder
from qforecast_assets.study.ledger.instrument import Instrument
from qforecast_assets.study.sealed import read_sealed
from qforecast_assets.study.storage import tables
from qforecast_assets.targets.attention.counting import MEASURE
from qforecast_assets.targets.attention.near40 import NEAR40
from qforecast_assets.targets.target import TARGETS, all_targets

AT_EACH_END = 5


def in_words(verdict: Verdict) -> str:
    """One paragraph of plain text, since a user's name for a model must not be read as Markdown."""
    return " ".join(filter(None, [verdict.heading, verdict.reason, verdict.evidence, *verdict.cautions, verdict.basis]))


def forecast_in_words(study: StudyFolder, predictions: pl.DataFrame) -> Metadata:
    """One model's, at one cutoff. Controls are weak on purpose, and are left out."""
    cohorts, model = predictions["cutoff", "question_set"].unique().rows(), predictions["model"][0]
    questions = pl.concat(study.store.read(tables.QUESTIONS, Cohort(*cohort).key) for cohort in cohorts)
    rows = predictions.join(questions, on=["question_set", "question_id"]).sort("question_set", "question_id")
    count = Instrument(predictions["trained_on"][0]).maker
    if count == MEASURE:
        queries = pl.concat(read_sealed(study, tables.QUERIES, Cohort(*cohort)) for cohort in cohorts)
        counts = queries["question_set", "question_id", "query", "share_past", "share_now", "matches_now"]
        rows = with_paths(rows.drop("query").join(counts, on=["question_set", "question_id"], maintain_order="left"))
    ranked = rows.filter(pl.col("source").ne_missing("control")).sort(
        "probability", descending=True, maintain_order=True
    )
    if ranked.is_empty():
        return {}

    def shown(end: pl.DataFrame) -> pl.DataFrame:
        # Two sets or subfields may hold the same question.
        rows = end.unique("question", keep="first", maintain_order=True).head(AT_EACH_END)
        cells = {"chance": list(map(as_chance, rows["probability"])), "question": list(map(plain, rows["question"]))}
        if "share_expected" in rows.columns:
            cells |= {"path": list(map(path_words, rows.to_dicts())), "query": rows["query"].to_list()}
        return pl.DataFrame(cells)

    ends = {"likeliest": shown(ranked), "least_likely": shown(ranked.reverse())}
    first, last = (end.row(0, named=True) for end in ends.values())
    cutoff, target = cohorts[0][0], TARGETS[Instrument(predictions["trained_on"][0]).target]
    words = (
        f"Of {len(ranked):,} questions at {cutoff}, {model} finds this one likeliest to {target.event} by "
        f"{study.window_end(cutoff)} ({first['chance']}): “{first['question']}” "
        f"And this one least likely ({last['chance']}): “{last['question']}”"
    )
    if count == NEAR40:
        words += f" {SUPERSEDED}"
    sets = sorted(name for _, name in cohorts)
    verdict = verdict_on(study, target, model, target.main_set if target.main_set in sets else sets[0])
    return {"forecast": words, "verdict": in_words(verdict)} | {name: as_table(end) for name, end in ends.items()}


def verdicts_in_words(study: StudyFolder) -> Metadata:
    """An outcome's leading verdict goes by the outcome's name, and any other by its model's too."""
    found: Metadata = {}
    for verdict in study_verdicts(study):
        key = f"{verdict.outcome} by {verdict.model} on {verdict.question_set or 'no set yet'}"
        found[key if verdict.outcome in found else verdict.outcome] = in_words(verdict)
    return found


def main_first(rows: pl.DataFrame) -> pl.DataFrame:
    """The UI may fold all but a table's first rows. Those with no model, such as kappas, and the headline's lead."""
    names = set(rows["model"].drop_nulls())
    main = [
        target.headline(ours)
        for target in all_targets()
        if (ours := names & set(target.models.names) - set(target.baselines))
    ]
    return rows.sort(~pl.col("model").is_in(main).fill_null(True), maintain_order=True)


def measure_of(results: Results) -> str:
    return headings_of(results.target.within_source)[split_metric(results.gain_metric)[0]]


def skill_table(results: Results, metrics: pl.DataFrame) -> Metadata:
    """More columns would not fit the asset's overview. The headline model leads."""
    if not (found := stored_tables(results, metrics)):
        return {}
    rows, main = found[0].rows, results.target.headline(results.models)
    shown = rows.select("Model", f"^{measure_of(results)}$", "^Gain over .*$", "^Standing$")
    name = f"{results.question_set} by {results.instrument}"
    table = as_table(shown.sort(pl.col("Model") != main, maintain_order=True))
    return {f"skill on {name}": table, f"about {name}": f"{found[0].title}. {found[0].caption}"}


def plot(results: Results, metrics: pl.DataFrame) -> dg.MetadataValue[str]:
    # The chart libraries are slow to load, and most runs draw nothing.
    from qforecast_assets.reporting.charts.drawing import as_markdown
    from qforecast_assets.reporting.charts.skill import forest

    rows = results.among(metrics).filter(
        pl.col("cutoff").is_null(), pl.col("versus").is_null(), metric=results.gain_metric
    )
    title = f"{measure_of(results)} for {results.target.name}, without controls"
    return dg.MetadataValue.md(as_markdown(forest(rows.drop_nulls("value"), "model", title)))


def results_in_words(study: StudyFolder, metrics: pl.DataFrame) -> Metadata:
    found, skills = verdicts_in_words(study), Metadata()
    for results in study_results(study):
        if (key := f"{results.target.name}_plot") not in found:
            found[key] = plot(results, metrics)
        skills |= skill_table(results, metrics)
    return found | skills
