"""Wall time and peak memory of whole commands."""

import multiprocessing
import os
import signal
import subprocess
import sys
import time
from dataclasses import astuple, dataclass
from pathlib import Path

HEADING = "| | Time | Processor time | Memory | Target |\n|---|---|---|---|---|"
QUESTIONS = {"first": "Do neutron stars have quark cores?", "warm": "What heats the solar corona?"}


@dataclass(frozen=True)
class Cost:
    seconds: float
    processor_seconds: float
    gigabytes: float

    @classmethod
    def of_all(cls, *costs: Cost) -> Cost:
        seconds, processor_seconds, gigabytes = zip(*map(astuple, costs), strict=True)
        return cls(sum(seconds), sum(processor_seconds), max(gigabytes))

    def show(self, label: str, target: str = "") -> Cost:
        figures = f"{self.seconds:.1f} s | {self.processor_seconds:.1f} s | {self.gigabytes:.2f} GB"
        print(f"| {label} | {figures} | {target} |", flush=True)
        return self


def timed(study: Path, *arguments: object, stop_at: str | None = None) -> Cost:
    """A command that prints `stop_at` is then stopped, as by Ctrl-C."""
    command = [sys.executable, "-m", "qforecast_assets", "-C", study, *arguments]
    started, printed, is_stopped = time.perf_counter(), [], False
    process = subprocess.Popen(list(map(str, command)), stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    for line in process.stdout:
        printed.append(line)
        if stop_at and stop_at in line:
            os.kill(process.pid, signal.SIGINT)
            is_stopped = True
    _, status, usage = os.wait4(process.pid, 0)
    failed = not is_stopped if stop_at else status
    if failed:
        sys.exit("".join(printed))
    return Cost(time.perf_counter() - started, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e9)


def measure(label: str, study: Path, *arguments: object, target: str = "") -> Cost:
    return timed(study, *arguments).show(label, target)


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
        sys.exit(f"{work.__name__} ended with the status {process.exitcode}.")
