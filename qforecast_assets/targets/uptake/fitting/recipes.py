"""The parts that linear models are put together from."""

from dataclasses import dataclass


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

    parts: tuple[Recipe, ...]


@dataclass(frozen=True)
class Calibrated:
    """Platt scaling, fitted on out-of-fold log-odds."""

    inner: Recipe


Recipe = Rate | Logistic | Average | Calibrated


def inputs_of(recipe: Recipe) -> set[str]:
    """The feature columns that a recipe reads."""
    match recipe:
        case Logistic():
            return {*recipe.features, "embedding"} if recipe.embedding else set(recipe.features)
        case Average():
            return set().union(*map(inputs_of, recipe.parts))
        case Calibrated():
            return inputs_of(recipe.inner)
    return set()
