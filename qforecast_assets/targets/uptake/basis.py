"""What a seal of uptake names, which must all be of the study as it now is."""

from collections.abc import Collection

from qforecast_assets.common.errors import QforecastError
from qforecast_assets.literature.embeddings.minilm import MiniLM
from qforecast_assets.literature.embeddings.stage import fitted_parts, open_space
from qforecast_assets.literature.relevance.local_judge import LocalJudge
from qforecast_assets.study.cohort import Cohort
from qforecast_assets.study.folder import StudyFolder
from qforecast_assets.study.instruments import training_instrument
from qforecast_assets.study.settings import LOCAL_V1, LOCAL_V2, LOCAL_V3, PERSISTENCE_V2, PERSISTENCE_V3
from qforecast_assets.study.storage import tables
from qforecast_assets.study.storage.store import Parts
from qforecast_assets.targets.target import Basis
from qforecast_assets.targets.uptake.added_features import added_features, has_added_feature
from qforecast_assets.targets.uptake.models import is_pretrained, reader_of
from qforecast_assets.targets.uptake.training.stage import training_outcomes


def shared_basis(study: StudyFolder, cohort: Cohort) -> Basis:
    instrument, space = training_instrument(study.settings), open_space(study)
    require_current_work(study, cohort, instrument, space.name)
    parts: Parts = [
        *((table, [cohort.cutoff]) for table in (tables.CORPUS, tables.WINDOWS)),
        (tables.FEATURE_TABLE, cohort.key),
        (tables.TRAINING_ROWS, (*cohort.key, instrument)),
        *fitted_parts(space),
    ]
    texts = study.store.read(tables.WINDOWS, [cohort.cutoff])["left_out", "undated"].row(0, named=True)
    return Basis(parts, space.description | {"local_judge": LocalJudge(LOCAL_V1).description}, texts)


def own_basis(study: StudyFolder, cohort: Cohort, model: str, columns: Collection[str]) -> Basis:
    """Its added features, and what it owes to training done elsewhere, beside the study's embedder (rule 1)."""
    training = study.store.read(tables.TRAINING_ROWS, (*cohort.key, training_instrument(study.settings)))
    cohorts = [cohort, *(Cohort(*key) for key in training["train_cutoff", "train_set"].unique().rows())]
    added = [(other, name) for name in added_features(study, columns) for other in cohorts]
    for other, name in added:
        if not has_added_feature(study, other, name):
            raise QforecastError(f"The feature {name} has changed since it was used. Run the cutoff again.")
    pretrained = {"cross_encoder": reader_of(model).name} if is_pretrained(model) else {}
    if judge := {PERSISTENCE_V2: LOCAL_V2, PERSISTENCE_V3: LOCAL_V3, "v6": LOCAL_V3}.get(model):
        pretrained |= {"local_judge": LocalJudge(judge).description, "judge_embedder": MiniLM.name}
    return Basis([(tables.ADDED_FEATURES, (*other.key, name)) for other, name in added], pretrained)


def require_current_work(study: StudyFolder, cohort: Cohort, instrument: str, embedder: str) -> None:
    """The steps before a seal can be run one at a time, and the study may have changed between them."""
    store, key = study.store, (*cohort.key, instrument)
    current = store.read(tables.WINDOWS, [cohort.cutoff])["basis"][0] == study.basis
    current &= store.read(tables.EMBEDDINGS, [cohort.cutoff])["embedder"][0] == embedder
    if not store.is_frozen(tables.TRAINING_ROWS, key):
        outcomes = training_outcomes(study, cohort.cutoff)
        current &= store.read(tables.TRAINING_ROWS, key)[outcomes.columns].equals(outcomes)
    if not current:
        raise QforecastError(f"The study has changed since {cohort} was forecast. Run it again from its corpus.")
