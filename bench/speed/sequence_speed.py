#!/usr/bin/python3
"""Compares `codonbayes fit` on one thread with baseml or codeml: the maxima that they reach, and their CPU times."""
import argparse
import csv
import re
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

from formats import length_of, phylip, read_fasta, read_topology, unrooted
from paml import Control, run_paml
from programs import measured

BASEML_MODELS = {"jc69": 0, "k80": 1, "f81": 2, "f84": 3, "hky85": 4, "t92": 5, "tn93": 6, "gtr": 7}
MATRICES = {"dayhoff": "dayhoff.dat", "jtt": "jones.dat", "wag": "wag.dat", "lg": "lg.dat"}
# What each value of Mgene separates. At 1 PAML fits each gene by itself.
MGENE = {"rates": 0, "all,lengths": 1, "all": 4, "rates,frequencies": 2, "rates,exchangeabilities,omega": 3,
         "rates,frequencies,exchangeabilities,omega": 4}


@dataclass
class Case:
    """Options of ours, which `paml_control` translates."""
    model: str
    options: dict[str, str] = field(default_factory=dict)
    genes: int = 1  # Of equal length, as far as whole codons allow.

    def words(self) -> list[str]:
        return ["--model", self.model, *(word for name, value in self.options.items() for word in (f"--{name}", value))]


def parse_case(text: str) -> Case:
    model, *settings = text.split(":")
    options = dict(setting.split("=") for setting in settings)
    return Case(model, options, int(options.pop("genes", 1)))


def paml_control(case: Case, paml: Path) -> tuple[str, Control]:
    classes = int(case.options.get("gamma", 1))
    control: Control = {"treefile": "gene.trees",
                        "clock": ["none", "global", "local"].index(case.options.get("clock", "none")),
                        "fix_kappa": 0, "kappa": 2, "fix_alpha": int(classes == 1), "alpha": 0.5 * (classes > 1),
                        "ncatG": max(classes, 2), "cleandata": 0, "getSE": 0, "Small_Diff": 5e-7}
    separate = case.options.get("separate", "rates")
    control |= {"Mgene": MGENE[separate.replace(",gamma", "")], "Malpha": int(separate.endswith(("gamma", "all")))}
    frequencies = case.options.get("state-frequencies")
    if case.model in BASEML_MODELS:
        return "baseml", control | {"model": BASEML_MODELS[case.model], "nhomo": int(frequencies == "estimated")}
    if case.model == "m0":
        return "codeml", control | {"seqtype": 1, "CodonFreq": 2, "model": 0, "NSsites": 0, "omega": 0.4}
    matrix = case.options.get("matrix") or paml / "data" / "dat" / MATRICES.get(case.model, "lg.dat")
    model = {"poisson": 0, "aa-gtr": 9}.get(case.model, 2) + (frequencies == "observed")
    return "codeml", control | {"seqtype": 2, "model": model, "aaRatefile": matrix}


def write_inputs(alignment: Path, tree: Path, case: Case, folder: Path) -> None:
    """Both programs read one PHYLIP file, and start without branch lengths."""
    rows = read_fasta(alignment)
    options = ""
    if case.genes > 1:
        sites = length_of(rows) // (3 if case.model == "m0" else 1)
        lengths = [sites // case.genes + (gene < sites % case.genes) for gene in range(case.genes)]
        options = f" G\nG {case.genes} {' '.join(map(str, lengths))}"
    (folder / "gene.phy").write_text(phylip(rows, options))
    topology = read_topology(tree)
    topology = re.sub("([#$])", r" \1", topology) if "clock" in case.options else unrooted(topology)
    (folder / "gene.trees").write_text(f"{len(rows)} 1\n{topology}\n")


def compare(alignment: Path, tree: Path, case: Case, arguments: argparse.Namespace) -> str:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_inputs(alignment, tree, case, folder)
        run = measured([arguments.codonbayes.absolute(), "fit", "gene.phy", "gene.trees", "-o", "fit", *case.words(),
                        "--threads", 1], folder)
        ours, megabytes = run.cpu_seconds, run.megabytes
        with open(folder / "fit" / "fits.tsv") as table:
            our_fit = next(float(row["value"]) for row in csv.DictReader(table, delimiter="\t")
                           if (row["model"], row["quantity"]) == (case.model, "lnL"))
        program, control = paml_control(case, arguments.paml.absolute())
        peer = run_paml(arguments.paml / "bin" / program, control | {"method": arguments.method}, folder)
        theirs, their_fit = peer.cpu_seconds, peer.log_likelihood
    return (f"{case.genes}\t{' '.join(case.words())}\t{our_fit:.4f}\t{their_fit:.4f}\t{our_fit - their_fit:+.4f}"
            f"\t{ours:.2f}\t{theirs:.2f}\t{theirs / ours:.1f}\t{megabytes:.0f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("alignment", type=Path, help="in FASTA")
    parser.add_argument("tree", type=Path)
    parser.add_argument("cases", nargs="+", type=parse_case, help="as in gtr:gamma=4 or hky85:genes=3:separate=rates")
    parser.add_argument("--paml", type=Path, required=True, help="the folder with bin/ and data/: /usr/lib/paml")
    parser.add_argument("--method", type=int, choices=[0, 1], default=1, help="PAML's optimiser; clocks need 0")
    parser.add_argument("--codonbayes", type=Path, default=Path("build/bin/codonbayes"))
    arguments = parser.parse_args()
    print("genes\toptions\tlnL\tpaml_lnL\tgain\tseconds\tpaml_seconds\tratio\tmegabytes")
    for case in arguments.cases:
        print(compare(arguments.alignment, arguments.tree, case, arguments), flush=True)


if __name__ == "__main__":
    main()
