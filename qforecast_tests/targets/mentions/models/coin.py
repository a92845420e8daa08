from sklearn.dummy import DummyClassifier

from ..fitting import model_of

MODEL = model_of(DummyClassifier(), rank=1)
