"""Runs the examples in scripts/ on a real run, and holds ArviZ's and coda's numbers against the summary's.

Usage: examples_test.py BIN_FOLDER arviz|coda
$CODONBAYES_ARVIZ_PYTHON names a Python that has ArviZ. Without it, or without Rscript, the test exits with 77.
"""

import csv
import math
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

BIN = Path(sys.argv[1]).resolve()
SCRIPTS = Path(__file__).resolve().parents[2] / "scripts"
TREE = "((a:0.2,b:0.3):0.1,(c:0.2,d:0.4):0.1,e:0.3);"


def output(*command: "str | Path") -> str:
    ended = subprocess.run(command, capture_output=True, encoding="utf-8")
    assert ended.returncode == 0, ended.stderr
    return ended.stdout


def rows_of(text: str) -> dict[str, dict[str, str]]:
    """By their first cells."""
    return {next(iter(row.values())): row for row in csv.DictReader(text.splitlines(), delimiter="\t")}


def expect_close(what: str, found: str, expected: str, tolerance: float = 1e-6) -> None:
    assert math.isclose(float(found), float(expected), rel_tol=tolerance), f"{what}: {found} is not {expected}"


def check_arviz(python: str, parameters: dict[str, dict[str, str]]) -> None:
    # More than 225 states, or fewer, decide the length of the tail by different rules.
    for states in ("100", "400"):
        output(BIN / "codonbayes-summarize", "run.h5", "--compare", "-o", states, "--states", states, "--quiet")
        printed = output(python, SCRIPTS / "example_arviz.py", "run.h5", f"{states}/mutsel/log_likelihood.tsv")
        summary, loo = printed.split("\n\n")
        theirs = rows_of(summary)
        assert len(theirs) == 8, summary
        for name, row in theirs.items():
            for column in ("mean", "r_hat", "ess_bulk", "ess_tail"):
                expect_close(f"{column} of {name}", row[column], parameters[name][column])
        ours = rows_of(Path(states, "comparison.tsv").read_text(encoding="utf-8"))["mutsel"]
        values = dict(line.split("\t") for line in loo.splitlines())
        assert ours["states"] == states
        for column in ("elpd", "elpd_se", "p_loo", "max_k"):
            expect_close(column, values[column], ours[column])


def check_coda(rscript: str, parameters: dict[str, dict[str, str]]) -> None:
    theirs = rows_of(output(rscript, SCRIPTS / "example_coda.R", "run.h5"))
    lengths = [row for name, row in parameters.items() if name.startswith("branch_length[")]
    assert len(theirs) == 1 + len(lengths) == 8, theirs
    for (name, row), ours in zip(theirs.items(), [parameters["tree_length"], *lengths]):
        expect_close(name, row["mean"], ours["mean"])
        assert float(row["ess"]) > 0 and float(row["r_hat"]) > 0.9, row


def main() -> int:
    is_arviz = sys.argv[2] == "arviz"
    program = shutil.which(os.environ.get("CODONBAYES_ARVIZ_PYTHON", "") if is_arviz else "Rscript")
    if program is None:
        print("Skipped:", "$CODONBAYES_ARVIZ_PYTHON names no Python." if is_arviz else "Rscript is not on PATH.")
        return 77
    with tempfile.TemporaryDirectory() as folder:
        program = os.path.abspath(program)
        os.chdir(folder)
        Path("tree.nwk").write_text(TREE, encoding="utf-8")
        common = ("--seed=1", "--threads=1", "--quiet")
        output(BIN / "codonbayes", "simulate", "tree.nwk", "-o", "sim", "--sites=20", *common)
        output(BIN / "codonbayes", "run", "sim/alignment.fasta", "tree.nwk", "-o", "run.h5", "--warmup=50",
               "--draws=200", *common)
        output(BIN / "codonbayes-summarize", "run.h5", "-o", "summary", "--quiet")
        parameters = rows_of(Path("summary/parameters.tsv").read_text(encoding="utf-8"))
        (check_arviz if is_arviz else check_coda)(program, parameters)
    return 0


if __name__ == "__main__":
    sys.exit(main())
