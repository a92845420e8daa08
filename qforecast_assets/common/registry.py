"""The built-in parts of one kind. Each is a file in one folder, and is named by that file."""

from functools import cached_property
from importlib import import_module
from pkgutil import iter_modules
from typing import Generic, TypeVar

from qforecast_assets.common.errors import QforecastError

T = TypeVar("T")


class Registry(Generic[T]):
    """A file is imported only when its part is asked for, and holds it under the name `attribute`."""

    def __init__(self, package: str, attribute: str) -> None:
        self.package, self.attribute = package, attribute

    @cached_property
    def names(self) -> frozenset[str]:
        return frozenset(module.name for module in iter_modules(import_module(self.package).__path__))

    def __getitem__(self, name: str) -> T:
        if name not in self.names:
            kind = self.attribute.lower().replace("_", " ")
            raise QforecastError(f"No {kind} is called {name!r}. Choose from {', '.join(sorted(self.names))}.")
        part: T = getattr(import_module(f"{self.package}.{name}"), self.attribute)
        return part

    def all(self) -> dict[str, T]:
        return {name: self[name] for name in sorted(self.names)}
