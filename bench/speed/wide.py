#!/usr/bin/python3
"""Times every command and model on simulated genes of many shapes, on one thread, beside a peer where there is one."""
import argparse
import csv
import re
import shutil
import tempfile
from dataclasses import dataclass
from pathlib import Path

import peers
from cases import CASES, write_case
from pairwise_speed import COUNTING
from programs import OMEGA_CLASSES, Finished, Job, measured
from speed import COMPARISONS, UNMONITORED, variable_of

FOREGROUND = "--foreground t1"
CODON_MODELS = ["m0", "m1a", "m2a", "m2a-rel", "m3", "m7", "m8a", "m8", "fmutsel0", "fmutsel", "free-ratio",
                *(f"{model} {FOREGROUND}" for model in ["branch", "branch-site-a", "branch-site-a-null", "clade-c",
                                                        "clade-d"])]
SAMPLED = ["mutsel", "mutsel-omega", "mutsel-omega --omega-classes 3", "mutsel-ne", "node-omega", "site-omega",
           "dp-omega", "class-omega --omega-classes 3", *CODON_MODELS,
           *(f"hky85 --gamma 4 --clock {clock}" for clock in ["global", "independent", "autocorrelated"])]
AS_IN_BAYESCODE = {"mutsel --config bayescode": "mutsel", "mutsel-ne --config bayescode": "mutsel-ne",
                   f"mutsel-omega --omega-classes {OMEGA_CLASSES} --config bayescode": "mutsel-omega"}
FITTED = [*CODON_MODELS, "fel", "m0 --clock global", "gtr --gamma 4", "gtr --gamma 4 --partitions codon-positions",
          "lg --gamma 4", "auto", "m0 --ancestors"]
GENE = "alignment.fasta tree.nwk"
JOBS = [f"check {GENE}", f"likelihood {GENE} --model m0 --set kappa=2 --set omega=0.3",
        "simulate tree.nwk -o out --sites 1000",
        *(f"pairwise alignment.fasta -o out --methods {methods}" for methods in [COUNTING, "ml"]),
        "batch genes tree.nwk -o out --model m0",
        *(f"fit {GENE} -o out --model {model}" for model in FITTED),
        *(f"run {GENE} -o out --model {model}" for model in [*SAMPLED, *AS_IN_BAYESCODE])]
PILOT_ITERATIONS = 10
LEAST_FOR_ESS = 50
MOST_ITERATIONS = 20_000
COLUMNS = ["case", "job", "seconds", "megabytes", "ms_per_iteration", "ess_per_second", "worst_quantity",
           "summary_seconds", "speed_over_peers"]
Row = dict[str, float | str]


@dataclass
class Bench:
    options: argparse.Namespace
    folder: Path

    def call(self, program: str, words: list[str]) -> Finished:
        shutil.rmtree(self.folder / "work", ignore_errors=True)
        (self.folder / "work").mkdir()
        words = ["work/out" if word == "out" else word for word in words]
        return measured([self.options.bin / program, *words, "--threads", 1, "--seed", 1, "--quiet"], self.folder)

    def sample(self, words: list[str], iterations: int) -> Finished:
        warmup = iterations // 5
        return self.call("codonbayes", [*words, *f"--chains 1 --warmup {warmup} --draws {iterations - warmup}".split()])

    def run(self, words: list[str], choice: str) -> Row:
        """One chain of about the given time, a fifth of which is warm-up."""
        iterations = PILOT_ITERATIONS
        run = self.sample(words, iterations)
        while run.cpu_seconds < self.options.seconds / 2 and iterations < MOST_ITERATIONS:
            iterations = min(MOST_ITERATIONS, round(iterations * self.options.seconds / run.cpu_seconds))
            run = self.sample(words, iterations)
        row: Row = {"seconds": run.cpu_seconds, "megabytes": run.megabytes,
                    "ms_per_iteration": 1000 * run.cpu_seconds / iterations}
        if iterations < LEAST_FOR_ESS:
            return row
        (self.folder / "work" / "out").replace(self.folder / "run.h5")
        row["summary_seconds"] = self.call("codonbayes-summarize", ["run.h5", "-o", "out"]).cpu_seconds
        with open(self.folder / "work" / "out" / "parameters.tsv", encoding="utf-8", newline="") as table:
            rates = {line["parameter"]: float(line["ess_bulk"]) / run.cpu_seconds
                     for line in csv.DictReader(table, delimiter="\t") if line["ess_bulk"] != "NA"}
        rate, name = min((rate, name) for name, rate in rates.items() if variable_of(name) not in UNMONITORED | {"lnL"})
        if model := AS_IN_BAYESCODE.get(choice):
            compared = min(rate for name, rate in rates.items() if variable_of(name) in COMPARISONS[model].quantities)
            job = Job(self.folder, model, iterations, seed=1)
            row["speed_over_peers"] = peers.speed_over_samplers(job, compared, self.options)
        return row | {"ess_per_second": rate, "worst_quantity": name}

    def measure(self, job: str) -> Row:
        words = job.split()
        choice = re.split(" --model | --methods ", job)[-1]
        if words[0] == "run":
            return self.run(words, choice)
        ours = self.call("codonbayes", words)
        row: Row = {"seconds": ours.cpu_seconds, "megabytes": ours.megabytes}
        if words[0] in ("fit", "pairwise"):
            row["speed_over_peers"] = peers.speed_over_paml(choice, self.folder, ours.cpu_seconds, self.options)
        return row


def print_growth(rows: dict[tuple[str, str], Row]) -> None:
    print("\njob\ttenfold\ttime_times\tmemory_times")
    for (case, job), row in rows.items():
        if case in ("long", "many-taxa") and (usual := rows.get(("usual", job))):
            time = "ms_per_iteration" if "ms_per_iteration" in row else "seconds"
            growth = [float(row[column]) / float(usual[column]) for column in (time, "megabytes")]
            print(f"{job}\t{'sites' if case == 'long' else 'taxa'}\t{growth[0]:.1f}\t{growth[1]:.1f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bin", type=lambda path: Path(path).resolve(), default="build/bin", help="our executables")
    parser.add_argument("--cases", nargs="+", choices=CASES, default=list(CASES))
    parser.add_argument("--jobs", default="", help="a regular expression that picks among the command lines")
    parser.add_argument("--seconds", type=float, default=10, help="for each chain [%(default)s]")
    peers.add_options(parser)
    options = parser.parse_args()
    print("\t".join(COLUMNS))
    rows: dict[tuple[str, str], Row] = {}
    for case in options.cases:
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name, case)
            write_case(CASES[case], options.bin, folder, seed=1)
            (folder / "genes").mkdir()
            for gene in range(4):
                shutil.copy(folder / "alignment.fasta", folder / "genes" / f"{gene}.fasta")
            for job in filter(re.compile(options.jobs).search, JOBS):
                label = job.replace(f" {GENE}", "").replace(" -o out", "")
                row = rows[case, label] = Bench(options, folder).measure(job) | {"case": case, "job": label}
                cells = [row.get(column, "") for column in COLUMNS]
                print("\t".join(cell if isinstance(cell, str) else f"{cell:.3g}" for cell in cells), flush=True)
    print_growth(rows)


if __name__ == "__main__":
    main()
