"""200 questions through the strict judge, with default settings, against a stand-in that takes a second a reply."""

import os
import sys
import tempfile
import time
from pathlib import Path

import polars as pl
from real_data import data_file

from qforecast_assets import create_study
from qforecast_assets.outcomes.outcome import open_judge
from qforecast_assets.outcomes.verdicts import Verdict
from qforecast_assets.study.folder import StudyFolder

sys.path.insert(0, str(Path(__file__).parent.parent))
from qforecast_tests.standins.language_model import LanguageModel

if __name__ == "__main__":
    papers = pl.read_parquet(data_file("corpora/astro_ph.parquet")).tail(1600).rename({"id": "paper_id"})
    cases = papers.with_columns(question_id=(pl.int_range(pl.len()) // 8).cast(pl.String))
    cases = cases.with_columns(question="Why " + pl.col("title").first().over("question_id") + "?")
    with tempfile.TemporaryDirectory() as scratch, LanguageModel(latency=1) as endpoint:
        os.environ.update(QFORECAST_CACHE=scratch, OPENAI_BASE_URL=endpoint.url, OPENAI_API_KEY="")
        started = time.perf_counter()
        verdicts = open_judge(StudyFolder(create_study(Path(scratch) / "study").path), "openai:judge").judge(cases)
        judged = sum(isinstance(verdict, Verdict) for verdict in verdicts.values())
        print(f"{judged} questions judged in {time.perf_counter() - started:.1f} s")
