"""The assets through which papers and outside questions enter a study."""

from pathlib import Path
from typing import Any

import dagster as dg
import polars as pl

from qforecast_assets.common.dates import parse_cutoff
from qforecast_assets.common.errors import QforecastError
from qforecast_assets.exchange.imports.any_source import import_source
from qforecast_assets.exchange.imports.options import Options
from qforecast_assets.literature.corpus.audit import corpus_audit
from qforecast_assets.literature.corpus.membership import refresh_subfields
from qforecast_assets.literature.papers.history import known_on
from qforecast_assets.literature.papers.stage import ingest_papers
from qforecast_assets.literature.papers.stored_history import read_history
from qforecast_assets.literature.papers.versions import last_batch
from qforecast_assets.orchestration.assets.metadata import PREVIEW_ROWS, as_table, column_schema, describe
from qforecast_assets.orchestration.failures import plain_failures
from qforecast_assets.orchestration.resources import OpenStudy
from qforecast_assets.planning.design import settle_design
from qforecast_assets.study.storage import tables
from qforecast_assets.targets.uptake.training.eligibility import needs_published_labels


class PapersConfig(dg.Config):
    files: list[str] = []
    # Our name for a column, and the files'.
    columns: dict[str, str] = {}
    # Whether the files' rows replace the exported records of the same papers, also in past windows.
    correct: bool = False
    complete_through: str | None = None
    # By default the files or, with none, the source that keeps the study current.
    source: str | None = None


@dg.asset(group_name="inputs", kinds={"duckdb", "parquet"}, metadata=column_schema(tables.PAPER_VERSIONS))
def papers(config: PapersConfig, study: OpenStudy) -> dg.MaterializeResult[Any]:
    """Every version of every paper of the field, from files, arXiv or OpenAlex. No text is ever overwritten."""
    with plain_failures():
        declared = parse_cutoff(config.complete_through) if config.complete_through else None
        source = config.source or (None if config.files or declared else study.corpus_state.source) or "files"
        if source == "files" and not (config.files or declared or last_batch(study)):
            raise QforecastError("The study has no papers yet. Name `files` or a `source`, or run `qforecast ingest`.")
        files = [Path(file) for file in config.files]
        tally = ingest_papers(study, files, declared, source, config.columns, config.correct)
        settle_design(study)
        refresh_subfields(study)
    total, latest = (
        known_on(read_history(study)).select(pl.col("paper_id").n_unique(), pl.col("published").max()).row(0)
    )
    return dg.MaterializeResult(
        metadata={
            "dagster/row_count": total,
            "added": tally.added,
            "corrected": tally.corrected,
            "unchanged": tally.unchanged,
            "outranked": tally.outranked,
            "merged": tally.merged,
            "renamed": tally.renamed,
            "no_abstract": tally.no_abstract,
            "withdrawn": tally.withdrawn,
            "holes": [str(hole) for hole in corpus_audit(study).notable_holes],
            "outside_field": tally.outside_field,
            "rejected": len(tally.rejected),
            "latest_paper": str(latest),
            "complete_through": str(study.complete_through),
        }
        | ({"rejected_rows": as_table(tally.faulty.head(PREVIEW_ROWS))} if len(tally.faulty) else {})
    )


class ImportConfig(dg.Config):
    """`source` is a file, a folder, or `published`."""

    source: str | None = None
    name: str | None = None
    instrument: str | None = None
    cutoff: str | None = None
    horizon_years: int | None = None
    forecasts: list[str] = []
    # What the file's probabilities are of: uptake or attention.
    outcome: str | None = None
    train: bool = False


@dg.asset(group_name="inputs", kinds={"duckdb"}, metadata=column_schema(tables.QUESTIONS))
def imports(config: ImportConfig, study: OpenStudy) -> dg.MaterializeResult[Any]:
    """Other people's question sets, with their labels or forecasts, and the published study's training set."""
    with plain_failures():
        source, report = config.source or ("published" if needs_published_labels(study) else None), []
        if source:
            cutoff = parse_cutoff(config.cutoff) if config.cutoff else None
            options = Options(**config.model_dump(exclude={"source", "cutoff"}), cutoff=cutoff)
            report = import_source(study, source, options)
    frames = [study.store.read(tables.QUESTIONS, cohort.key) for cohort in study.ledger.imports()]
    return dg.MaterializeResult(metadata=describe(*frames, report="\n".join(report)))
