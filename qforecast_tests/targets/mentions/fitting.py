from sklearn.base import clone

from qforecast_assets.forecasting.predictions.model import Forecaster, PlainModel


def model_of(estimator, rank):
    class Fitted(Forecaster):
        def __init__(self, training):
            self.estimator = clone(estimator).fit(training.rows[["known"]], training.rows["mentioned"])

        def probability(self, rows):
            return self.estimator.predict_proba(rows[["known"]])[:, 1]

    return PlainModel(["known"], Fitted, rank=rank)
