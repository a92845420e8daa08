"""The best that an item's own counts can do: its level, its long-run share, and its trend at several half-lives."""

from qforecast_assets.study.storage.attention_columns import COUNTS
from qforecast_assets.targets.attention.coefficients import FromOtherFields

MODEL = FromOtherFields("persistence", ["size", "lead", "dip", "unevenness"], COUNTS, rank=20)
