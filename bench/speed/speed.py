#!/usr/bin/python3
"""Prints the worst quantity's ESS per CPU second, on one thread and by default under BayesCode's priors."""
import argparse
import csv
import sys
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Callable

import programs
from ess import Draws, bulk_ess, tail_ess
from programs import Chain, Job

MOST_ITERATIONS = 25_000  # The summarizer would thin the trace of a longer run.
UNMONITORED = {"base_centre", "branch_length_mean", "branch_ne", "branch_omega", "class_above_background",
               "class_omega", "class_weight"}


@dataclass
class Comparison:
    quantities: set[str]  # A vector's name stands for all its elements.
    bayescode: str


COMPARISONS = {
    "mutsel": Comparison({"lnL_capped", "tree_length", "omega0", "components", "dp_concentration",
                          "base_concentration", "site_entropy", "gc"}, "mutselomega"),
    "mutsel-omega": Comparison({"lnL_capped", "tree_length", "omega0", "base_concentration"}, "mutselomega"),
    "mutsel-ne": Comparison({"log_ne", "tree_length", "lnL_capped", "base_concentration"}, "nodemutsel"),
}


def variable_of(column: str) -> str:
    return column.partition("[")[0]


def worst_ess(chain: Chain, variables: set[str], estimator: Callable[[Draws], float]) -> tuple[float, str]:
    lacking = variables - set(map(variable_of, chain.draws))
    if lacking:
        raise SystemExit(f"the trace has no {', '.join(sorted(lacking))}")
    return min((estimator(draws), name) for name, draws in chain.draws.items()
               if variable_of(name) in variables and draws.min() < draws.max())


def report_chain(label: str, chain: Chain, variables: set[str]) -> float:
    """Prints the rates of the worst quantities, and returns that for the bulk."""
    bulk, bulk_name = worst_ess(chain, variables, bulk_ess)
    tail, tail_name = worst_ess(chain, variables, tail_ess)
    seconds = chain.cpu_seconds
    print(f"  {label:<27}{bulk / seconds:9.4g} ESS/s  ({bulk_name}: {bulk:.0f} in {seconds:.1f} s);"
          f" tails {tail / seconds:.3g} ESS/s ({tail_name})")
    return bulk / seconds


def reference_ess_per_iteration(table: Path, job: Job) -> float | None:
    with table.open(encoding="utf-8", newline="") as file:
        return min((float(row["ess"]) / float(row["iterations"]) for row in csv.DictReader(file, delimiter="\t")
                    if (row["dataset"], row["model"]) == (job.data.name, job.model)), default=None)


def report_bayescode(options: argparse.Namespace, job: Job) -> float | None:
    per_iteration = reference_ess_per_iteration(options.reference, job)
    if per_iteration is None:
        print(f"  {'BayesCode':<27}the reference table has no ESS for these data")
        return None
    executable = options.bayescode / COMPARISONS[job.model].bayescode
    seconds = programs.bayescode_seconds_per_iteration(executable, job, options.bayescode_iterations)
    print(f"  {'BayesCode':<27}{per_iteration / seconds:9.4g} ESS/s  ({per_iteration:.3f} for each iteration of"
          f" {seconds:.2f} s)")
    return per_iteration / seconds


def report_threads(binaries: Path, job: Job) -> None:
    for chains, label in ((4, "four chains"), (1, "one chain")):
        shared_out = replace(job, iterations=job.iterations // chains)
        one, two = (programs.codonbayes_wall_seconds(binaries, shared_out, chains, threads) for threads in (1, 2))
        print(f"  two threads over one, {label}: {one / two:.2f} times ({one:.1f} s and {two:.1f} s)")


def compare(options: argparse.Namespace, job: Job) -> None:
    print(f"{job.data.name}, {job.model}, {job.iterations} iterations, seed {job.seed}")
    quantities = COMPARISONS[job.model].quantities
    chain = programs.codonbayes_chain(options.bin, job)
    ours = report_chain("CodonBayes", chain, quantities)
    report_chain("CodonBayes, all monitored", chain, set(map(variable_of, chain.draws)) - UNMONITORED)
    if options.sketch:
        sketch = report_chain("sketch", programs.sketch_chain(options.sketch, job), quantities)
        print(f"  CodonBayes over the sketch: {ours / sketch:.2f} times")
    if options.bayescode and (bayescode := report_bayescode(options, job)):
        print(f"  CodonBayes over BayesCode: {ours / bayescode:.0f} times")
    if options.scaling:
        report_threads(options.bin, job)


def existing(text: str) -> Path:
    if not Path(text).exists():
        raise argparse.ArgumentTypeError(f"{text} does not exist")
    return Path(text).resolve()


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="+", type=existing, help="folders with alignment.fasta and tree.nwk; also"
                        " alignment.phy for BayesCode, and traits.tsv if mutsel-ne is to have traits")
    parser.add_argument("--bin", type=existing, default="build/bin", help="our executables [%(default)s]")
    parser.add_argument("--model", choices=COMPARISONS, default="mutsel")
    parser.add_argument("--iterations", type=int, default=10_000, help="a fifth are warm-up [%(default)s]")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--default-priors", action="store_true", help="ours, with the uncut Dirichlet process")
    parser.add_argument("--sketch", type=existing, help="the executable of the one-file mutsel sampler")
    parser.add_argument("--bayescode", type=existing, help="the folder of BayesCode's executables")
    parser.add_argument("--bayescode-iterations", type=int, default=5, help="how many to time [%(default)s]")
    parser.add_argument("--reference", type=existing, help="BayesCode's long runs: a table with the columns dataset"
                        " (a folder's name), model, ess and iterations")
    parser.add_argument("--scaling", action="store_true", help="also time two threads against one")
    options = parser.parse_args()
    if not 100 <= options.iterations <= MOST_ITERATIONS:
        parser.error(f"--iterations must be from 100 to {MOST_ITERATIONS}")
    if options.bayescode and (not options.reference or options.bayescode_iterations < 1):
        parser.error("--bayescode needs --reference, and one iteration or more")
    if options.bayescode and options.default_priors:
        parser.error("BayesCode cannot sample our default priors")
    if options.sketch and options.model != "mutsel":
        parser.error("the sketch samples mutsel only")
    return options


def main() -> None:
    options = parse_options()
    for data in options.data:
        compare(options, Job(data, options.model, options.iterations, options.seed, options.default_priors))
        sys.stdout.flush()


if __name__ == "__main__":
    main()
