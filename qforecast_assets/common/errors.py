"""Failures that a user can act on. Each message gives the cause and the remedy."""

from pydantic import ValidationError


class QforecastError(Exception):
    """Bad input, or a step that the rules forbid."""


class ServiceError(QforecastError):
    """An outside service cannot go on for now. It says nothing about any one question."""


def describe_invalid(error: ValidationError) -> str:
    """Pydantic's complaints on one line."""
    return "; ".join(
        f"{'.'.join(map(str, problem['loc']))}: {problem['msg']}".removeprefix(": ").replace("Value error, ", "")
        for problem in error.errors()[:3]
    )


def explain(error: Exception) -> str | None:
    """One or two lines for the user, or None if the error is a fault of ours that needs its traceback."""
    if any(sign in str(error) for sign in ("No space left", "disk is full", "disk I/O error", "File too large")):
        return "A write failed because the disk is full. Nothing sealed is lost: free some space and run again."
    return str(error) if isinstance(error, QforecastError | OSError) else None
