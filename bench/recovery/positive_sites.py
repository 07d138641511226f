#!/usr/bin/env python3
"""Simulates genes under mutsel with and without adaptive sites, and counts the sites that each method calls."""
import argparse
import os
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from recovery import Clade, random_tree, read_rows, shared_values

TAXA = 60
SITES = 300
ADAPTIVE_SITES = 30
THRESHOLD = 0.95


def call(binaries: Path, folder: Path, program: str, *arguments: object) -> None:
    subprocess.run([binaries / program, *map(str, arguments), "--threads", "1", "--quiet"], cwd=folder, check=True)


def scale(clade: Clade, factor: float) -> None:
    clade.age *= factor
    for child in clade.children:
        scale(child, factor)


def simulate(options: argparse.Namespace, folder: Path, seed: int, adaptive: int) -> None:
    """Writes gene.fasta, whose first sites have an omega* of 5. One seed gives both parts the same profiles."""
    tree = random_tree(TAXA, seed)
    scale(tree, options.depth)
    (folder / "tree.nwk").write_text(tree.newick(dated=True) + ";\n")
    sequences: dict[str, str] = {}
    for omega, kept in [(5, slice(3 * adaptive)), (1, slice(3 * adaptive, None))]:
        call(options.binaries, folder, "codonbayes", "simulate", "tree.nwk", "-o", omega, "--model", "mutsel-omega",
             "--sites", SITES, "--seed", seed, "--set", f"omega_star={omega}",
             *shared_values(options.base_concentration))
        for record in (folder / str(omega) / "alignment.fasta").read_text().split(">")[1:]:
            name, *lines = record.split()
            sequences[name] = sequences.get(name, "") + "".join(lines)[kept]
    (folder / "gene.fasta").write_text("".join(f">{name}\n{letters}\n" for name, letters in sequences.items()))


def replicate(options: argparse.Namespace, seed: int, adaptive: int) -> str:
    binaries, versus, draws = options.binaries, options.versus, options.draws
    length = ["--warmup", draws // 3, "--draws", draws] if draws else []
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        simulate(options, folder, seed, adaptive)
        for model in [["mutsel"], ["site-omega"]] if versus else [["mutsel-omega", "--omega-classes", "3"]]:
            call(binaries, folder, "codonbayes", "run", "gene.fasta", "tree.nwk", "-o", model[0] + ".h5",
                 "--seed", seed, *length, "--model", *model)
        runs = ["mutsel.h5", "--versus", "site-omega.h5"] if versus else ["mutsel-omega.h5"]
        call(binaries, folder, "codonbayes-summarize", *runs, "-o", "fit")
        column = "adaptation_score" if versus else "p_positive"
        called = [float(row[column]) >= THRESHOLD for row in read_rows(folder / "fit" / "sites.tsv")]
    return (f"seed {seed}: {column} calls {sum(called[:adaptive])} of {adaptive} adaptive sites and "
            f"{sum(called[adaptive:])} of {SITES - adaptive} others")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--binaries", type=Path, default=Path("build/bin"), help="the folder of the executables")
    parser.add_argument("--replicates", type=int, default=4, help="of each kind of gene")
    parser.add_argument("--workers", type=int, default=os.cpu_count(), help="replicates at a time")
    parser.add_argument("--versus", action="store_true", help="use adaptation_score instead of mutsel-omega")
    parser.add_argument("--adaptive", type=int, nargs="+", default=[ADAPTIVE_SITES, 0], help="sites in each kind")
    parser.add_argument("--draws", type=int, help="for each chain, after a third as many; or else until it converges")
    parser.add_argument("--depth", type=float, default=0.3, help="mutations per nucleotide from root to tip")
    parser.add_argument("--base-concentration", type=float, default=4, help="of the profiles; higher ones are milder")
    options = parser.parse_args()
    options.binaries = options.binaries.resolve()
    with ThreadPoolExecutor(options.workers) as pool:
        results = [pool.submit(replicate, options, seed, adaptive)
                   for seed in range(1, options.replicates + 1) for adaptive in options.adaptive]
        for result in results:
            print(result.result(), flush=True)


if __name__ == "__main__":
    main()
