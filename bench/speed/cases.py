"""Simulated genes of many shapes, on which no sampler or optimiser was tuned."""
import math
import random
import shutil
from dataclasses import dataclass
from pathlib import Path

from formats import fasta, phylip, read_fasta
from programs import timed

MUTATION = ["--set", "nucleotide_frequencies=0.27,0.23,0.23,0.27",
            "--set", "exchangeabilities=0.08,0.34,0.08,0.08,0.34,0.08"]
PROFILES = ["--prior-base-centre-shape", "10", "--set", "base_concentration=4", "--set", "dp_concentration=15"]


@dataclass(frozen=True)
class Case:
    taxa: int = 24
    codons: int = 300
    branch_length: float = 0.05  # The mean, in mutations per nucleotide.
    gaps: float = 0
    selected: float = 0  # The share of sites with an omega* of 8.


CASES = {
    "usual": Case(),
    "short": Case(codons=40),
    "long": Case(codons=3000),
    "few-taxa": Case(taxa=6),
    "many-taxa": Case(taxa=240),
    "most-taxa": Case(taxa=2000, codons=100, branch_length=0.01),
    "shallow": Case(branch_length=0.002),
    "saturated": Case(branch_length=1),
    "gappy": Case(gaps=0.5),
    "selected": Case(selected=0.2),
}


def birth_rate(taxa: int) -> float:
    """Per age of the root."""
    return math.log(taxa / 2)


def yule_tree(taxa: int) -> list[object]:
    """The options of `simulate` for a random tree without extinction."""
    return ["--taxa", taxa, "--birth", birth_rate(taxa), "--death", 0]


def with_gaps(letters: str, share: float, generator: random.Random) -> str:
    """Whole tenths of a sequence are missing, as exons are."""
    size = 3 * -(-len(letters) // 30)
    pieces = [letters[start:start + size] for start in range(0, len(letters), size)]
    lost = generator.sample(range(len(pieces)), round(share * len(pieces)))
    return "".join("-" * len(piece) if index in lost else piece for index, piece in enumerate(pieces))


def write_case(case: Case, binaries: Path, folder: Path, seed: int) -> None:
    """Writes alignment.fasta, alignment.phy and tree.nwk."""
    generator = random.Random(seed)
    folder.mkdir()
    selection = ["--model", "mutsel-omega", "--omega-classes", "2", "--set", "class_omega=1,8",
                 "--set", f"class_weight={1 - case.selected},{case.selected}"] if case.selected else []
    height = 2 * case.branch_length * birth_rate(case.taxa)
    timed([binaries / "codonbayes", "simulate", *yule_tree(case.taxa), "--height", height, "-o", "truth",
           "--keep-root", "--sites", case.codons, "--seed", seed, *MUTATION, *PROFILES, *selection], str(folder))
    shutil.copy(folder / "truth" / "tree.nwk", folder)
    sequences = {name: with_gaps(letters, case.gaps, generator)
                 for name, letters in read_fasta(folder / "truth" / "alignment.fasta").items()}
    (folder / "alignment.fasta").write_text(fasta(sequences))
    (folder / "alignment.phy").write_text(phylip(sequences))
