"""Runs and times CodonBayes and the programs that it is compared with."""
import csv
import resource
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ess import Draws

COMPONENTS = 30  # BayesCode's default, and the cut in configs/bayescode.toml.
OMEGA_CLASSES = 3
SKETCH_SWEEPS = 20
# The nearest that the sketch comes to the uncut process.
UNCUT_SKETCH_COMPONENTS = 1024
UNCUT_SKETCH_SWEEPS = 5
PRIORS = Path(__file__).resolve().parents[2] / "configs" / "bayescode.toml"


@dataclass
class Finished:
    output: str
    cpu_seconds: float
    wall_seconds: float
    megabytes: float = 0  # The peak, where it was measured.


@dataclass
class Chain:
    draws: dict[str, Draws]  # After warm-up.
    cpu_seconds: float  # Warm-up included.


@dataclass
class Job:
    data: Path  # A folder with alignment.fasta, tree.nwk and, where they are needed, alignment.phy and traits.tsv.
    model: str
    iterations: int
    seed: int
    default_priors: bool = False  # Otherwise BayesCode's.

    @property
    def warmup(self) -> int:
        return self.iterations // 5

    @property
    def our_options(self) -> list[object]:
        return ["--omega-classes", OMEGA_CLASSES] if self.model == "mutsel-omega" else self.traits_as("--traits")

    @property
    def bayescode_options(self) -> list[object]:
        if self.model == "mutsel-omega":
            return ["--freeomega", "--omegancat", OMEGA_CLASSES]
        return self.traits_as("--traitsfile")

    def traits_as(self, option: str) -> list[object]:
        traits = self.data / "traits.tsv"
        return [option, traits] if self.model == "mutsel-ne" and traits.exists() else []


def children_cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def timed(command: list[object], folder: str) -> Finished:
    words = [str(word) for word in command]
    cpu, wall = children_cpu_seconds(), time.monotonic()
    result = subprocess.run(words, cwd=folder, capture_output=True, text=True, errors="replace")
    if result.returncode != 0:
        raise SystemExit(f"{' '.join(words)}\nended with status {result.returncode}:\n{result.stderr[-2000:]}")
    return Finished(result.stdout, children_cpu_seconds() - cpu, time.monotonic() - wall)


def measured(command: list[object], folder: Path) -> Finished:
    """With the peak memory from GNU time, since that of a child of this process would include its parent's."""
    run = timed(["/usr/bin/time", "-f", "%M", "-o", "kibibytes", *command], str(folder))
    run.megabytes = int((folder / "kibibytes").read_text()) * 1024 / 1e6
    return run


def read_columns(table: str, skip: int = 0) -> dict[str, Draws]:
    header, *rows = csv.reader(table.splitlines(), delimiter="\t")
    return dict(zip(header, np.array(rows[skip:], dtype=np.float64).T))


def run_codonbayes(binaries: Path, job: Job, folder: str, chains: int, threads: int) -> Finished:
    priors = [] if job.default_priors else ["--config", PRIORS]
    return timed([binaries / "codonbayes", "run", job.data / "alignment.fasta", job.data / "tree.nwk", "-o", "run.h5",
                  "--model", job.model, *job.our_options, *priors, "--mask-stops", "--quiet",
                  "--seed", job.seed, "--chains", chains, "--threads", threads,
                  "--warmup", job.warmup, "--draws", job.iterations - job.warmup], folder)


def codonbayes_chain(binaries: Path, job: Job) -> Chain:
    with tempfile.TemporaryDirectory() as folder:
        run = run_codonbayes(binaries, job, folder, chains=1, threads=1)
        timed([binaries / "codonbayes-summarize", "run.h5", "-o", "tables"], folder)
        draws = read_columns(Path(folder, "tables", "trace.log").read_text(encoding="utf-8"))
    del draws["state"], draws["chain"]
    draws["gc"] = draws["nucleotide_frequencies[C]"] + draws["nucleotide_frequencies[G]"]
    return Chain(draws, run.cpu_seconds)


def codonbayes_wall_seconds(binaries: Path, job: Job, chains: int, threads: int) -> float:
    with tempfile.TemporaryDirectory() as folder:
        return run_codonbayes(binaries, job, folder, chains, threads).wall_seconds


def sketch_chain(sketch: Path, job: Job) -> Chain:
    components, sweeps = ((UNCUT_SKETCH_COMPONENTS, UNCUT_SKETCH_SWEEPS) if job.default_priors else
                          (COMPONENTS, SKETCH_SWEEPS))
    with tempfile.TemporaryDirectory() as folder:
        run = timed([sketch, job.data / "alignment.fasta", job.data / "tree.nwk", components, job.iterations,
                     sweeps, job.seed], folder)
    return Chain(read_columns(run.output, skip=job.warmup), run.cpu_seconds)


def bayescode_seconds_per_iteration(executable: Path, job: Job, iterations: int) -> float:
    """The difference between two runs, so that its start-up is not charged to so few iterations."""
    def cpu_seconds(length: int) -> float:
        with tempfile.TemporaryDirectory() as folder:
            return timed([executable, "-a", job.data / "alignment.phy", "-t", job.data / "tree.nwk", "--ncat",
                          COMPONENTS, *job.bayescode_options, "-u", length, "chain"], folder).cpu_seconds

    return (cpu_seconds(1 + iterations) - cpu_seconds(1)) / iterations
