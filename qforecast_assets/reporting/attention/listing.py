"""`questions`: a cutoff's open questions, with where their attention is heading."""

from datetime import date

import polars as pl

from qforecast_assets.common.dates import parse_cutoff
from qforecast_assets.common.errors import QforecastError
from qforecast_assets.literature.corpus.whole_field import whole_field
from qforecast_assets.literature.papers.authors import count_groups, names_in
from qforecast_assets.reporting.attention.topics import about_topic, subfield_named
from qforecast_assets.study.cohort import CENSUS, THEMES, Cohort
from qforecast_assets.study.folder import StudyFolder
from qforecast_assets.study.rounds import read_round
from qforecast_assets.study.rules import require_forecastable
from qforecast_assets.study.sealed import read_cohort, read_sealed
from qforecast_assets.study.settings import GROWTH
from qforecast_assets.study.storage import tables
from qforecast_assets.targets.attention.own_sets import items_at
from qforecast_assets.targets.attention.pipeline import View
from qforecast_assets.targets.attention.stage import open_pipeline, query_seals

OUTLOOKS = ("rising", "unclear", "fading", "neglected")
RISING_FROM, FADING_UP_TO = 0.6, 0.4
# A neglected question is raised by this many groups, and its share is among this share of the lowest.
SEVERAL_GROUPS, SPARSEST_SHARE = 2, 1 / 3
FORECAST_COLUMNS = ["question_id", "probability", "ratio", "ratio_low", "ratio_high", "reasons"]


def list_questions(
    study: StudyFolder, cohort: Cohort, topic: str | None, subfield: str | None, outlook: str | None
) -> pl.DataFrame:
    """Likeliest to rise first. docs/attention.md has the columns."""
    if outlook not in (None, *OUTLOOKS):
        raise QforecastError(f"There is no outlook {outlook!r}. Choose from {', '.join(OUTLOOKS)}.")
    wanted = subfield and subfield_named(study.field, subfield)
    if subfield and not wanted:
        raise QforecastError(f"There is no subfield {subfield!r}. Choose from {', '.join(study.field.subfields)}.")
    rows = open_questions(study, cohort)
    if wanted:
        rows = rows.filter(subfield=wanted)
    if outlook:
        rows = rows.filter(pl.col("neglected") if outlook == "neglected" else pl.col("outlook") == outlook)
    return about_topic(rows, topic, study.field) if topic else rows


def choose_cohort(study: StudyFolder, cutoff: str | None, question_set: str) -> Cohort:
    """At a day, a year's end or "latest". By default at the set's latest sealed cutoff, if it has one."""
    if study.complete_through is None:
        raise QforecastError("The study has no papers yet. Run `qforecast ingest` first.")
    sealed = sorted({seal.cohort for seal in query_seals(study) if not study.ledger.is_withdrawn(seal.cohort)})
    day = study.complete_through
    if cutoff is None:
        day = max((cohort.cutoff for cohort in sealed if cohort.question_set == question_set), default=day)
    elif cutoff != "latest":
        day = parse_cutoff(f"{cutoff}-12-31" if len(cutoff) == 4 and cutoff.isdigit() else cutoff)
    cohort = Cohort(day, question_set)
    if cohort not in sealed:
        if question_set not in (CENSUS, THEMES):
            names = ", ".join("/".join(other.key) for other in sealed) or "none"
            raise QforecastError(f"{day}/{question_set} has no attention forecast. The sealed ones are: {names}.")
        require_forecastable(study, day, with_embedder=False)
    return cohort


def open_questions(study: StudyFolder, cohort: Cohort) -> pl.DataFrame:
    """As sealed or, for a census that is not, worked out now."""
    study.require_sealed_settings()
    seals = query_seals(study, cohort)
    forecast = tables.PREDICTIONS.empty()
    if seals:
        (questions, evidence), queries = read_cohort(study, cohort), read_sealed(study, tables.QUERIES, cohort)
        if any(seal.model == GROWTH for seal in seals) and not study.ledger.is_withdrawn(cohort, GROWTH):
            forecast = read_sealed(study, tables.PREDICTIONS, cohort, seals[0].trained_on, GROWTH)
        field = whole_field(study)
    else:
        view = View(open_pipeline(study, cohort.cutoff), cohort.cutoff)
        questions, evidence = items_at(study, view, cohort.question_set)
        made = view.forecast(questions, evidence)
        field, queries, forecast = view.pipeline.field, made.rows, made.predictions.get(GROWTH, forecast)
    entry = study.ledger.labellings().get((cohort, seals[0].trained_on)) if seals else None
    seen = read_round(study, entry, tables.ATTENTION_COUNTS) if entry else tables.ATTENTION_COUNTS.empty()
    rows = questions["question_id", "question", "subfield", "source"]
    for part in (
        forecast[FORECAST_COLUMNS],
        queries["question_id", "query", "share_past", "share_now", "withheld"],
        raised_by(evidence, field.listed(date.min, cohort.cutoff)),
        seen.select("question_id", "closed", seen_ratio="ratio"),
    ):
        rows = rows.join(part, on="question_id", how="left")
    return with_outlooks(rows).with_columns(**{k: pl.lit(v) for k, v in cohort.columns.items()}, sealed=bool(seals))


def raised_by(evidence: pl.DataFrame, papers: pl.DataFrame) -> pl.DataFrame:
    papers = papers.join(evidence, on="paper_id", how="semi")
    papers = papers.select("paper_id", "title", names_in(pl.col("authors")).alias("authors"))
    quoted = evidence.join(papers, on="paper_id", how="left").sort("position")
    each = quoted.group_by("question_id").agg(
        papers=pl.col("paper_id").n_unique(),
        groups=pl.col("authors").filter(pl.col("paper_id").is_first_distinct()),
        since=pl.col("published").min().dt.year(),
        evidence=pl.struct("paper_id", "title", "published", "sentence"),
    )
    return each.with_columns(groups=pl.Series(map(count_groups, each["groups"].to_list()), dtype=pl.Int64))


def with_outlooks(rows: pl.DataFrame) -> pl.DataFrame:
    share, probability = pl.col("share_past").fill_null(0), pl.col("probability")
    return rows.with_columns(
        outlook=pl.when(probability >= RISING_FROM)
        .then(pl.lit("rising"))
        .when(probability <= FADING_UP_TO)
        .then(pl.lit("fading"))
        .when(probability.is_not_null())
        .then(pl.lit("unclear")),
        neglected=(pl.col("groups").fill_null(0) >= SEVERAL_GROUPS) & (share <= share.quantile(SPARSEST_SHARE)),
    ).sort("probability", "question_id", descending=[True, False], nulls_last=True)
