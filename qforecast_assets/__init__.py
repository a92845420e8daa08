"""Sealed, leak-free forecasts of which research questions a field will take up.

The public Python interface is `score` and `QforecastError`. Everything else may change.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from qforecast_assets.common.errors import QforecastError
    from qforecast_assets.exchange.scoring.stage import score

__all__ = ["QforecastError", "score"]


def __getattr__(name: str) -> object:
    # Loaded on first use, because every command imports this package.
    if name not in __all__:
        raise AttributeError(name)
    return getattr(
        import_module(f"{__name__}.{'exchange.scoring.stage' if name == 'score' else 'common.errors'}"), name
    )
