from sklearn.linear_model import LogisticRegression

from ..fitting import model_of

MODEL = model_of(LogisticRegression(), rank=2)
