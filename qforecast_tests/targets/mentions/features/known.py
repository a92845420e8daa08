import numpy as np
import polars as pl

from qforecast_assets.forecasting.features.feature import Feature

FEATURE = Feature(["known"], lambda titles: pl.DataFrame({"known": np.log1p(titles.mentions())}))
