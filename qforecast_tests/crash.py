"""Runs a command again and again, each time in a fresh fork that is killed with SIGKILL at a seeded random point.

Usage: crash.py SEED MOST_EVENTS QFORECAST_ARGUMENTS...
A point is a count of the files that the process has opened, renamed, removed or locked in the study and the cache.
The last attempt is the one that outlives its point. Prints the number of kills.
"""

import os
import random
import signal
import sys

# Loaded once, before the forks. Nothing that starts threads may be.
import dagster  # noqa: F401
import sklearn.linear_model  # noqa: F401

from qforecast_assets.cli import cli

EVENTS = {"open", "os.rename", "os.remove", "sqlite3.connect"}


def run_until(point, arguments):
    folders = arguments[1], os.environ["QFORECAST_CACHE"]

    def count(event, details):
        nonlocal point
        if event in EVENTS and str(details[0]).startswith(folders) and (point := point - 1) == 0:
            os.kill(os.getpid(), signal.SIGKILL)

    sys.addaudithook(count)
    cli(arguments)


if __name__ == "__main__":
    chance, most, kills = random.Random(int(sys.argv[1])), int(sys.argv[2]), 0
    while True:
        # The range grows, so that every step is got through in the end.
        point = chance.randint(1, most + kills * most // 10)
        if os.fork() == 0:
            run_until(point, sys.argv[3:])
        if (status := os.waitstatus_to_exitcode(os.wait()[1])) != -signal.SIGKILL:
            print(kills)
            sys.exit(status)
        kills += 1
