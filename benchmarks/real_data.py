"""Where the benchmarks find real data, and a scratch study that holds it."""

import os
import sys
from pathlib import Path

import polars as pl

from qforecast_assets import create_study
from qforecast_assets.literature.papers.stage import ingest_papers
from qforecast_assets.study.folder import StudyFolder


def data_file(name: str) -> Path:
    folder = os.environ.get("QFORECAST_TEST_DATA")
    if not folder:
        sys.exit("Set QFORECAST_TEST_DATA to the folder of real data that docs/development.md describes.")
    return Path(folder) / name


def astro_study(scratch: str, **settings: str) -> StudyFolder:
    study = StudyFolder(create_study(Path(scratch) / "study", **settings).path)
    ingest_papers(study, [data_file("corpora/astro_ph.parquet")])
    return study


def write_questions(path: Path) -> None:
    titles = pl.read_parquet(data_file("corpora/astro_ph.parquet"), columns="title")["title"].tail(1000)
    ("What explains " + titles + "?").to_frame("question").write_csv(path)
