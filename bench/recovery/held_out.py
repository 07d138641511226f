"""Holds the elpd of --compare against a cross-validation that really leaves sites out, and runs again. Needs h5py."""

import argparse
import math
import subprocess
import tempfile
import zlib
from importlib import import_module
from pathlib import Path

h5py = import_module("h5py")


def log_likelihoods(programs: Path, run: Path) -> list[list[float]]:
    """For each state: its chain, its draw, and then each site's value."""
    folder = run.with_suffix("")
    subprocess.run([programs / "codonbayes-summarize", run, "--compare", "-o", folder, "--quiet"], check=True)
    lines = (folder / "mutsel" / "log_likelihood.tsv").read_text().splitlines()[1:]
    return [[float(cell) for cell in line.split("\t")] for line in lines]


def held_out(programs: Path, folder: Path, alignment: str, fold: int, folds: int) -> dict[int, float]:
    """The log predictive density of every `folds`-th site, from a run in which those sites are gaps."""
    lines = alignment.split()
    sites = range(fold, len(lines[1]) // 3, folds)
    masked = ["".join("-" if place // 3 in sites else base for place, base in enumerate(row)) for row in lines[1::2]]
    (folder / "masked.fasta").write_text("".join(f"{name}\n{row}\n" for name, row in zip(lines[::2], masked)))
    run = folder / f"fold{fold}.h5"
    subprocess.run([programs / "codonbayes", "run", folder / "masked.fasta", folder / "tree.nwk", "-o", run, "--seed=1",
                    "--chains=2", "--warmup=100", "--draws=400", "--quiet"], check=True)
    with h5py.File(run, "r+") as file:
        file["inputs/alignment"][()] = alignment.encode()
        file["inputs/alignment"].attrs.modify("crc32", zlib.crc32(alignment.encode()))
        allocations, draws = file["states/allocation"][:], list(file["states/draw"][:])
    states = [(row[2:], list(allocations[int(row[0]) - 1][draws.index(row[1] - 1)]))
              for row in log_likelihoods(programs, run)]
    densities = {}
    for site in sites:
        # The profile of a site that is alone would be taken to have seen its data.
        values = [math.exp(row[site]) for row, components in states if components.count(components[site]) > 1]
        densities[site] = math.log(sum(values) / len(values))
    return densities


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("programs", type=Path, help="the folder of the executables")
    parser.add_argument("run", type=Path, help="a run of mutsel with default settings, on an alignment without gaps")
    parser.add_argument("comparison", type=Path, help="the folder that --compare made of it")
    parser.add_argument("--folds", type=int, default=12)
    arguments = parser.parse_args()
    found: dict[int, float] = {}
    with tempfile.TemporaryDirectory() as scratch, h5py.File(arguments.run) as file:
        Path(scratch, "tree.nwk").write_bytes(file["inputs/tree"][()])
        for fold in range(arguments.folds):
            found |= held_out(arguments.programs, Path(scratch), file["inputs/alignment"][()].decode(), fold,
                              arguments.folds)
    headings, *rows = (line.split("\t") for line in (arguments.comparison / "site_comparison.tsv").open())
    elpd = headings.index("mutsel_elpd")
    print("sites\tcount\tcompare_elpd\theld_out_elpd")
    for name, is_high in (("k <= 0.57", False), ("k > 0.57", True)):
        chosen = [site for site, row in enumerate(rows) if (float(row[elpd + 1]) > 0.57) == is_high]
        print(f"{name}\t{len(chosen)}\t{sum(float(rows[site][elpd]) for site in chosen):.1f}"
              f"\t{sum(found[site] for site in chosen):.1f}")


if __name__ == "__main__":
    main()
