"""Wall time and peak memory of whole commands."""

import multiprocessing
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

QUESTIONS = {"first": "Do neutron stars have quark cores?", "warm": "What heats the solar corona?"}


def measure(label: str, study: Path, *arguments: object) -> None:
    command = [sys.executable, "-m", "qforecast_assets", "-C", study, *arguments]
    with tempfile.TemporaryFile("w+") as log:
        started = time.perf_counter()
        _, status, usage = os.wait4(subprocess.Popen(list(map(str, command)), stdout=log, stderr=log).pid, 0)
        if status:
            log.seek(0)
            sys.exit(log.read())
    seconds, cpu = time.perf_counter() - started, usage.ru_utime + usage.ru_stime
    print(f"| {label} | {seconds:.1f} s | {usage.ru_maxrss * 1024 / 1e9:.2f} GB | {cpu:.1f} s of CPU |", flush=True)


def measure_everyday_commands(study: Path, questions: Path) -> None:
    """In a study that has been run. `questions` is a file of 1,000."""
    measure("`run`, nothing to do", study, "run")
    measure("`--help`", study, "--help")
    measure("`status`", study, "status")
    measure("`sql`", study, "sql", "SELECT model, count(*) FROM predictions GROUP BY ALL")
    measure("`verify`", study, "verify")
    for state, question in QUESTIONS.items():
        measure(f"`score`, one question, {state}", study, "score", question)
    measure("`score`, 1,000 questions", study, "score", questions, "--format=csv")


def in_another_process(work, *arguments) -> None:
    """A command's peak memory would count whatever this process had held."""
    process = multiprocessing.get_context("spawn").Process(target=work, args=arguments)
    process.start()
    process.join()
    if process.exitcode:
        sys.exit(process.exitcode)
