#!/usr/bin/python3
"""Dates a tree with `codonbayes run` and with MCMCTree's exact likelihood, on one thread and under the same priors.

It prints each program's lowest effective sample size per CPU second, warm-up included, and how far apart their
posterior means are.
"""
import argparse
import csv
import re
import tempfile
from pathlib import Path

import numpy as np

from ess import Draws, bulk_ess, split_ess, tail_ess
from formats import phylip, read_fasta
from paml import write_control
from programs import Chain, measured, read_columns, timed

CLOCKS = {"global": 1, "independent": 2, "autocorrelated": 3}


def read_partitions(data: Path) -> list[dict[str, str]]:
    with open(data / "partitions.tsv") as table:
        return list(csv.DictReader(table, delimiter="\t"))


def run_mcmctree(mcmctree: Path, data: Path, clock: str, samples: int, seed: int) -> Chain:
    """Its settings are those of configs/mcmctree.toml, with the conditional construction."""
    sequences = read_fasta(data / "alignment.fasta")
    partitions = read_partitions(data)
    blocks = []
    for partition in partitions:
        first, last = int(partition["first"]) - 1, int(partition["last"])
        blocks.append(phylip({name: letters[first:last] for name, letters in sequences.items()}))
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "loci.phy").write_text("\n".join(blocks))
        (folder / "dated.trees").write_text(f"{len(sequences)} 1\n{(data / 'calibrated.nwk').read_text()}")
        settings = {"seed": seed, "seqfile": "loci.phy", "treefile": "dated.trees", "mcmcfile": "mcmc.txt",
                    "outfile": "out.txt", "ndata": len(partitions), "seqtype": 0, "usedata": 1, "clock": CLOCKS[clock],
                    "model": 4, "alpha": 1, "ncatG": 5, "cleandata": 0, "BDparas": "1 1 0.1 conditional",
                    "kappa_gamma": "6 2", "alpha_gamma": "1 1", "rgene_gamma": "2 20 1", "sigma2_gamma": "1 10 1",
                    "print": 1, "burnin": samples // 5, "sampfreq": 1, "nsample": samples}
        write_control(settings, folder)
        # Debian's 4.9j can abort as it labels its tree for FigTree, once all samples are written.
        run = timed(["sh", "-c", '"$0" paml.ctl 2>&1; true', mcmctree], name)
        columns = read_columns((folder / "mcmc.txt").read_text()) if (folder / "mcmc.txt").exists() else {}
        if len(columns.get("lnL", [])) < samples:
            raise SystemExit(f"{mcmctree} did not finish sampling:\n{run.output[-2000:]}")

    # It numbers the inner nodes in the order of their opening parentheses, as we do.
    draws = {"lnL": columns["lnL"]}
    for number, column in enumerate(column for column in columns if column.startswith("t_n")):
        draws["age[Root]" if number == 0 else f"age[N{number}]"] = columns[column]
    for column in columns:
        if match := re.fullmatch(r"(mu|sigma2|kappa|alpha)_?(\d*)", column):
            suffix = f"[{partitions[int(match[2]) - 1]['partition']}]" if len(partitions) > 1 else ""
            draws[match[1].replace("mu", "rate") + suffix] = columns[column]
    return Chain(draws, run.cpu_seconds)


def run_ours(binaries: Path, data: Path, clock: str, draws: int, seed: int) -> tuple[Chain, float]:
    """With its peak memory in megabytes."""
    with tempfile.TemporaryDirectory() as folder:
        run = measured([binaries / "codonbayes", "run", data / "alignment.fasta", data / "calibrated.nwk",
                        "--partitions", data / "partitions.tsv", "-o", "run.h5", "--model", "hky85", "--gamma", 5,
                        "--clock", clock, "--config", "mcmctree", "--prior-ages", "conditional", "--seed", seed,
                        "--chains", 1, "--threads", 1, "--quiet", "--warmup", draws // 5, "--draws", draws],
                       Path(folder))
        timed([binaries / "codonbayes-summarize", "run.h5", "-o", "tables"], folder)
        columns = read_columns(Path(folder, "tables", "trace.log").read_text(encoding="utf-8"))
        return Chain(columns, run.cpu_seconds), run.megabytes


def distance(first: Draws, second: Draws) -> float:
    """Between the means, in their Monte Carlo errors."""
    variance = sum(draws.var() / split_ess(draws) for draws in (first, second))
    return float(abs(first.mean() - second.mean()) / np.sqrt(variance))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder with alignment.fasta, calibrated.nwk (with no names on inner "
                        "nodes) and partitions.tsv (with the columns partition, first and last)")
    parser.add_argument("--mcmctree", type=Path, required=True, help="the path of its executable")
    parser.add_argument("--binaries", type=Path, default=Path("build/bin"))
    parser.add_argument("--clocks", nargs="+", choices=list(CLOCKS), default=list(CLOCKS))
    parser.add_argument("--draws", type=int, default=4000)
    parser.add_argument("--samples", type=int, default=20000, help="iterations of MCMCTree after its burn-in")
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    data = arguments.data.absolute()
    print("clock\tprogram\tseconds\tworst\tbulk_ess_per_second\ttail_ess_per_second\tmegabytes\tlargest_distance")
    for clock in arguments.clocks:
        theirs = run_mcmctree(arguments.mcmctree.absolute(), data, clock, arguments.samples, arguments.seed)
        ours, megabytes = run_ours(arguments.binaries.absolute(), data, clock, arguments.draws, arguments.seed)
        farthest = max((distance(draws, ours.draws[name]), name) for name, draws in theirs.draws.items())
        for program, chain, more in (("mcmctree", theirs, "\t"),
                                     ("codonbayes", ours, f"{megabytes:.0f}\t{farthest[0]:.1f} {farthest[1]}")):
            bulk, worst = min((bulk_ess(chain.draws[name]), name) for name in theirs.draws)
            tail = min(tail_ess(chain.draws[name]) for name in theirs.draws)
            seconds = chain.cpu_seconds
            print(f"{clock}\t{program}\t{seconds:.1f}\t{worst}\t{bulk / seconds:.1f}\t{tail / seconds:.1f}\t{more}",
                  flush=True)


if __name__ == "__main__":
    main()
