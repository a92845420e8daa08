"""The calls that make a study, or take one or several by their folders."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import polars as pl

from qforecast_assets.api.arguments import Day, Location, Questions, as_day, as_list
from qforecast_assets.api.study import Study


def create_study(
    folder: Location, *, field: Location = "astro-ph", cutoffs: Day | Sequence[Day] = (), **settings: Any
) -> Study:
    """Make a study folder. `settings` are any keys of qforecast.toml, with a dict for each of its tables.

    `field` is a file, a built-in name, "auto", "arxiv:CATEGORY" or "openalex:ID".
    """
    from qforecast_assets.planning.choices import new_study_folder

    return Study(new_study_folder(Path(folder), str(field), list(map(as_day, as_list(cutoffs))), settings).root)


def demo(folder: Location = "qforecast-demo") -> Study:
    """Run a whole study on a simulated literature, offline."""
    from qforecast_assets.planning.demo import DEMO_CUTOFFS, prepare_demo

    papers = prepare_demo(Path(folder))
    study = Study(folder)
    study.ingest(papers, complete_through=max(DEMO_CUTOFFS))
    study.run()
    return study


def score(questions: Questions, study: Location = ".", **options: Any) -> pl.DataFrame:
    """`Study(study).score(questions, **options)`."""
    return Study(study).score(questions, **options)


def verify(path: Location, ca: Location | None = None) -> list[str]:
    """Check a study, a bundle or a folder with FREEZE*.json. Returns what was verified, or raises with every fault."""
    from qforecast_assets.exchange.proof.verification import verify_path

    return verify_path(Path(path), Path(ca) if ca else None)


def compare(*studies: Study | Location, outcome: str | None = None) -> pl.DataFrame:
    """The headline figures of several studies, for each outcome, on the cutoffs that they share."""
    from qforecast_assets.evaluation.comparison import headline_rows, side_by_side

    folders = [(study if isinstance(study, Study) else Study(study))._open() for study in studies]
    return pl.concat(map(headline_rows, side_by_side(folders, outcome)))
