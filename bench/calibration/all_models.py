#!/usr/bin/python3
"""Calibrates every Bayesian model under its default priors, and prints the tables of docs/validation.md."""
import argparse
import re
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

FALSE_ALARMS = 0.01  # Over all quantities of all models together.
BARS = "▁▂▃▄▅▆▇█"

CODONS = "four_taxa.nwk --sites 6 --max-thin 200"
PROFILES = "four_taxa.nwk --sites 5 --max-thin 100"
FITNESSES = "four_taxa.nwk --sites 5 --max-thin 50"
DATED = "four_taxa.nwk --sites 5 --max-thin 50 --calibrations four_taxa_calibrations.tsv --traits four_taxa_traits.tsv"
# Frequencies that are counted from the data have no prior to draw them from.
FAMILY = f"{CODONS} --frequencies equal"
DATING = ("six_taxa.nwk --sites 150 --max-thin 200 --calibrations six_taxa_calibrations.tsv"
          " --state-frequencies estimated")

MODELS = {
    **dict.fromkeys(["mutsel", "mutsel-omega", "mutsel-omega --omega-classes 3"], PROFILES),
    **{model + marks: DATED for model in ["mutsel-ne", "node-omega"] for marks in ["", " --foreground a"]},
    **dict.fromkeys(["site-omega", "dp-omega", "class-omega --omega-classes 3"], CODONS),
    **dict.fromkeys(["m0", "m1a", "m2a", "m2a-rel", "m3", "m7", "m8a", "m8", "free-ratio"], FAMILY),
    **{f"{model} --foreground a": FAMILY
       for model in ["branch", "branch-site-a", "branch-site-a-null", "clade-c", "clade-d"]},
    "m2a --synonymous-classes 3 --nucleotide-model gtr": FAMILY,
    **{f"{model} --fitness estimated": FITNESSES for model in ["fmutsel0", "fmutsel"]},
    **{f"hky85 --gamma 3 --partitions codon-positions --clock {clock}": DATING for clock in ["global", "independent"]},
    "hky85 --gamma 3 --clock autocorrelated": DATING,
}


@dataclass
class Test:
    p_value: float
    ranks: list[int]  # In each tenth. A probability of sites has none.


@dataclass
class Result:
    replicates: int
    thinning: int
    capped: int
    tests: dict[str, Test]

    def worst(self) -> str:
        return min(self.tests, key=lambda name: self.tests[name].p_value)

    def adjusted_p(self) -> float:
        return min(1, self.tests[self.worst()].p_value * len(self.tests))


def parse(text: str) -> Result:
    head = re.search(r"(\d+) replicates.*median (\d+), capped at \d+ in (\d+)", text)
    assert head
    rows = re.findall(r"^(\S.*?) +-?\d+\.\d +-?\d+\.\d +(\S+)(?: +\S+((?: +\d+){10}))?$", text, re.MULTILINE)
    return Result(int(head[1]), int(head[2]), int(head[3]),
                  {name: Test(float(p_value), list(map(int, ranks.split()))) for name, p_value, ranks in rows})


def result_of(model: str, options: argparse.Namespace) -> Result:
    """Runs the model, unless the output of the same command has been kept."""
    command = f"{MODELS[model]} --model {model} --replicates {options.replicates} --seed {options.seed}"
    kept = options.output / (re.sub(r"\W+", "-", model) + ".txt")
    if not kept.exists() or kept.read_text(encoding="utf-8").partition("\n")[0] != command:
        print(f"bench-calibration {command}", file=sys.stderr, flush=True)
        run = subprocess.run([options.bin / "bench-calibration", *command.split(), "--threads", str(options.threads),
                              "--quiet"], cwd=Path(__file__).parent, stdout=subprocess.PIPE, text=True, check=False)
        if not re.search("^(Passed|Failed): ", run.stdout, re.MULTILINE):
            sys.exit(f"{model} ended with status {run.returncode}")
        partial = kept.with_suffix(".part")
        partial.write_text(f"{command}\n{run.stdout}", encoding="utf-8")
        partial.replace(kept)
    return parse(kept.read_text(encoding="utf-8"))


def bars(ranks: list[int]) -> str:
    """The expected count is half of the full height."""
    heights = (round(count * len(ranks) / sum(ranks) * len(BARS) / 2) for count in ranks)
    return "".join(BARS[min(max(height, 1), len(BARS)) - 1] for height in heights)


def print_table(results: dict[str, Result]) -> None:
    print("| model | thinning | capped | tests | p | worst test | its ranks | ranks of `lnL` | p of `lnL` "
          "| p of site probabilities |\n" + "|---" * 10 + "|")
    for model, result in results.items():
        worst, likelihood = result.worst(), result.tests["lnL"]
        sites = ", ".join(f"{test.p_value:.2g}" for test in result.tests.values() if not test.ranks)
        ranks = bars(result.tests[worst].ranks) if result.tests[worst].ranks else ""
        print(f"| `{model}` | {result.thinning} | {result.capped} | {len(result.tests)} | {result.adjusted_p():.2g} "
              f"| `{worst}` | {ranks} | {bars(likelihood.ranks)} | {likelihood.p_value:.2g} | {sites} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pattern", nargs="?", default="", help="a regular expression that picks among the models")
    parser.add_argument("-o", "--output", type=Path, required=True,
                        help="the folder for each model's full results; those that it holds are not run again")
    parser.add_argument("--bin", type=lambda path: Path(path).resolve(), default="build/bin", help="our executables")
    parser.add_argument("--replicates", type=int, default=200)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--threads", type=int, default=1)
    options = parser.parse_args()
    picked = list(filter(re.compile(options.pattern).search, MODELS))
    if not picked:
        parser.error("the pattern matches none of:\n" + "\n".join(MODELS))
    options.output.mkdir(parents=True, exist_ok=True)
    results = {model: result_of(model, options) for model in picked}
    print_table(results)
    limit = FALSE_ALARMS / len(results)
    failed = [model for model, result in results.items() if result.adjusted_p() < limit]
    print(f"\n{len(results)} models. With p below {limit:.2g}: {', '.join(failed) or 'none'}.")
    sys.exit(1 if failed else 0)


if __name__ == "__main__":
    main()
