#!/usr/bin/env python3
"""Simulates alignments under mutsel-ne, fits each with the default priors, and reports how much of the truth returns.

Each replicate is appended to the results as one line of JSON as soon as it is known. Repeating a command goes on from
there.
"""
import argparse
import csv
import json
import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np

Row = dict[str, str]
Scores = dict[str, float]

NE_SD = 0.7
CONSTANT_NE_SD = 1e-4
RATE_SD = 0.3
CORRELATION = -0.7
ROOT_RATE = ["--prior-root-rate-median", "0.3", "--prior-root-rate-log-sd", "0.1"]

LABELS = {
    "tip_correlation": "correlation of the tips' estimated log Ne with the truth",
    "tip_coverage": "coverage of the tips' centred log Ne",
    "age_coverage": "coverage of the inner nodes' ages",
    "correlation_coverage": "coverage of the correlation of Ne and the trait",
    "true_correlation": "that correlation, true",
    "realised_correlation": "that correlation, realised on the branches",
    "estimated_correlation": "that correlation, estimated",
    "called_negative": "its interval is below 0",
    "called_positive": "its interval is above 0",
    "tips_off_zero": "tips whose interval excludes 0",
    "true_sd": "sd of log Ne from root to tip, true",
    "estimated_sd": "sd of log Ne from root to tip, estimated",
    "tip_r_hat": "worst R-hat of the tips' centred log Ne",
    "tip_ess": "least bulk ESS of the tips' centred log Ne",
    "seconds": "wall seconds of a replicate",
}


@dataclass(frozen=True)
class Design:
    taxa: int
    sites: int
    chains: int
    warmup: int
    draws: int
    constant: bool

    @property
    def ne_sd(self) -> float:
        return CONSTANT_NE_SD if self.constant else NE_SD

    @property
    def correlation(self) -> float:
        return 0.0 if self.constant else CORRELATION

    def covariance(self) -> str:
        """Of log Ne, the log mutation rate and a trait of variance 1."""
        shared = self.correlation * self.ne_sd
        return ",".join(map(str, [self.ne_sd**2, 0, shared, 0, RATE_SD**2, 0, shared, 0, 1]))


@dataclass
class Clade:
    name: str
    age: float
    children: list["Clade"]

    def newick(self, dated: bool) -> str:
        parts = [child.newick(dated) + (f":{self.age - child.age!r}" if dated else "") for child in self.children]
        return f"({','.join(parts)}){self.name}" if parts else self.name

    def branches(self) -> list[tuple["Clade", "Clade"]]:
        return [branch for child in self.children for branch in [(self, child), *child.branches()]]


def shared_values(base_concentration: float) -> list[str]:
    """Mutation and profiles like those of real genes, whose base concentration is about 4."""
    return ["--prior-base-centre-shape", "10", "--set", f"base_concentration={base_concentration}",
            "--set", "dp_concentration=15", "--set", "nucleotide_frequencies=0.27,0.23,0.23,0.27",
            "--set", "exchangeabilities=0.08,0.34,0.08,0.08,0.34,0.08"]


def random_tree(taxa: int, seed: int) -> Clade:
    """Joins random pairs at uniform ages, under a root of age 1."""
    random = np.random.default_rng(seed)
    clades = [Clade(f"tip{index + 1}", 0.0, []) for index in range(taxa)]
    for index, age in enumerate([*sorted(random.random(taxa - 2).tolist()), 1.0]):
        pair = [clades.pop(int(random.integers(len(clades)))) for _ in range(2)]
        clades.append(Clade(f"inner{index + 1}", age, pair))
    return clades[0]


def read_rows(path: Path) -> list[Row]:
    with path.open(encoding="utf-8", newline="") as table:
        return list(csv.DictReader(table, delimiter="\t"))


def simulate_and_fit(binaries: Path, design: Design, tree: Clade, seed: int, folder: Path) -> None:
    (folder / "dated.nwk").write_text(tree.newick(dated=True) + ";\n")
    (folder / "bare.nwk").write_text(tree.newick(dated=False) + ";\n")
    commands: list[list[object]] = [
        [binaries / "codonbayes", "simulate", "dated.nwk", "-o", "truth", "--model", "mutsel-ne", "--seed", seed,
         "--sites", design.sites, "--set", f"covariance={design.covariance()}", *ROOT_RATE, *shared_values(4)],
        [binaries / "codonbayes", "run", "truth/alignment.fasta", "bare.nwk", "-o", "run.h5", "--model", "mutsel-ne",
         "--traits", "truth/traits.tsv", "--seed", seed,
         "--chains", design.chains, "--warmup", design.warmup, "--draws", design.draws],
        [binaries / "codonbayes-summarize", "run.h5", "-o", "fit"]]
    for command in commands:
        subprocess.run([*map(str, command), "--threads", "1", "--quiet"], cwd=folder, check=True, capture_output=True,
                       text=True, errors="replace")


def covers(row: Row, prefix: str, value: float) -> bool:
    return float(row[prefix + "q2.5"]) <= value <= float(row[prefix + "q97.5"])


def realised_correlation(tree: Clade, truth: dict[str, Row]) -> float:
    ne, trait = (np.array([(float(truth[child.name][column]) - float(truth[parent.name][column]))
                           / (parent.age - child.age)**0.5 for parent, child in tree.branches()])
                 for column in ("log_ne", "trait1"))
    return float(ne @ trait / np.sqrt((ne @ ne) * (trait @ trait)))


def score(design: Design, tree: Clade, folder: Path) -> Scores:
    truth, fit = ({row["node"]: row for row in read_rows(folder / part / "nodes.tsv")} for part in ("truth", "fit"))
    tips = [child.name for _, child in tree.branches() if not child.children]
    inner = [child.name for _, child in tree.branches() if child.children]
    correlation, = (row for row in read_rows(folder / "fit" / "correlations.tsv")
                    if (row["first"], row["second"]) == ("log_ne", "trait1"))
    parameters = {row["parameter"]: row for row in read_rows(folder / "fit" / "parameters.tsv")}
    diagnostics = [parameters[f"log_ne_centred[{tip}]"] for tip in tips]
    variances = [float(row["covariance[log_ne,log_ne]"]) for row in read_rows(folder / "fit" / "trace.log")]

    def coverage(column: str, nodes: list[str]) -> float:
        return sum(covers(fit[node], column + "_", float(truth[node][column])) for node in nodes) / len(nodes)

    scores: Scores = {
        "age_coverage": coverage("age", inner),
        "correlation_coverage": covers(correlation, "", design.correlation),
        "true_correlation": design.correlation,
        "estimated_correlation": float(correlation["correlation"]),
        "called_negative": float(correlation["q97.5"]) < 0,
        "called_positive": float(correlation["q2.5"]) > 0,
        "tips_off_zero": sum(not covers(fit[tip], "log_ne_centred_", 0) for tip in tips) / len(tips),
        "true_sd": design.ne_sd,
        "estimated_sd": float(np.sqrt(variances).mean()),
        "tip_r_hat": max(float(row["r_hat"]) for row in diagnostics),
        "tip_ess": min(float(row["ess_bulk"]) for row in diagnostics),
    }
    if not design.constant:
        values = [[float(table[tip]["log_ne_centred"]) for tip in tips] for table in (truth, fit)]
        scores["tip_correlation"] = float(np.corrcoef(values)[0, 1])
        scores["tip_coverage"] = coverage("log_ne_centred", tips)
        scores["realised_correlation"] = realised_correlation(tree, truth)
    return scores


def replicate(binaries: Path, design: Design, seed: int) -> Scores:
    start = time.monotonic()
    tree = random_tree(design.taxa, seed)
    with tempfile.TemporaryDirectory() as folder:
        simulate_and_fit(binaries, design, tree, seed, Path(folder))
        return {**score(design, tree, Path(folder)), "seconds": time.monotonic() - start}


def read_results(path: Path) -> dict[Design, dict[int, Scores]]:
    results: dict[Design, dict[int, Scores]] = {}
    for line in path.read_text(encoding="utf-8").splitlines():
        record = json.loads(line)
        results.setdefault(Design(**record["design"]), {})[record["seed"]] = record["scores"]
    return results


def run(binaries: Path, design: Design, seeds: range, workers: int, path: Path) -> bool:
    """Says whether every replicate succeeded."""
    succeeded = True
    with path.open("a", encoding="utf-8") as results:
        known = read_results(path).get(design, {})
        pool = ThreadPoolExecutor(workers)  # Each thread only waits for its process.
        pending = {pool.submit(replicate, binaries, design, seed): seed for seed in seeds if seed not in known}
        try:
            for done in as_completed(pending):
                try:
                    record = {"design": asdict(design), "seed": pending[done], "scores": done.result()}
                    print(json.dumps(record), file=results, flush=True)
                except subprocess.CalledProcessError as error:
                    print(f"seed {pending[done]}: {error}\n{error.stderr}", file=sys.stderr)
                    succeeded = False
        finally:
            pool.shutdown(cancel_futures=True)
    return succeeded


def report(design: Design, replicates: dict[int, Scores]) -> None:
    print(f"{len(replicates)} replicates of {design}\n{'':58}{'mean':>9}{'se':>9}{'least':>9}{'most':>9}")
    for key, label in LABELS.items():
        values = np.array([scores[key] for scores in replicates.values() if key in scores], dtype=float)
        if values.size > 0:
            error = values.std(ddof=1) / values.size**0.5 if values.size > 1 else np.nan
            print(f"{label:58}{values.mean():9.3f}{error:9.3f}{values.min():9.3f}{values.max():9.3f}")
    if not design.constant:
        print("tip correlation by seed:",
              ", ".join(f"{seed}: {scores['tip_correlation']:.3f}" for seed, scores in sorted(replicates.items())))
    print()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter)
    action = parser.add_mutually_exclusive_group(required=True)
    action.add_argument("-o", "--output", type=Path, metavar="FILE", help="run replicates and append them to this file")
    action.add_argument("--report", type=Path, metavar="FILE", help="only report on the replicates in this file")
    parser.add_argument("--binaries", type=Path, default=Path("build/bin"), help="the folder of the executables")
    parser.add_argument("--constant", action="store_true", help="keep Ne constant, and the trait independent of it")
    for name, default, meaning in [
            ("replicates", 32, "how many to run"), ("seed", 1, "of the first replicate; the others count on from it"),
            ("workers", os.cpu_count(), "replicates at a time"), ("taxa", 24, "at least 3"), ("sites", 2000, "codons"),
            ("chains", 2, "of each fit"), ("warmup", 60, "iterations per chain"), ("draws", 200, "per chain")]:
        parser.add_argument("--" + name, type=int, default=default, help=meaning)
    options = parser.parse_args()
    if options.taxa < 3:
        parser.error("--taxa must be at least 3")

    design = Design(options.taxa, options.sites, options.chains, options.warmup, options.draws, options.constant)
    seeds = range(options.seed, options.seed + options.replicates)
    succeeded = options.report or run(options.binaries.resolve(), design, seeds, options.workers, options.output)
    for design, replicates in read_results(options.report or options.output).items():
        report(design, replicates)
    return 0 if succeeded else 1


if __name__ == "__main__":
    sys.exit(main())
