#!/usr/bin/python3
"""Measures what a batch, checkpoints and the length of a run cost."""
import argparse
import csv
import os
import random
import re
import signal
import subprocess
import tempfile
import time
from collections import Counter
from pathlib import Path

from jobs import Job, expect, finish, parse_arguments, simulate

RESUMABLE = (75,)


def make_genes(folder: Path, count: int) -> None:
    """Stretches of one long alignment. A fifth lack a taxon, and one in twenty is cut short."""
    chance = random.Random(1)
    longest = 120
    simulate(folder, "all.fasta", taxa=8, sites=count * longest)
    records = [record.split("\n", 1) for record in (folder / "all.fasta").read_text().split(">")[1:]]
    sequences = [(name, text.replace("\n", "")) for name, text in records]
    (folder / "genes").mkdir()
    for gene in range(count):
        start = 3 * gene * longest
        end = start + 3 * chance.randint(30, longest)
        kept = chance.sample(sequences, len(sequences) - (gene % 5 == 0))
        text = "".join(f">{name}\n{sequence[start:end]}\n" for name, sequence in kept)
        (folder / f"genes/{gene}.fasta").write_text(text[:-5] if gene % 20 == 1 else text)


def free_cores(folder: Path) -> float:
    """What a busy process for each core gets of a machine that others share."""
    jobs = [Job("sha256sum /dev/zero", folder) for _ in os.sched_getaffinity(0)]
    time.sleep(3)
    for job in jobs:
        job.send(signal.SIGKILL)
    return sum(ended.cpu_seconds / ended.wall_seconds for ended in [job.wait() for job in jobs])


def batch(folder: Path, arguments: argparse.Namespace) -> None:
    make_genes(folder, arguments.genes)
    options = f"tree.nwk --model {arguments.fit} --quiet"
    alone = 0.0
    for gene in range(arguments.genes):
        alone += finish(f"codonbayes fit genes/{gene}.fasta {options} -o alone/{gene} --threads 1", folder,
                        (0, 2)).cpu_seconds
    before = free_cores(folder)
    together = finish(f"codonbayes batch genes {options} -o out", folder)
    after = free_cores(folder)
    with (folder / "out/genes.tsv").open() as table:
        rows = list(csv.DictReader(table, delimiter="\t"))
    for row in rows:
        own, batched = (folder / place / row["gene"] / "fits.tsv" for place in ("alone", "out/per-gene"))
        expect(own.read_text() == batched.read_text() if own.exists() else row["status"] == "bad_input", str(row))
    again = finish(f"codonbayes batch genes {options} -o out", folder)
    print(dict(Counter(row["status"] for row in rows)))
    print(f"a command for each gene: {alone:.1f} CPU s")
    print(f"batch: {together.cpu_seconds:.1f} CPU s ({together.cpu_seconds / alone:.2f} times that) in "
          f"{together.wall_seconds:.1f} s, on {together.cpu_seconds / together.wall_seconds:.2f} cores")
    print(f"busy processes got {before:.2f} cores before it, and {after:.2f} after")
    print(f"repeating it: {again.wall_seconds:.2f} s")


def checkpoints(folder: Path, arguments: argparse.Namespace) -> None:
    simulate(folder, "gene.fasta", arguments.taxa, arguments.sites)
    ended = finish("codonbayes run gene.fasta tree.nwk -o r.h5 --warmup 20 --draws 1000000 --threads 1 --seed 1 "
                   f"--time-limit {arguments.seconds}", folder, RESUMABLE)
    print(*re.findall(r".*checkpoints? took.*", ended.log))
    print(f"it ended {ended.wall_seconds - arguments.seconds:.1f} s after its time limit")


def bytes_of(group: str, run: Path) -> int:
    listing = subprocess.run(["h5ls", "--verbose", f"{run}/{group}"], capture_output=True, text=True, check=True)
    return sum(map(int, re.findall(r"(\d+) logical bytes", listing.stdout)))


def memory(folder: Path, arguments: argparse.Namespace) -> None:
    simulate(folder, "gene.fasta", taxa=16, sites=4)
    print("draws\tof draws (MB)\tof states (MB)\tpeak (MB)")
    for draws in arguments.draws:
        ended = finish(f"codonbayes run gene.fasta tree.nwk -o r.h5 --chains 1 --warmup 20 --draws {draws} "
                       "--checkpoint-every 0.2s --threads 1 --seed 1 --force", folder)
        sizes = [bytes_of("posterior", folder / "r.h5"), bytes_of("states", folder / "r.h5"), ended.peak_bytes]
        print(draws, *(f"{size / 1e6:.1f}" for size in sizes), sep="\t", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    measures = {measure.__name__: measure for measure in (batch, checkpoints, memory)}
    parser.add_argument("measure", choices=measures)
    parser.add_argument("--genes", type=int, default=500, help="for batch")
    parser.add_argument("--fit", default="m0,m1a", help="the models for batch")
    parser.add_argument("--taxa", type=int, default=100, help="for checkpoints")
    parser.add_argument("--sites", type=int, default=1000, help="for checkpoints")
    parser.add_argument("--seconds", type=int, default=135, help="for checkpoints")
    parser.add_argument("--draws", type=int, nargs="+", default=[2000, 8000, 32000], help="for memory")
    arguments = parse_arguments(parser)
    with tempfile.TemporaryDirectory() as folder:
        measures[arguments.measure](Path(folder), arguments)


if __name__ == "__main__":
    main()
