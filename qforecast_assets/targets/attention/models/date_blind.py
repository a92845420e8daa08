"""What can be forecast without knowing when any past paper appeared."""

from qforecast_assets.study.storage.attention_columns import UNDATED
from qforecast_assets.targets.attention.coefficients import FromOtherFields

MODEL = FromOtherFields("date_blind", ["past_size", "author_spread", "query_parts"], UNDATED, rank=10)
