"""The pipeline on a study's papers."""

from collections.abc import Sequence
from datetime import date
from functools import cache, partial

import numpy as np
import polars as pl

from qforecast_assets.forecasting.questions.problems.statements import find_statements
from qforecast_assets.literature.corpus.audit import corpus_audit
from qforecast_assets.literature.corpus.whole_field import whole_field
from qforecast_assets.literature.embeddings.embedder import as_matrix, embed
from qforecast_assets.literature.embeddings.lsa import among_themselves
from qforecast_assets.literature.embeddings.minilm import MiniLM
from qforecast_assets.literature.papers.stage import fetch_earlier_versions
from qforecast_assets.literature.papers.versions import derive_for_versions
from qforecast_assets.study.cohort import CENSUS, Cohort
from qforecast_assets.study.folder import StudyFolder
from qforecast_assets.study.ledger.entries import Seal
from qforecast_assets.study.ledger.instrument import ATTENTION
from qforecast_assets.study.rules import attention_days
from qforecast_assets.targets.attention.counting import MEASURE
from qforecast_assets.targets.attention.coverage.stage import records_without_abstracts
from qforecast_assets.targets.attention.pipeline import Pipeline, View


def open_pipeline(study: StudyFolder, day: date | None = None) -> Pipeline:
    """With the texts that a forecast on this day needs, if the study's source has to be asked for them."""
    settings = study.settings
    if day:
        fetch_earlier_versions(study, *attention_days(study, day))
    return Pipeline(
        whole_field(study),
        statements=partial(statements_in, study),
        past_years=settings.past_years,
        horizon_years=settings.horizon_years,
        embed=among_themselves if settings.embedder == "lsa" else by_minilm,
        field_names=[study.field.name, *study.field.categories],
        bare=cache(lambda: records_without_abstracts(study)),
        is_whole=lambda after, through, day: corpus_audit(study).looked_whole(after, through, day),
        keeper=lambda inputs: study.keeper([inputs, study.field.digest, statement_embedder(study)]),
    )


def census_at(study: StudyFolder, day: date) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The problems and their evidence. They are found once, for attention and for uptake."""
    return View(open_pipeline(study), day).items(CENSUS)


def statement_embedder(study: StudyFolder) -> str:
    """A study with lsa has chosen to download nothing. No study pays for the vectors of its statements."""
    return "lsa" if study.settings.embedder == "lsa" else MiniLM.name


def by_minilm(texts: Sequence[str]) -> np.ndarray:
    return as_matrix(embed(MiniLM(), texts, "statements"))


def statements_in(study: StudyFolder, ids: pl.Series) -> pl.DataFrame:
    found = derive_for_versions(study, "statements", ids, lambda texts: find_statements(texts, study.field))
    return found.unique(["version_id", "position"])


def query_seals(study: StudyFolder, cohort: Cohort | None = None) -> list[Seal]:
    """Those that fixed the questions' queries. An outside forecast does not, nor does a superseded one."""
    return [seal for seal in study.ledger.seals(cohort, ATTENTION) if seal.trained_on.maker == MEASURE]
