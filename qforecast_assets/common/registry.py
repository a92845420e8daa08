"""The built-in parts of one kind. Each is a file in one folder, and is named by that file."""

from functools import cached_property
from importlib import import_module
from pkgutil import iter_modules

from qforecast_assets.common.errors import QforecastError


class Registry[T]:
    """A file is imported only when its part is asked for, and holds it under the name `attribute`.

    With `file`, each part is a folder, and that is the file in it.
    """

    def __init__(self, package: str, attribute: str, file: str | None = None) -> None:
        self.package, self.attribute, self.file = package, attribute, file

    @cached_property
    def names(self) -> frozenset[str]:
        modules = iter_modules(import_module(self.package).__path__)
        return frozenset(module.name for module in modules if module.ispkg == bool(self.file))

    def __getitem__(self, name: str) -> T:
        if name not in self.names:
            kind = self.attribute.lower().replace("_", " ")
            raise QforecastError(f"No {kind} is called {name!r}. Choose from {', '.join(sorted(self.names))}.")
        module = f"{self.package}.{name}.{self.file}" if self.file else f"{self.package}.{name}"
        part: T = getattr(import_module(module), self.attribute)
        return part

    def all(self) -> dict[str, T]:
        return {name: self[name] for name in sorted(self.names)}
