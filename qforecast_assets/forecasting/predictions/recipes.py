"""Every model, as a recipe."""

from dataclasses import dataclass

from qforecast_assets.study.storage import feature_columns as columns


@dataclass(frozen=True)
class Rate:
    """The training rate, overall or per source."""

    by_source: bool


@dataclass(frozen=True)
class Logistic:
    """On standardised features, and the unit embedding if asked. Of several C, cross-validation picks one."""

    features: tuple[str, ...] = ()
    embedding: bool = False
    source: bool = True
    # The prior standard deviation of a weight on each word of the training questions.
    words: float = 0
    c: tuple[float, ...] = (1,)


@dataclass(frozen=True)
class Average:
    """The mean of other models' log-odds."""

    parts: tuple["Recipe", ...]


@dataclass(frozen=True)
class Calibrated:
    """Platt scaling, fitted on out-of-fold log-odds."""

    inner: "Recipe"


Recipe = Rate | Logistic | Average | Calibrated

V1_FEATURES = (*columns.STRUCTURE, *columns.ENVIRONMENT, *columns.CODED)
V2 = Logistic(embedding=True, c=(0.03, 0.1, 0.3, 1, 3, 10, 30))
MOMENTUM = Logistic(tuple(columns.MOMENTUM))
V3 = Average((MOMENTUM, V2))
V4 = Logistic(tuple(columns.COVERAGE), words=0.2)
MODELS: dict[str, Recipe] = {
    "constant": Rate(by_source=False),
    "source_prior": Rate(by_source=True),
    "persistence": Logistic(tuple(columns.PERSISTENCE), source=False),
    "popularity": Logistic(tuple(columns.ENVIRONMENT), source=False),
    "v1": Logistic(V1_FEATURES, source=False),
    "v2": V2,
    "v2_calibrated": Calibrated(Average((V2, Logistic(V1_FEATURES)))),
    "momentum": MOMENTUM,
    "v3": V3,
    "v3_calibrated": Calibrated(V3),
    "v4": V4,
}

# The years of the astro-ph cutoffs whose five-year outcomes were in view when a model was designed.
STUDY_TRAINING_YEARS = (2012, 2014, 2016, 2018, 2020)
DESIGNED_ON = {
    **dict.fromkeys(["v1", "v4"], STUDY_TRAINING_YEARS),
    **dict.fromkeys(["v2", "v2_calibrated"], (*STUDY_TRAINING_YEARS, 2021)),
    **dict.fromkeys(["momentum", "v3", "v3_calibrated"], (*STUDY_TRAINING_YEARS, 2019, 2021, 2022)),
}


def inputs_of(recipe: Recipe) -> set[str]:
    """The feature columns that a recipe reads."""
    match recipe:
        case Logistic():
            return {*recipe.features, *["embedding"] * recipe.embedding}
        case Average():
            return set().union(*map(inputs_of, recipe.parts))
        case Calibrated():
            return inputs_of(recipe.inner)
    return set()
