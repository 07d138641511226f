"""Alignments and trees in the plain forms that every peer reads."""
import re
from pathlib import Path

Sequences = dict[str, str]


def read_fasta(path: Path) -> Sequences:
    records = [record.split("\n", 1) for record in path.read_text().split(">")[1:]]
    return {name.strip(): "".join(letters.upper().split()) for name, letters in records}


def fasta(sequences: Sequences) -> str:
    return "".join(f">{name}\n{letters}\n" for name, letters in sequences.items())


def length_of(sequences: Sequences) -> int:
    return len(next(iter(sequences.values())))


def phylip(sequences: Sequences, options: str = "") -> str:
    rows = "".join(f"{name}  {letters}\n" for name, letters in sequences.items())
    return f"{len(sequences)} {length_of(sequences)}{options}\n{rows}"


def read_topology(path: Path) -> str:
    """Without lengths and the names of inner nodes, but with PAML's marks."""
    return re.sub(r"\)[^,();#$]+", ")", re.sub(r":[^,();]+|\s", "", path.read_text()))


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
