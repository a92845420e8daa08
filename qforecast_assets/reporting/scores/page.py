"""The page, and its figures and tables as files."""

from pathlib import Path

import polars as pl

from qforecast_assets.common.errors import QforecastError
from qforecast_assets.common.files import write_atomically
from qforecast_assets.common.spreadsheets import as_csv
from qforecast_assets.common.typeset_tables import as_latex, as_markdown, rounded
from qforecast_assets.evaluation.metrics.score_file import read_scores
from qforecast_assets.evaluation.metrics.skill import models_in, skill_by
from qforecast_assets.reporting.charts.saving import save_files
from qforecast_assets.reporting.report.rendering import render
from qforecast_assets.reporting.scores.figure import skill_by_cutoff
from qforecast_assets.reporting.scores.tables import score_tables
from qforecast_assets.study.storage.ownership import require_page_or_nothing

AUCS = ["auc", "auc_within"]
WRITERS = {"csv": as_csv, "tex": as_latex, "md": as_markdown}


def write_scores_report(path: Path, out: Path, folder: Path | None) -> Path:
    if out.suffix.lower() not in (".html", ".htm"):
        raise QforecastError(f"The page is HTML, and {out} does not end in .html. For PDFs, use --figures DIR.")
    require_page_or_nothing(out, "page of scores")
    scores = read_scores(path).drop_nulls("addressed")
    if scores.filter(pl.any_horizontal(pl.col(name).is_not_null() for name in models_in(scores))).is_empty():
        raise QforecastError(f"No row of {path} has both an outcome and a probability. Fill in `addressed`.")
    by_cohort = skill_by(scores, "cohort", metrics=AUCS)
    tables, figures = score_tables(scores, by_cohort), [skill_by_cutoff(by_cohort, metric) for metric in AUCS]
    if folder:
        files = {name: content for figure in figures for name, content in figure.files().items()}
        for name, table in tables.items():
            cells = table.rows.columns, table.rows.to_dicts()
            files |= {f"{name}.{ending}": (write(*cells).rstrip() + "\n").encode() for ending, write in WRITERS.items()}
        save_files(files, folder)
    page = render("scores.html", name=path.name, questions=len(scores), tables=tables, figures=figures, rounded=rounded)
    write_atomically(out, page.encode())
    return out
