"""An item's own counts, what its papers are like, and how the words and people around it are faring."""

from qforecast_assets.study.storage.attention_columns import COMPANY, COUNTS, UNDATED
from qforecast_assets.targets.attention.coefficients import FromOtherFields

SPREAD = ["size", "lead", "dip", "unevenness", "field_churn", "field_growth", "author_spread", "query_parts"]
MODEL = FromOtherFields("growth", SPREAD, [*COUNTS, *COMPANY, *UNDATED], rank=30)
