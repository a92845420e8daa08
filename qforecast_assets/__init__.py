"""Sealed, leak-free forecasts of which research questions a field will take up.

The names below are the public Python interface, which docs/python.md describes. Everything else may change.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from qforecast_assets.api import (
        Study,
        compare,
        create_study,
        demo,
        evaluate_scores,
        rater_agreement,
        report_scores,
        score,
        verify,
    )
    from qforecast_assets.common.errors import PluginError, QforecastError, ServiceError
    from qforecast_assets.forecasting.predictions.plugin import Classifier

__all__ = [
    "Classifier", "PluginError", "QforecastError", "ServiceError", "Study", "compare", "create_study", "demo",
    "evaluate_scores", "rater_agreement", "report_scores", "score", "verify",
]  # fmt: skip


def __getattr__(name: str) -> object:
    # Loaded on first use, so that `qforecast --help` is instant.
    if name not in __all__:
        raise AttributeError(name)
    if name == "Classifier":
        return import_module(f"{__name__}.forecasting.predictions.plugin").Classifier
    return getattr(import_module(f"{__name__}.common.errors" if name.endswith("Error") else f"{__name__}.api"), name)


def __dir__() -> list[str]:
    return __all__
