"""Loading and calling one plug-in, so that its failure is named and nothing of it stays behind."""

import ast
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from importlib import import_module, invalidate_caches
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import polars as pl

from qforecast_assets.common.canonical import digest_of, sha256
from qforecast_assets.common.errors import PluginError
from qforecast_assets.study.ledger.entries import PluginRecord
from qforecast_assets.study.plugins.source import local_files, statements_behind


@contextmanager
def importing_from(folder: Path, module: str) -> Iterator[None]:
    """The module and the folder's are read afresh, and are gone afterwards: they may be edited, or differ by study."""
    names = {path.stem for path in folder.glob("*.py")} | {path.parent.name for path in folder.glob("*/*.py")}

    def take_out() -> dict[str, Any]:
        ours = [name for name in sys.modules if name == module or name.partition(".")[0] in names]
        return {name: sys.modules.pop(name) for name in ours}

    hidden, wrote_bytecode = take_out(), sys.dont_write_bytecode
    sys.path.insert(0, str(folder))
    sys.dont_write_bytecode = True
    invalidate_caches()
    try:
        yield
    finally:
        take_out()
        sys.modules.update(hidden)
        sys.path.remove(str(folder))
        sys.dont_write_bytecode = wrote_bytecode


@dataclass(frozen=True)
class Plugin:
    # As in the settings: `models.forest`, and "my_models:forest".
    label: str
    target: str
    folder: Path
    recorded: PluginRecord | None = None

    def fail(self, problem: str) -> PluginError:
        return PluginError(f'The plug-in {self.label} = "{self.target}" {problem}')

    @contextmanager
    def running(self) -> Iterator[None]:
        """Around every call of the user's code."""
        try:
            with importing_from(self.folder, self.target.partition(":")[0]):
                yield
        except PluginError:
            raise
        except (Exception, SystemExit, pl.exceptions.PanicException) as error:
            module = self.target.partition(":")[0].rpartition(".")[2]
            lines = [
                frame.lineno
                for frame in traceback.extract_tb(error.__traceback__)
                if Path(frame.filename).stem == module
            ]
            where = f" at line {lines[-1]}" if lines else ""
            cause = " ".join(str(error).split())[:300]
            raise self.fail(f"failed{where} ({type(error).__name__}: {cause}). Nothing of it was stored.") from None

    @cached_property
    def record(self) -> PluginRecord:
        """Refused if the ledger has other code under this name."""
        module, _, name = self.target.partition(":")
        with self.running():
            spec = find_spec(module)
            if not (spec and spec.origin):
                raise self.fail(f"is not found. Put {module.replace('.', '/')}.py in {self.folder}, or install it.")
            file = Path(spec.origin)
            statements = statements_behind(file.read_bytes(), name) if file.suffix == ".py" else []
            helpers = local_files(statements, module, self.folder) - {file}
        digests = {path.relative_to(self.folder).as_posix(): sha256(path.read_bytes()) for path in helpers}
        definition = digest_of([name, list(map(ast.unparse, statements)), digests])
        record = PluginRecord(
            target=self.target, files=digests | {file.name: sha256(file.read_bytes())}, definition=definition
        )
        # Another Python may spell the same statements otherwise, so the same files are enough too.
        if (
            self.recorded
            and self.recorded.definition != definition
            and (self.recorded.target, self.recorded.files) != (record.target, record.files)
        ):
            raise self.fail("has changed since the ledger recorded it. Put it back, or give the new one another name.")
        return record

    @cached_property
    def loaded(self) -> Any:
        module, _, name = self.record.target.partition(":")
        with self.running():
            return getattr(import_module(module), name)

    def values(self, dtype: type[pl.DataType], rows: int, *frames: pl.DataFrame) -> pl.Series:
        """The plug-in as a function that gives one value a row. It gets copies of the frames."""
        function = self.loaded
        with self.running():
            result = function(*(frame.clone() for frame in frames))
            if isinstance(result, pl.Expr):
                result = frames[0].with_columns(_result=result)["_result"]
            values = pl.Series(values=result, strict=False).cast(dtype)
        if len(values) != rows:
            raise self.fail(f"gave {len(values)} values for {rows} rows.")
        return values
