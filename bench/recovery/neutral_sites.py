#!/usr/bin/env python3
"""Counts the sites that runs of m2a and m8 call in genes with many neutral sites, with and without positive ones."""
import argparse
import tempfile
from pathlib import Path

from positive_sites import THRESHOLD, call
from recovery import read_rows

TREE = Path(__file__).resolve().parents[2] / "examples" / "gene.nwk"
SITES = 300
# The model that is run, and the model and values of the truth.
CASES = [("m2a", "m1a", "p0=0.7 omega0=0.1"),
         ("m8", "m8a", "p0=0.8 beta_p=0.5 beta_q=3"),
         ("m2a", "m2a", "p0=0.7 p1=0.25 omega0=0.1 omega2=5")]


def replicate(binaries: Path, case: tuple[str, str, str], seed: int, options: list[str]) -> str:
    model, truth, values = case
    fixed = [word for value in ["kappa=3", *values.split()] for word in ("--set", value)]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        call(binaries, folder, "codonbayes", "simulate", TREE, "-o", "true", "--model", truth, "--sites", SITES,
             "--seed", seed, *fixed)
        call(binaries, folder, "codonbayes", "run", "true/alignment.fasta", TREE, "-o", "run.h5", "--model", model,
             "--seed", seed, *options)
        call(binaries, folder, "codonbayes-summarize", "run.h5", "-o", "run")
        positive = [float(row["omega"]) > 1 for row in read_rows(folder / "true" / "sites.tsv")]
        found = [float(row["p_positive"]) for row in read_rows(folder / "run" / "sites.tsv")]
        gene = next(row for row in read_rows(folder / "run" / "parameters.tsv") if row["parameter"] == "p_positive")
    others = [probability for probability, is_positive in zip(found, positive) if not is_positive]
    right = sum(is_positive and probability >= THRESHOLD for probability, is_positive in zip(found, positive))
    return (f"{model} on {truth}, seed {seed}: the gene has {float(gene['mean']):.3f}; calls {right} of "
            f"{sum(positive)} positive sites and {sum(one >= THRESHOLD for one in others)} others, "
            f"whose highest is {max(others):.3f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, epilog="Other options go to codonbayes run.")
    parser.add_argument("--binaries", type=Path, default=Path("build/bin"), help="the folder of the executables")
    parser.add_argument("--replicates", type=int, default=8, help="of each kind of gene")
    options, for_run = parser.parse_known_args()
    for case in CASES:
        for seed in range(1, options.replicates + 1):
            print(replicate(options.binaries.resolve(), case, seed, for_run), flush=True)


if __name__ == "__main__":
    main()
