"""Fixing which texts make up a past window."""

from datetime import date

import polars as pl

from qforecast_assets.literature.corpus.literature import Literature
from qforecast_assets.literature.papers.history import count_left_out
from qforecast_assets.literature.papers.stage import fetch_earlier_versions
from qforecast_assets.study.folder import StudyFolder
from qforecast_assets.study.storage import tables

DERIVED_FROM_CORPUS = [tables.EMBEDDINGS, tables.FEATURE_TABLE, tables.TRAINING_ROWS, tables.PREDICTIONS]


def record_past(study: StudyFolder, cutoff: date) -> pl.DataFrame:
    """Fix which texts make up a cutoff's past window. After its first seal they never change."""
    store = study.store
    if not store.is_frozen(tables.CORPUS, [cutoff]):
        fetch_earlier_versions(study, cutoff)
        literature = Literature(study)
        past = literature.past(cutoff)
        members = pl.concat(
            window.papers.select("paper_id", "version_id", "published", "dated").with_columns(subfield=pl.lit(name))
            for name, window in past.items()
        )
        summary = {
            "field_papers_recent": past.field_papers_recent,
            "basis": study.basis,
            "left_out": count_left_out(literature.history, past.after, cutoff),
            "undated": members.filter(pl.col("dated").is_null())["paper_id"].n_unique(),
        }
        outdates = [tables.QUESTIONS, tables.EVIDENCE, *DERIVED_FROM_CORPUS]
        for table, frame in ((tables.CORPUS, members), (tables.WINDOWS, pl.DataFrame([summary]))):
            store.write(table, [cutoff], frame, outdates, cutoff=cutoff)
    return store.read(tables.CORPUS, [cutoff])
