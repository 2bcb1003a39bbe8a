"""Times whole processes side by side, in alternating runs, and prints the medians as Markdown."""
import os
import statistics
import subprocess
import tempfile
import time
from typing import NamedTuple

RUNS = int(os.environ.get("BENCH_RUNS", 5))


class Result(NamedTuple):
    seconds: float
    megabytes: float


def run_once(command, scratch=None):
    """`scratch` is a file that is removed first. Exit status 1 is a finding, not a failure."""
    if scratch:
        scratch.unlink(missing_ok=True)
    with tempfile.NamedTemporaryFile("r") as memory:
        started = time.perf_counter()
        # Through GNU time, since a child of this process would count this process's memory too.
        done = subprocess.run(["/usr/bin/time", "-qf", "%M", "-o", memory.name, *command],
                              stdout=subprocess.DEVNULL)
        seconds = time.perf_counter() - started
        if done.returncode > ("assay" in str(command[0])):
            done.check_returncode()
        return Result(seconds, int(memory.read()) / 1024)


def alternate(commands, scratch=None, runs=RUNS):
    """A round that warms the caches, and then the median of each command's runs."""
    rounds = [[run_once(command, scratch) for command in commands] for _ in range(runs + 1)]
    return [Result(*map(statistics.median, zip(*results))) for results in zip(*rounds[1:])]


def print_row(*cells):
    print("|", " | ".join(cells), "|", flush=True)


def print_heading(*cells):
    print()
    print_row(*cells)
    print_row("---", *["---:"] * (len(cells) - 1))


class Bench:
    """What every part of the benchmark works with."""

    def __init__(self, assay, duckdb, qsv, folder):
        self.duckdb, self.qsv, self.folder = duckdb, qsv, folder
        self.scratch = folder / "scratch.db"
        self.kept = folder / "kept.db"
        self.profile = [assay, "--db", self.scratch, "--quiet", "profile"]
        self.assay = [assay, "--db", self.kept, "--quiet"]

    def load(self, *arguments):
        """Starts the kept workbench afresh."""
        run_once([*self.assay, "profile", *arguments], self.kept)
