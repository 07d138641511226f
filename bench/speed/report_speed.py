#!/usr/bin/python3
"""Measures what the summary of each run costs, and how long its report takes to draw in headless Chromium."""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[2] / "tests" / "report"))
from browser import Browser  # noqa: E402

PAINTED = "new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))"


def summarize(program: Path, run: Path, folder: Path) -> tuple[float, float]:
    """CPU seconds and peak MiB."""
    process = subprocess.Popen([program, run, "-o", folder, "--threads", "1", "--quiet", "--force"])
    _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        sys.exit(f"{run} could not be summarized")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def draw(browser: Browser, page: Path) -> tuple[float, float]:
    """Seconds from asking for the page to its first paint: on the clock, and of the CPU for its main thread."""
    browser.call("Performance.enable", timeDomain="threadTicks")
    start = time.monotonic()
    browser.open(page)
    browser.evaluate(PAINTED)
    elapsed = time.monotonic() - start
    metrics = {one["name"]: one["value"] for one in browser.call("Performance.getMetrics")["metrics"]}
    if browser.errors:
        sys.exit(f"{page} drew with errors: {browser.errors}")
    return elapsed, metrics["TaskDuration"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("summarize", type=Path, help="the executable codonbayes-summarize")
    parser.add_argument("runs", type=Path, nargs="+")
    arguments = parser.parse_args()
    print("run\tsummary_cpu_s\tsummary_MiB\treport_MB\tdraw_wall_s\tdraw_cpu_s")
    for run in arguments.runs:
        with tempfile.TemporaryDirectory() as scratch:
            seconds, memory = summarize(arguments.summarize, run, Path(scratch) / "out")
            page = Path(scratch) / "out" / "report.html"
            browser = Browser(Path(scratch) / "profile")
            elapsed, busy = draw(browser, page)
            browser.close()
            size = page.stat().st_size / 1e6
            print(f"{run.name}\t{seconds:.2f}\t{memory:.0f}\t{size:.2f}\t{elapsed:.2f}\t{busy:.2f}")


if __name__ == "__main__":
    main()
