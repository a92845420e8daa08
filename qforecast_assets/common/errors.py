"""Failures that a user can act on. Each message gives the cause and the remedy."""

import errno
import sqlite3

from pydantic import ValidationError


class QforecastError(Exception):
    """Bad input, or a step that the rules forbid."""


class WrongKindError(QforecastError):
    """A file is not the kind that was asked for, as opposed to a damaged one of that kind."""


class NoTrainingError(QforecastError):
    """The labels that a model would learn from are too few, or not made yet."""


class NotYetError(QforecastError):
    """Nothing is wrong, but an earlier step or more papers must come first."""


class ServiceError(QforecastError):
    """An outside service cannot go on for now. It says nothing about any one question."""


class UnavailableError(ServiceError):
    """A source of papers, citations or data gives no answer. Work that does not need it can go on."""


class PluginError(QforecastError):
    """A user's own model, feature, question source or judge has failed."""


class DiskFullError(QforecastError):
    def __init__(self, message: str = "") -> None:
        super().__init__(
            message
            or "A write failed, as when the disk is full. Nothing sealed is lost: free some space and run again."
        )


def describe_invalid(error: ValidationError) -> str:
    """Pydantic's complaints on one line."""
    return "; ".join(
        f"{'.'.join(map(str, problem['loc']))}: {problem['msg']}".removeprefix(": ").replace("Value error, ", "")
        for problem in error.errors()[:3]
    )


def is_full_disk(error: BaseException | None) -> bool:
    if error is None:
        return False
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
        return True
    if isinstance(error, sqlite3.Error) and getattr(error, "sqlite_errorname", "").startswith(
        ("SQLITE_FULL", "SQLITE_IOERR")
    ):
        return True
    return is_full_disk(error.__cause__ or error.__context__)


def as_user_error(error: BaseException) -> QforecastError | None:
    """None if the error is a fault of ours, which needs its traceback."""
    if is_full_disk(error):
        return DiskFullError()
    if isinstance(error, QforecastError):
        return error
    return QforecastError(str(error)) if isinstance(error, OSError) else None


KINDS: list[type[QforecastError]] = [QforecastError, *QforecastError.__subclasses__(), UnavailableError]
BY_NAME = {kind.__name__: kind for kind in KINDS}
