"""The items of twelve real fields at several cutoffs, with their features and what became of them.

They are kept in a scratch folder for fitting and for scoring. Delete it when the items or the features change.
"""

import tempfile
from dataclasses import replace
from datetime import date
from pathlib import Path

import polars as pl
from real_data import data_file

from qforecast_assets import create_study
from qforecast_assets.common.dates import add_years
from qforecast_assets.literature.papers.stage import ingest_papers
from qforecast_assets.study.field import built_in_fields, load_field
from qforecast_assets.study.folder import StudyFolder
from qforecast_assets.study.storage.attention_columns import ATTENTION_FEATURES
from qforecast_assets.targets.attention.pipeline import Pipeline, View
from qforecast_assets.targets.attention.stage import by_minilm

PAST_YEARS, HORIZONS = 8, (1, 2, 3, 5)
# The years of the cutoffs, the last whole year, and the horizon that is scored.
DESIGNS = {
    "liver_aging": ((2014, 2017, 2020), 2023, 3),
    "statistics": ((2013, 2014, 2016), 2019, 3),
    "social_physics": ((2010, 2012, 2015), 2018, 3),
    "q_bio": ((2010, 2013, 2016), 2019, 3),
    "hep_th": ((1996, 1998, 2000), 2002, 2),
    "atomic_physics": ((2010, 2013, 2016), 2019, 3),
    "archaeology": ((2013, 2016, 2019), 2022, 3),
    "acl": ((2019, 2020, 2022), 2024, 2),
    "astro_ph": ((2008, 2011, 2013), 2016, 3),
    "finance": ((2011, 2013, 2016), 2019, 3),
    "networking": ((2012, 2014, 2016), 2019, 3),
    "geometric_topology": ((2010, 2013, 2016), 2019, 3),
}
KEPT = ["question_id", "question", "query", "train_set", "share_past", "share_now", "share_after", "ratio", "rising"]


def cleaned_papers(name: str, folder: Path) -> pl.DataFrame:
    if not (path := folder / f"{name}.parquet").exists():
        with tempfile.TemporaryDirectory() as scratch:
            study = create_study(Path(scratch, "study"), field="auto", embedder="lsa")
            ingest_papers(StudyFolder(study.path), [data_file(f"corpora/{name}.parquet")])
            study.query("FROM papers WHERE NOT withdrawn").write_parquet(path)
    return pl.read_parquet(path)


def open_field(name: str, folder: Path) -> Pipeline:
    field = load_field(built_in_fields()["astro-ph" if name == "astro_ph" else "auto"])
    return replace(Pipeline.of(cleaned_papers(name, folder), field, PAST_YEARS, DESIGNS[name][2]), embed=by_minilm)


def outcomes(view: View, rows: pl.DataFrame, horizon: int) -> pl.DataFrame:
    seen = view.window.outcome(rows, add_years(view.day, horizon), None)[0].drop_nulls("ratio")
    return seen.with_columns(horizon=float(horizon)).select(*KEPT, *ATTENTION_FEATURES, train_cutoff=view.day)


def field_rows(name: str, folder: Path) -> pl.DataFrame:
    if not (path := folder / f"rows-{name}.parquet").exists():
        pipeline, (years, last_year, _), frames = open_field(name, folder), DESIGNS[name], []
        for year in years:
            view = View(pipeline, date(year, 12, 31))
            rows = view.measure(*view.training_questions())
            frames += [outcomes(view, rows, horizon) for horizon in HORIZONS if year + horizon <= last_year]
        pl.concat(frames).with_columns(field=pl.lit(name)).write_parquet(path)
    return pl.read_parquet(path)
