"""Troubles that cut across tasks, such as exposure bias. Their statements share a name and little else."""

import re
from functools import lru_cache

from qforecast_assets.forecasting.questions.problems.gaps import SHORTAGE, Kind

BY_NAME = {Kind.TROUBLE, Kind.BURDEN, Kind.NAMED}
IS_SHORT = r"(?i)lack|scarc|short|paucity|dearth|limited|insufficient|availab|expensive|costly|requir|rel(?:y|ie|ia)"


@lru_cache(maxsize=1024)
def name_in(text: str) -> tuple[str, bool]:
    """The trouble's name, or what there is too little of, and whether it is the latter."""
    name, shortages = re.subn(rf"^(?:\w+ )?{SHORTAGE} (?:an? )?", "", text)
    return name.removesuffix(" problem"), bool(shortages)
