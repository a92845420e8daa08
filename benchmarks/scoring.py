"""`score` in a default study of the real sample, trained on the published labels. The papers' vectors are not timed."""

import secrets
import tempfile
from datetime import date
from pathlib import Path

import polars as pl
from commands import measure
from real_data import astro_study, data_file

from qforecast_assets.exchange.imports.question_sets import Options, import_file
from qforecast_assets.literature.corpus.literature import Literature
from qforecast_assets.literature.embeddings.space import embed_past
from qforecast_assets.literature.embeddings.stage import open_space

OPTIONS = "--as-of=2026-01-01", "--allow-stale", "--format=csv"

with tempfile.TemporaryDirectory() as scratch:
    study, file = astro_study(scratch), Path(scratch) / "questions.csv"
    import_file(study, data_file("reference/labelled_questions.jsonl"), Options(instrument="gpt-4o"))
    embed_past(open_space(study), Literature(study).past(study.complete_through or date.min))
    # A number of their own keeps the questions out of the shared cache.
    run = secrets.randbelow(10**6)
    titles = pl.read_parquet(data_file("corpora/astro_ph.parquet"))["title"].sample(1000, seed=0)
    (f"What explains case {run} of " + titles + "?").to_frame("question").write_csv(file)
    for model in ("v5", "v4"):
        for state in ("first", "warm"):
            question = f"Do {state} neutron stars like number {run} have quark cores?"
            measure(f"{model}, one question, {state}", study.root, "score", question, f"--model={model}", *OPTIONS)
        measure(f"{model}, 1,000 questions", study.root, "score", file, f"--model={model}", *OPTIONS)
