#!/usr/bin/python3
"""Compares the CPU time of `codonbayes fit` on one thread, with all its starts, with that of codeml or HyPhy."""
import argparse
import csv
import re
import tempfile
from pathlib import Path

from formats import fasta, phylip, read_fasta, read_topology, unrooted
from paml import Control, PamlRun, run_paml
from programs import measured, timed

BRANCH_SITE = "branch-site-a"
NSSITES = {"m0": 0, "m1a": 1, "m2a": 2, "m3": 3, "m7": 7, "m8": 8, BRANCH_SITE: 2}
STOPS = {"TAA", "TAG", "TGA"}


def marked(gene: Path, topology: str, taxon: str) -> str:
    """The gene's own foreground if it has one, and otherwise the branch to the taxon."""
    if (gene / "foreground.nwk").exists():
        return (gene / "foreground.nwk").read_text().strip().replace("#", " #")
    return re.sub(f"(?<=[(,]){re.escape(taxon)}(?=[,)])", r"\g<0> #1", topology)


def write_inputs(gene: Path, model: str, folder: Path) -> None:
    """Every program gets the unrooted topology, and gaps for each column with a stop, which codeml would leave out."""
    codons = {name: re.findall("...", letters) for name, letters in read_fasta(gene / "alignment.fasta").items()}
    stops = {site for row in codons.values() for site, codon in enumerate(row) if codon in STOPS}
    sequences = {name: "".join("---" if site in stops else codon for site, codon in enumerate(row))
                 for name, row in codons.items()}
    (folder / "gene.fasta").write_text(fasta(sequences))
    (folder / "gene.phy").write_text(phylip(sequences))
    topology = unrooted(read_topology(gene / "tree.nwk"))
    if model == BRANCH_SITE:
        topology = marked(gene, topology, next(iter(sequences)))
    (folder / "gene.nwk").write_text(f"{topology}\n")
    (folder / "gene.trees").write_text(f"{len(sequences)} 1\n{topology}\n")


def run_codeml(codeml: Path, model: str, folder: Path, method: int = 1, limit: int = 0) -> PamlRun:
    """From one start."""
    control: Control = {"treefile": "gene.trees", "seqtype": 1, "CodonFreq": 2, "NSsites": NSSITES[model],
                        "model": 2 if model == BRANCH_SITE else 0, "ncatG": 3 if model == "m3" else 10,
                        "fix_kappa": 0, "kappa": 2, "fix_omega": 0, "omega": 0.4 if model == "m0" else 2,
                        "fix_alpha": 1, "alpha": 0, "cleandata": 0, "getSE": 0, "Small_Diff": 5e-7, "method": method}
    return run_paml(codeml, control, folder, limit)


def run_hyphy(hyphy: Path, folder: Path) -> tuple[str, float]:
    """The lnL of the gene and the CPU seconds of FEL with its defaults."""
    run = timed([hyphy, "CPU=1", "fel", "--alignment", folder / "gene.fasta", "--tree", folder / "gene.nwk",
                 "--output", folder / "fel.json"], str(folder))
    return re.findall(r"Log\(L\) =\s*([-.\d]+)", run.output)[-1], run.cpu_seconds


def compare(gene: Path, model: str, arguments: argparse.Namespace) -> str:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_inputs(gene, model, folder)
        run = measured([arguments.codonbayes.absolute(), "fit", "gene.fasta", "gene.nwk", "-o", "fit", "--model", model,
                        "--threads", 1], folder)
        ours, megabytes = run.cpu_seconds, run.megabytes
        with open(folder / "fit" / "fits.tsv") as table:
            our_fit = next(row["value"] for row in csv.DictReader(table, delimiter="\t") if row["quantity"] == "lnL")
        if model == "fel":
            their_fit, theirs = run_hyphy(arguments.hyphy.absolute(), folder)
        else:
            peer = run_codeml(arguments.codeml, model, folder, arguments.method, arguments.limit)
            their_fit, theirs = "stopped" if peer.stopped else f"{peer.log_likelihood:.6f}", peer.cpu_seconds
    return (f"{gene.name}\t{model}\t{our_fit}\t{their_fit}\t{ours:.2f}\t{theirs:.2f}\t{theirs / ours:.1f}"
            f"\t{megabytes:.0f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("genes", nargs="+", type=Path, help="folders with alignment.fasta and tree.nwk")
    parser.add_argument("--models", nargs="+", choices=[*NSSITES, "fel"], default=["m2a", "m8", BRANCH_SITE])
    parser.add_argument("--codonbayes", type=Path, default=Path("build/bin/codonbayes"))
    parser.add_argument("--codeml", type=Path, help="the path of codeml, for all models but fel")
    parser.add_argument("--hyphy", type=Path, help="the path of HyPhy's executable, not of a launcher, for fel")
    parser.add_argument("--method", type=int, choices=[0, 1], default=1, help="codeml's optimiser [%(default)s]")
    parser.add_argument("--limit", type=int, default=0, help="the CPU seconds after which codeml is stopped")
    arguments = parser.parse_args()
    peers = {model: "hyphy" if model == "fel" else "codeml" for model in arguments.models}
    for model, peer in peers.items():
        if getattr(arguments, peer) is None:
            parser.error(f"{model} needs --{peer}")
    print("gene\tmodel\tlnL\tpeer_lnL\tseconds\tpeer_seconds\tratio\tmegabytes")
    for gene in arguments.genes:
        for model in arguments.models:
            print(compare(gene.absolute(), model, arguments), flush=True)


if __name__ == "__main__":
    main()
