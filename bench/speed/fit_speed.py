#!/usr/bin/python3
"""Compares the CPU time of `codonbayes fit` on one thread, with all its starts, with that of one start of codeml."""
import argparse
import csv
import re
import tempfile
from pathlib import Path

from programs import timed

NSSITES = {"m0": 0, "m1a": 1, "m2a": 2, "m3": 3, "m7": 7, "m8": 8}


def write_codeml_inputs(gene: Path, model: str, folder: Path) -> None:
    """Gives codeml the unrooted topology without lengths, and its faster optimiser."""
    records = [record.split("\n", 1) for record in (gene / "alignment.fasta").read_text().split(">")[1:]]
    sequences = {name.strip(): "".join(letters.split()) for name, letters in records}
    lines = [f"{name}  {letters}" for name, letters in sequences.items()]
    (folder / "gene.phy").write_text(f"{len(lines)} {len(next(iter(sequences.values())))}\n" + "\n".join(lines) + "\n")
    topology = re.sub(r"\)[^,();]+", ")", re.sub(r":[^,();]+|\s", "", (gene / "tree.nwk").read_text()))
    (folder / "gene.nwk").write_text(f"{len(lines)} 1\n{unrooted(topology)}\n")
    settings = {"seqfile": "gene.phy", "treefile": "gene.nwk", "outfile": "codeml.txt", "noisy": 0, "seqtype": 1,
                "CodonFreq": 2, "model": 0, "NSsites": NSSITES[model], "ncatG": 3 if model == "m3" else 10,
                "fix_kappa": 0, "kappa": 2, "fix_omega": 0, "omega": 0.4 if model == "m0" else 2, "fix_alpha": 1,
                "alpha": 0, "cleandata": 0, "getSE": 0, "Small_Diff": 5e-7, "method": 1}
    (folder / "codeml.ctl").write_text("".join(f"{name} = {value}\n" for name, value in settings.items()))


def unrooted(topology: str) -> str:
    depth = 0
    at_root: dict[str, list[int]] = {"(": [], ",": [], ")": []}
    for place, letter in enumerate(topology):
        depth -= letter == ")"
        if depth == 1 and letter in at_root:
            at_root[letter].append(place)
        depth += letter == "("
    if len(at_root[","]) > 1 or not at_root["("]:
        return topology
    first, last = at_root["("][0], at_root[")"][0]
    return topology[:first] + topology[first + 1:last] + topology[last + 1:]


def compare(gene: Path, model: str, codonbayes: Path, codeml: Path) -> str:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        ours = timed([codonbayes, "fit", gene / "alignment.fasta", gene / "tree.nwk", "-o", "fit", "--model", model,
                      "--threads", 1], name).cpu_seconds
        with open(folder / "fit" / "fits.tsv") as table:
            our_fit = next(row["value"] for row in csv.DictReader(table, delimiter="\t") if row["quantity"] == "lnL")
        write_codeml_inputs(gene, model, folder)
        theirs = timed([codeml, "codeml.ctl"], name).cpu_seconds
        their_fit = re.findall(r"lnL\(.*\):\s*(\S+)", (folder / "codeml.txt").read_text())[0]
    return f"{gene.name}\t{model}\t{our_fit}\t{their_fit}\t{ours:.2f}\t{theirs:.2f}\t{theirs / ours:.1f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("genes", nargs="+", type=Path, help="folders with alignment.fasta and tree.nwk")
    parser.add_argument("--models", nargs="+", choices=NSSITES, default=["m2a", "m8"])
    parser.add_argument("--codonbayes", type=Path, default=Path("build/bin/codonbayes"))
    parser.add_argument("--codeml", type=Path, required=True, help="the path of codeml")
    arguments = parser.parse_args()
    print("gene\tmodel\tlnL\tcodeml_lnL\tseconds\tcodeml_seconds\tratio")
    for gene in arguments.genes:
        for model in arguments.models:
            row = compare(gene.absolute(), model, arguments.codonbayes.absolute(), arguments.codeml.absolute())
            print(row, flush=True)


if __name__ == "__main__":
    main()
