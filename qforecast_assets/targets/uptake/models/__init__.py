"""One model a file. A model that a seal names never changes under that name."""

from qforecast_assets.common.registry import Registry
from qforecast_assets.forecasting.features.featurise import features_for
from qforecast_assets.forecasting.predictions.model import Model
from qforecast_assets.literature.relevance.cross_encoder import DIRECTNESS, RELEVANCE, CrossEncoder
from qforecast_assets.study.settings import PERSISTENCE_V3
from qforecast_assets.targets.uptake.features import FEATURES

MODELS = Registry[Model](__name__, "MODEL")
# The years of the published study's training cutoffs.
TRAINING_YEARS = (2012, 2014, 2016, 2018, 2020)


def is_pretrained(name: str) -> bool:
    """Whether it is a model of ours that needs the cross-encoder."""
    read = features_for(FEATURES.all(), MODELS[name].inputs) if name in MODELS.names else {}
    return any(feature.needs_cross_encoder for feature in read.values())


def reader_of(name: str) -> CrossEncoder:
    """The cross-encoder of a pretrained model."""
    return DIRECTNESS if name in ("v6", PERSISTENCE_V3) else RELEVANCE


def headline_for(candidates: str, is_offline: bool) -> str:
    """Our best model that searches the papers that the labels do."""
    if candidates == "field":
        return "v6_offline" if is_offline else "v6"
    return "v4" if is_offline else "v5"
