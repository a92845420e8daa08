"""Carrying a user's error through Dagster, and telling errors apart by their type."""

import signal
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import dagster as dg

from qforecast_assets.common.errors import BY_NAME, QforecastError, as_user_error

INTERRUPTS = {"KeyboardInterrupt", "DagsterExecutionInterruptedError", "InterruptException"}


@contextmanager
def plain_failures() -> Iterator[None]:
    try:
        yield
    except Exception as error:
        if (plain := as_user_error(error)) is None:
            raise
        raise dg.Failure(str(plain), allow_retries=False) from plain


def as_exception(failure: Any) -> BaseException:
    """Dagster hands back a description of an error and its causes, each with the name of its class."""
    chain, error = [], failure
    while error:
        chain.append(error)
        error = error.cause or error.context
    if any(error.cls_name in INTERRUPTS for error in chain):
        return KeyboardInterrupt()
    for error in chain:
        if kind := (BY_NAME | {"DagsterAssetCheckFailedError": QforecastError}).get(error.cls_name):
            return kind(error.message.partition(": ")[2].strip())
    return RuntimeError(failure.to_string())


@contextmanager
def raising_ctrl_c() -> Iterator[None]:
    """DuckDB and Polars wrap an interrupt in errors of their own. The signal itself says whether there was one."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    signals, sender = socket.socketpair()
    with signals, sender:
        signals.setblocking(False)
        sender.setblocking(False)
        previous = signal.set_wakeup_fd(sender.fileno(), warn_on_full_buffer=False)
        try:
            yield
        except Exception:
            with suppress(BlockingIOError):
                if signal.SIGINT in signals.recv(4096):
                    raise KeyboardInterrupt from None
            raise
        finally:
            signal.set_wakeup_fd(previous)
