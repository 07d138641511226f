#!/usr/bin/python3
"""Checks that the means of runs that stop by themselves scatter over seeds as their Monte Carlo errors say."""
import argparse
import csv
import math
import statistics
import subprocess
import sys
import tempfile
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

FALSE_ALARMS = 0.01  # Over all quantities together.


@dataclass
class Estimate:
    mean: float
    error: float


def estimates_of_run(binaries: Path, arguments: list[str], seed: int) -> dict[str, Estimate]:
    with tempfile.TemporaryDirectory() as folder:
        run = f"{folder}/run.h5"
        subprocess.run([binaries / "codonbayes", "run", *arguments, "-o", run, "--seed", str(seed), "--quiet"],
                       check=True, stdout=subprocess.DEVNULL)
        subprocess.run([binaries / "codonbayes-summarize", run, "-o", f"{folder}/tables", "--quiet"], check=True)
        with open(f"{folder}/tables/parameters.tsv", encoding="utf-8", newline="") as table:
            return {row["parameter"]: Estimate(float(row["mean"]), float(row["mcse"]))
                    for row in csv.DictReader(table, delimiter="\t") if row["mcse"] != "NA" and float(row["mcse"]) > 0}


def scatter(runs: list[Estimate]) -> float:
    """The variance of the means, over the mean of the variances that the runs state."""
    return statistics.variance(run.mean for run in runs) / statistics.fmean(run.error ** 2 for run in runs)


def overall_ratio(runs: list[dict[str, Estimate]], names: list[str]) -> float:
    return math.sqrt(statistics.fmean(scatter([run[name] for run in runs]) for name in names))


def error_of_overall_ratio(runs: list[dict[str, Estimate]], names: list[str]) -> float:
    """By the jackknife over runs, since the quantities of one run err together."""
    without_one = [overall_ratio(runs[:left] + runs[left + 1:], names) for left in range(len(runs))]
    return math.sqrt((len(runs) - 1) * statistics.pvariance(without_one))


def chance_of_more(ratio: float, degrees: int) -> float:
    """The upper tail of a chi-squared variate over its degrees, by Wilson and Hilferty's cube root."""
    variance = 2 / (9 * degrees)
    return statistics.NormalDist(1 - variance, math.sqrt(variance)).cdf(2 * (1 - variance) - ratio ** (1 / 3))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False,
                                     epilog="The other arguments go to 'codonbayes run': ALIGNMENT TREE [OPTION...]")
    parser.add_argument("--bin", type=Path, default=Path("build/bin"), help="our executables [%(default)s]")
    parser.add_argument("--seeds", type=int, default=50)
    parser.add_argument("--first-seed", type=int, default=1)
    options, arguments = parser.parse_known_args()
    runs = [estimates_of_run(options.bin, arguments, options.first_seed + run) for run in range(options.seeds)]

    ratios = {name: scatter([run[name] for run in runs]) for name in runs[0] if all(name in run for run in runs)}
    by_variable = defaultdict(list)
    for name, ratio in ratios.items():
        by_variable[name.partition("[")[0]].append(ratio)
    print("variable\telements\tscatter_over_error\tlargest\tp_of_largest")
    for name, values in by_variable.items():
        print(f"{name}\t{len(values)}\t{math.sqrt(statistics.fmean(values)):.2f}\t{math.sqrt(max(values)):.2f}"
              f"\t{chance_of_more(max(values), len(runs) - 1):.2g}")
    limit = FALSE_ALARMS / len(ratios)
    failed = [name for name, ratio in ratios.items() if chance_of_more(ratio, len(runs) - 1) < limit]
    print(f"\nAll {len(ratios)} quantities: {overall_ratio(runs, list(ratios)):.2f}"
          f" +- {error_of_overall_ratio(runs, list(ratios)):.2f}."
          f" With p below {limit:.2g}: {', '.join(failed) or 'none'}.")
    sys.exit(1 if failed else 0)


if __name__ == "__main__":
    main()
