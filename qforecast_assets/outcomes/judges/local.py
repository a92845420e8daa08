"""A second name for local-v1."""

from qforecast_assets.outcomes.judges import local_v1

JUDGE = local_v1.JUDGE
