"""The programs that do the same as one of our commands, on a gene of cases.py."""
import argparse
import shutil
import tempfile
from pathlib import Path

import fit_speed
import pairwise_speed
import sequence_speed
from ess import bulk_ess
from paml import PamlRun, run_paml
from programs import Job, bayescode_seconds_per_iteration, sketch_chain
from speed import COMPARISONS, existing, worst_ess

# BayesCode would need hours for each gene's ESS. This is the best that it reached in long runs on real genes.
BAYESCODE_ESS_PER_ITERATION = 0.065
SEQUENCE_CASES = {"gtr --gamma 4": "gtr:gamma=4", "m0 --clock global": "m0:clock=global"}
PAIRWISE = {pairwise_speed.COUNTING: ("yn00", pairwise_speed.YN00), "ml": ("codeml", pairwise_speed.CODEML)}


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--paml", type=existing, help="the folder with PAML's bin/, such as /usr/lib/paml")
    parser.add_argument("--limit", type=int, default=60, help="CPU seconds after which PAML is stopped [%(default)s]")
    parser.add_argument("--bayescode", type=existing, help="the folder of BayesCode's executables")
    parser.add_argument("--sketch", type=existing, help="the executable of the one-file mutsel sampler")


def run_paml_for(choice: str, gene: Path, folder: Path, options: argparse.Namespace) -> tuple[str, PamlRun] | None:
    """`choice` is the value of --model or --methods, with the options after it."""
    model = choice.removesuffix(" --foreground t1")  # The first sequence, which fit_speed marks.
    if model in fit_speed.NSSITES:
        fit_speed.write_inputs(gene, model, folder)
        return "codeml", fit_speed.run_codeml(options.paml / "bin" / "codeml", model, folder, limit=options.limit)
    if choice in SEQUENCE_CASES:
        case = sequence_speed.parse_case(SEQUENCE_CASES[choice])
        sequence_speed.write_inputs(gene / "alignment.fasta", gene / "tree.nwk", case, folder)
        program, control = sequence_speed.paml_control(case, options.paml)
        control["method"] = int("clock" not in case.options)
    elif choice in PAIRWISE:
        shutil.copy(gene / "alignment.phy", folder / "gene.phy")
        program, control = PAIRWISE[choice]
    else:
        return None
    return program, run_paml(options.paml / "bin" / program, control, folder, options.limit)


def speed_over_paml(choice: str, gene: Path, seconds: float, options: argparse.Namespace) -> str:
    with tempfile.TemporaryDirectory() as folder:
        found = run_paml_for(choice, gene, Path(folder), options) if options.paml else None
    if found is None:
        return ""
    program, run = found
    return f"{program} {'>' if run.stopped else ''}{run.cpu_seconds / max(seconds, 1e-3):.3g}"


def speed_over_samplers(job: Job, ess_per_second: float, options: argparse.Namespace) -> str:
    """`ess_per_second` is of the worst of the quantities that speed.py compares."""
    comparison = COMPARISONS[job.model]
    ratios = []
    if options.bayescode:
        seconds = bayescode_seconds_per_iteration(options.bayescode / comparison.bayescode, job, iterations=1)
        ratios.append(f"BayesCode {ess_per_second * seconds / BAYESCODE_ESS_PER_ITERATION:.0f}")
    if options.sketch and job.model == "mutsel":
        chain = sketch_chain(options.sketch, job)
        theirs = worst_ess(chain, comparison.quantities, bulk_ess)[0] / chain.cpu_seconds
        ratios.append(f"sketch {ess_per_second / theirs:.3g}")
    return ", ".join(ratios)
