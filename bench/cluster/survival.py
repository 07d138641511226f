#!/usr/bin/python3
"""Kills runs and batches and fills their disk, and checks that repeating the command gives the unbroken result."""
import argparse
import itertools
import random
import re
import shutil
import signal
import subprocess
import tempfile
import time
from collections import Counter
from pathlib import Path

from jobs import Ended, Job, expect, finish, parse_arguments, simulate

MODELS = ["mutsel", "mutsel-ne", "dp-omega", "m2a"]
KILLED = -signal.SIGKILL
RESUMABLE = 75


def same_group(first: Path, second: Path, group: str) -> bool:
    compared = subprocess.run(["h5diff", "--compare", first, second, group], capture_output=True, text=True)
    # It exits with 0 for arrays of different shapes. A dimension without labels is an empty dataset.
    return compared.returncode == 0 and all("empty dataset" in line for line in compared.stdout.splitlines())


def names_in(folder: Path) -> set[Path]:
    """Without what a killed batch can leave: a table's hidden temporary, and an empty lock."""
    return {file.relative_to(folder) for file in folder.rglob("[!.]*") if file.name != "lock"}


def expect_same_results(folder: Path) -> None:
    """Of out/ and unbroken/: the runs' draws and states to the bit, all tables, and no file left behind."""
    unbroken, out = folder / "unbroken", folder / "out"
    expect(names_in(unbroken) == names_in(out), f"only one has {names_in(unbroken) ^ names_in(out)}")
    for name in names_in(unbroken):
        if name.suffix == ".h5":
            for group in ("/posterior", "/states", "/checkpoint"):
                expect(same_group(unbroken / name, out / name, group), f"{name}{group} differs")
        elif name.suffix == ".tsv":
            expect((unbroken / name).read_bytes() == (out / name).read_bytes(), f"{name} differs")


def start_afresh(command: str, folder: Path) -> Ended:
    """Makes unbroken/, and leaves no out/."""
    for name in ("out", "unbroken"):
        shutil.rmtree(folder / name, ignore_errors=True)
    ended = finish(command + " --threads 1", folder, (0, RESUMABLE))
    (folder / "out").rename(folder / "unbroken")
    return ended


def kill_at_random(model: str, kills: int, folder: Path, chance: random.Random) -> Counter[str]:
    """With the automatic warm-up and the stopping rule. The summarizer reads some of the runs meanwhile."""
    counts: Counter[str] = Counter()
    while counts["kills"] < kills:
        command = (f"codonbayes run gene.fasta tree.nwk -o out/r.h5 --model {model} --chains 2 --target-ess 50 "
                   f"--max-draws 200 --seed {chance.randrange(10**9)}")
        unbroken = start_afresh(command, folder)
        longest_life = 0.1 + unbroken.wall_seconds / 8
        while True:
            threads, interval = chance.randint(1, 3), chance.choice([0, 0.05])
            job = Job(f"{command} --threads {threads} --checkpoint-every {interval}", folder)
            time.sleep(chance.uniform(0, longest_life))
            if chance.random() < 0.15 and (folder / "out/r.h5").exists():
                read = finish("codonbayes-summarize out/r.h5 -o summary --force --threads 1", folder, (0, 2))
                expect(read.status == 0 and "damaged" not in read.log or "warm-up" in read.log, read.log)
                counts["summaries"] += 1
            warned = chance.random() < 0.4  # As a scheduler does, which aims the kill at the last merge.
            if warned:
                job.send(signal.SIGTERM)
                time.sleep(chance.uniform(0, 0.06))
            job.send(signal.SIGKILL)
            ended = job.wait()
            expect(ended.status in (0, RESUMABLE, KILLED, -signal.SIGTERM) and "notice" not in ended.log, ended.log)
            if ended.status == KILLED:
                counts["kills"] += 1
                counts["kills after SIGTERM"] += warned
                counts["kills in mid-file"] += (folder / "out/r.h5.parts/writing").exists()
            elif ended.status >= 0 and "Stopped by" not in ended.log:
                break
        expect(ended.status == unbroken.status, ended.log)
        expect_same_results(folder)
        counts["runs"] += 1
    return counts


def fail_at_each_point(command: str, fault: str, folder: Path, library: Path) -> Counter[str]:
    counts: Counter[str] = Counter()
    start_afresh(command, folder)
    for point in itertools.count(1):
        shutil.rmtree(folder / "out", ignore_errors=True)
        broken = Job(f"{command} --threads {1 + point % 2}", folder,
                     {"LD_PRELOAD": str(library), "FAULT": fault, "FAULT_AT": str(point)}).wait()
        operation = re.search(r"fault: (\w+)", broken.log)
        if not operation:
            break
        counts[operation[1]] += 1
        named = re.search(r"error: .*out", broken.log) is not None
        expect(broken.status == KILLED if fault == "kill" else broken.status == 1 and named,
               f"exit status {broken.status}\n{broken.log}")
        repeated = finish(f"{command} --threads {2 - point % 2}", folder)
        expect("notice" not in repeated.log, broken.log + repeated.log)
        expect_same_results(folder)
    expect(counts["rename"] > 0, f"{library} has no effect")
    return counts


def report(title: str, counts: Counter[str]) -> None:
    print(f"{title}: none lost, none different ({', '.join(f'{n} {name}' for name, n in counts.items())})", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=200, help="at random moments, over all models")
    parser.add_argument("--faults", nargs="*", default=["kill", "full", "once"], help="to try at each point")
    parser.add_argument("--models", nargs="*", default=MODELS, help="of single runs")
    parser.add_argument("--seed", type=int, default=1)
    arguments = parse_arguments(parser)
    chance = random.Random(arguments.seed)
    short = "--chains 2 --warmup 2 --draws 4 --seed 1"
    commands = [f"codonbayes run gene.fasta tree.nwk -o out/r.h5 --model {model} {short} --checkpoint-every 0"
                for model in arguments.models]
    commands += [f"codonbayes batch genes tree.nwk -o out --model {options}"
                 for options in (f"site-omega {short}", "m0,m1a")]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "genes").mkdir()
        simulate(folder, "gene.fasta", taxa=5, sites=20)
        simulate(folder, "genes/one.fasta", taxa=5, sites=10)
        for model in arguments.models if arguments.kills else []:
            report(model, kill_at_random(model, -(-arguments.kills // len(arguments.models)), folder, chance))
        for command, fault in itertools.product(commands, arguments.faults):
            words = command.split()
            report(f"{words[1]} {words[7]}, {fault}",
                   fail_at_each_point(command, fault, folder, arguments.binaries / "libfaults.so"))


if __name__ == "__main__":
    main()
