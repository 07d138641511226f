"""Runs CodonBayes on simulated genes, and measures what that takes."""
import argparse
import os
import shutil
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path


@dataclass
class Ended:
    status: int  # Negative for a signal.
    log: str
    cpu_seconds: float  # With the processes that it waited for.
    wall_seconds: float
    peak_bytes: int


class Job:
    """A command that is going on in a folder."""

    def __init__(self, command: str, folder: Path, environment: dict[str, str] | None = None) -> None:
        self.start = time.monotonic()
        self.process = subprocess.Popen(command.split(), cwd=folder, env=os.environ | (environment or {}), text=True,
                                        stdout=subprocess.PIPE, stderr=subprocess.STDOUT)

    def send(self, signal: int) -> None:
        os.kill(self.process.pid, signal)

    def wait(self) -> Ended:
        assert self.process.stdout is not None
        with self.process.stdout as output:
            log = output.read()
        _, status, usage = os.wait4(self.process.pid, 0)
        self.process.returncode = os.waitstatus_to_exitcode(status)
        return Ended(self.process.returncode, log, usage.ru_utime + usage.ru_stime, time.monotonic() - self.start,
                     1024 * usage.ru_maxrss)


def expect(holds: bool, log: str) -> None:
    if not holds:
        raise RuntimeError(log)


def finish(command: str, folder: Path, statuses: tuple[int, ...] = (0,)) -> Ended:
    ended = Job(command, folder).wait()
    expect(ended.status in statuses, f"{command}: exit status {ended.status}\n{ended.log}")
    return ended


def balanced_tree(first: int, end: int) -> str:
    if end - first == 1:
        return f"t{first}"
    middle = (first + end) // 2
    return f"({balanced_tree(first, middle)}:0.08,{balanced_tree(middle, end)}:0.08)"


def simulate(folder: Path, alignment: str, taxa: int, sites: int, seed: int = 1) -> None:
    """Also writes tree.nwk."""
    (folder / "tree.nwk").write_text(balanced_tree(0, taxa) + ";\n")
    finish(f"codonbayes simulate tree.nwk -o simulation --sites {sites} --seed {seed} --threads 1 "
           "--model m1a --set kappa=2 --set p0=0.7 --set omega0=0.1", folder)
    (folder / "simulation/alignment.fasta").rename(folder / alignment)
    shutil.rmtree(folder / "simulation")


def parse_arguments(parser: argparse.ArgumentParser) -> argparse.Namespace:
    """Adds --binaries, and puts that folder on the path."""
    parser.add_argument("--binaries", type=Path, default=Path("build/bin"))
    arguments = parser.parse_args()
    arguments.binaries = arguments.binaries.resolve()
    os.environ["PATH"] = f"{arguments.binaries}:{os.environ['PATH']}"
    return arguments
