"""Sealed, leak-free forecasts of which research questions a field will take up.

The public Python interface is `score` and `QforecastError`. Everything else may change.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from qforecast_assets.errors import QforecastError
    from qforecast_assets.scoring.api import score

__all__ = ["QforecastError", "score"]


def __getattr__(name: str) -> object:
    # Loaded on first use, because every command imports this package.
    if name not in __all__:
        raise AttributeError(name)
    return getattr(import_module(f"{__name__}.{'scoring.api' if name == 'score' else 'errors'}"), name)
