"""Skill at forecasting attention on three corpora, with its placebo. Each is a whole study, run through the product.

Usage: attention.py [CORPUS ...]
"""

import sys
import tempfile
from pathlib import Path

import polars as pl
from real_data import data_file

from qforecast_assets import Study, create_study
from qforecast_assets.reporting.intervals import with_interval

# Years of the cutoffs, and the horizon.
DESIGNS = {"atomic_physics": (range(2010, 2017), 3), "hep_th": (range(1997, 2001), 2), "acl": (range(2020, 2023), 2)}
# No markers of its own, so that every corpus is read by the same rules.
PLAIN_FIELD = """
name = "plain"
[subfields.all]
topic = "everything"
phrases.4 = ["the"]
"""
HEADER = """\
| Corpus, horizon | Test rows | Date-blind | Persistence | Growth | Gain over persistence | In the 80% interval \
| Growth, dates shuffled |
|---|---|---|---|---|---|---|---|"""


def run_study(corpus: str, folder: Path) -> Study:
    years, horizon = DESIGNS[corpus]
    (folder / "plain.toml").write_text(PLAIN_FIELD)
    cutoffs = [f"{year}-12-31" for year in years]
    study = create_study(
        folder / corpus, field=folder / "plain.toml", cutoffs=cutoffs, horizon_years=horizon, question_sets=[]
    )
    study.ingest(data_file(f"corpora/{corpus}.parquet"), complete_through=f"{years[-1] + horizon}-12-31")
    study.run()
    study.report()
    return study


def table_row(corpus: str, study: Study) -> str:
    years, horizon = DESIGNS[corpus]
    metrics = study.query("FROM metrics WHERE question_set = 'census' AND cutoff IS NULL")
    auc = dict(metrics.filter(pl.col("versus").is_null(), metric="auc")["model", "value"].rows())
    gain = metrics.filter(model="growth", metric="auc", versus="persistence").row(0, named=True)
    placebo = dict(
        study.query("SELECT model, value FROM validity WHERE \"check\" = 'placebo_check' AND metric = 'auc'").rows()
    )
    cells = [
        f"{corpus} {years[0]}-{years[-1]}, {horizon} years",
        f"{gain['n']:,}",
        *(f"{auc[model]:.3f}" for model in ("date_blind", "persistence", "growth")),
        with_interval(gain, "+"),
        f"{metrics.filter(metric='coverage')['value'].item():.1%}",
        f"{placebo['growth']:.3f} (date-blind {placebo['date_blind']:.3f})",
    ]
    return f"| {' | '.join(cells)} |"


if __name__ == "__main__":
    print(HEADER)
    with tempfile.TemporaryDirectory() as scratch:
        for name in sys.argv[1:] or DESIGNS:
            print(table_row(name, run_study(name, Path(scratch))), flush=True)
