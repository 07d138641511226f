#!/usr/bin/python3
"""Times `codonbayes pairwise` on one thread beside codeml and yn00 on simulated sequences, and compares their dS."""
import argparse
import csv
import math
import random
import re
import tempfile
from pathlib import Path

from cases import yule_tree
from formats import phylip, read_fasta
from paml import Control, run_paml
from programs import measured, timed

COUNTING = "ng86,lwl85,lwl85m,lpb93,yn00"
YN00: Control = {"icode": 0, "weighting": 0, "commonf3x4": 0}
CODEML: Control = {"icode": 0, "runmode": -2, "seqtype": 1, "CodonFreq": 2, "model": 0, "NSsites": 0, "fix_kappa": 0,
                   "kappa": 2, "fix_omega": 0, "omega": 0.4, "cleandata": 1}


def run_pairwise(codonbayes: Path, methods: str, folder: Path) -> tuple[float, float, list[dict[str, str]]]:
    """CPU seconds, peak megabytes, and the rows of the last of the methods."""
    run = measured([codonbayes, "pairwise", "sim/alignment.fasta", "-o", "pairs.tsv", "--force", "--methods", methods,
                    "--threads", 1], folder)
    with open(folder / "pairs.tsv") as table:
        rows = [row for row in csv.DictReader(table, delimiter="\t") if row["method"] == methods.split(",")[-1]]
    return run.cpu_seconds, run.megabytes, rows


def largest_difference(rows: list[dict[str, str]], theirs: list[str]) -> float:
    return max(abs(float(row["dS"]) - float(ds)) for row, ds in zip(rows, theirs, strict=True) if row["status"] == "ok")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--codonbayes", type=Path, default=Path("build/bin/codonbayes"))
    parser.add_argument("--codeml", type=Path, required=True)
    parser.add_argument("--yn00", type=Path, required=True)
    parser.add_argument("--sequences", type=int, default=200)
    parser.add_argument("--codons", type=int, default=300)
    parser.add_argument("--depth", type=float, default=0.5, help="substitutions per codon from the root to a tip")
    parser.add_argument("--codeml-sequences", type=int, default=30,
                        help="codeml gets a random subset of so many, and its time is scaled by the number of pairs")
    arguments = parser.parse_args()
    codonbayes = arguments.codonbayes.absolute()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        timed([codonbayes, "simulate", *yule_tree(arguments.sequences), "--height", arguments.depth,
               "-o", "sim", "--sites", arguments.codons, "--seed", 1,
               "--model", "m1a", "--set", "kappa=2.5", "--set", "p0=0.8", "--set", "omega0=0.1",
               "--set", "nucleotide_frequencies=.27,.23,.32,.18,.31,.22,.18,.29,.19,.31,.29,.21"], name)
        records = read_fasta(folder / "sim/alignment.fasta")
        chosen = random.Random(1).sample(list(records), arguments.codeml_sequences)
        subset = {taxon: letters for taxon, letters in records.items() if taxon in chosen}
        print("methods\tseconds\tmegabytes\tpeer\tpeer_seconds\tratio\tlargest_dS_difference")

        ours, megabytes, rows = run_pairwise(codonbayes, COUNTING, folder)
        (folder / "gene.phy").write_text(phylip(records))
        peer = run_paml(arguments.yn00, YN00, folder)
        theirs = peer.cpu_seconds
        values = re.findall(r"\+- +\S+ +(\S+) \+-", peer.results)[1:]
        print(f"{COUNTING}\t{ours:.2f}\t{megabytes:.0f}\tyn00\t{theirs:.2f}\t{theirs / ours:.1f}"
              f"\t{largest_difference(rows, values):.5f}", flush=True)

        ours, megabytes, rows = run_pairwise(codonbayes, "ml", folder)
        (folder / "gene.phy").write_text(phylip(subset))
        peer = run_paml(arguments.codeml, CODEML, folder)
        theirs = peer.cpu_seconds * math.comb(len(records), 2) / math.comb(len(subset), 2)
        rows = [row for row in rows if row["sequence1"] in chosen and row["sequence2"] in chosen]
        values = re.findall(r"^t=.* dS = *(\S+)", peer.results, re.MULTILINE)
        print(f"ml\t{ours:.2f}\t{megabytes:.0f}\tcodeml, scaled from {len(rows)} pairs\t{theirs:.0f}"
              f"\t{theirs / ours:.1f}\t{largest_difference(rows, values):.5f}")


if __name__ == "__main__":
    main()
