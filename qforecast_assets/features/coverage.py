import numpy as np
import polars as pl


def coverage_features(cell, window, field):
    return pl.DataFrame({"coverage_best": np.zeros(len(cell))})
