"""Forecasts and results in words, for the UI."""

import dagster as dg
import polars as pl

from qforecast_assets.evaluation.metrics.results import Results
from qforecast_assets.orchestration.assets.metadata import Metadata, as_table
from qforecast_assets.reporting.attention.summary import attention_sentences, estimate_of
from qforecast_assets.reporting.intervals import as_chance, with_interval
from qforecast_assets.reporting.report.latex import plain
from qforecast_assets.study.cohort import Cohort
from qforecast_assets.study.folder import StudyFolder
from qforecast_assets.study.ledger.entries import is_attention
from qforecast_assets.study.settings import GROWTH
from qforecast_assets.study.storage import tables
from qforecast_assets.targets.uptake.models import headline_model

AT_EACH_END = 5
WITHIN = "auc_within_no_controls"


def forecast_in_words(study: StudyFolder, predictions: pl.DataFrame, event: str) -> Metadata:
    """One model's, at one cutoff. Controls are weak on purpose, and are left out."""
    cohorts, model = predictions["cutoff", "question_set"].unique().rows(), predictions["model"][0]
    questions = pl.concat(study.store.read(tables.QUESTIONS, Cohort(*cohort).key) for cohort in cohorts)
    rows = predictions.join(questions, on=["question_set", "question_id"]).sort("question_set", "question_id")
    ranked = rows.filter(pl.col("source").ne_missing("control")).sort(
        "probability", descending=True, maintain_order=True
    )
    if ranked.is_empty():
        return {}

    def shown(end: pl.DataFrame) -> pl.DataFrame:
        # Two sets or subfields may hold the same question.
        rows = end.unique("question", keep="first", maintain_order=True).head(AT_EACH_END)
        return pl.DataFrame(
            {"chance": list(map(as_chance, rows["probability"])), "question": list(map(plain, rows["question"]))}
        )

    ends = {"likeliest": shown(ranked), "least_likely": shown(ranked.reverse())}
    first, last = (end.row(0, named=True) for end in ends.values())
    cutoff = cohorts[0][0]
    words = (
        f"Of {len(ranked):,} questions at {cutoff}, {model} finds this one likeliest to {event} by "
        f"{study.window_end(cutoff)} ({first['chance']}): “{first['question']}” "
        f"And this one least likely ({last['chance']}): “{last['question']}”"
    )
    return {"forecast": words} | {name: as_table(end) for name, end in ends.items()}


def uptake_in_words(metrics: pl.DataFrame, model: str, baseline: str | None) -> str:
    auc, gain = estimate_of(metrics, WITHIN, model), estimate_of(metrics, WITHIN, model, baseline)
    if not auc:
        return "The labelled questions of each source all went the same way, so nothing can be ranked."
    words = (
        f"Of two questions that arose the same way, one of them taken up, {model} had ranked them the right way "
        f"{auc['value']:.0%} of the time. Chance is 50%."
    )
    if baseline and gain:
        words += f" Its gain over {baseline} is {with_interval(gain, '+')}."
    return f"{words} {auc['n']:,} questions, labelled by {auc['instrument']}; {auc['standing']}."


def main_first(rows: pl.DataFrame) -> pl.DataFrame:
    """The UI may fold all but a table's first rows. Those with no model, such as kappas, and the headline's lead."""
    names = set(rows["model"].drop_nulls())
    main = GROWTH if GROWTH in names else headline_model(names) if names else ""
    return rows.sort(pl.col("model").ne(main).fill_null(False), maintain_order=True)


def skill_tables(metrics: pl.DataFrame) -> Metadata:
    """One for each set and instrument, with every model. More columns would not fit the asset's overview."""
    found, overall = {}, metrics.filter(pl.col("cutoff").is_null())
    for (question_set, instrument), part in overall.group_by("question_set", "instrument", maintain_order=True):
        metric, title = ("auc", "AUC") if is_attention(str(instrument)) else (WITHIN, "within-source AUC")
        own, baselines = part.filter(pl.col("versus").is_null(), metric=metric), part["versus"].drop_nulls().unique()
        rows = [
            {"model": f"{row['model']} ({row['standing']}, n={row['n']})", "AUC": with_interval(row)}
            | {
                f"gain over {name}": with_interval(estimate_of(part, metric, row["model"], name), "+")
                for name in baselines
            }
            for row in main_first(own).to_dicts()
        ]
        found[f"{title} on {question_set} by {instrument}"] = as_table(pl.DataFrame(rows))
    return found


def plot(metrics: pl.DataFrame, metric: str, title: str) -> dg.MetadataValue[str]:
    # The chart libraries are slow to load, and most runs draw nothing.
    from qforecast_assets.reporting.charts.drawing import as_markdown
    from qforecast_assets.reporting.charts.skill import forest

    rows = metrics.filter(pl.col("cutoff").is_null(), pl.col("versus").is_null(), metric=metric).drop_nulls("value")
    return dg.MetadataValue.md(as_markdown(forest(rows, "model", title)))


def results_in_words(metrics: pl.DataFrame, uptake: Results | None, attention: Results | None) -> Metadata:
    def rows_of(results: Results) -> pl.DataFrame:
        return metrics.filter(instrument=results.instrument, question_set=results.question_set)

    found: Metadata = {}
    if attention:
        found["attention"] = " ".join(attention_sentences(rows_of(attention)))
        found["attention_plot"] = plot(rows_of(attention), "auc", "AUC for rising")
    if uptake:
        model = headline_model({str(seal.model) for seal in uptake.seals})
        found["uptake"] = uptake_in_words(rows_of(uptake), model, uptake.baseline)
        found["uptake_plot"] = plot(rows_of(uptake), WITHIN, "Within-source AUC, without controls")
    return found | skill_tables(metrics)
