"""Runs one of PAML's programs from a control file."""
import re
from dataclasses import dataclass
from pathlib import Path

from programs import timed

Control = dict[str, object]


@dataclass
class PamlRun:
    cpu_seconds: float
    stopped: bool
    results: str

    @property
    def log_likelihood(self) -> float:
        """Summed over the genes that were fitted apart."""
        found = re.findall(r"lnL\(.*\):\s*(\S+)", self.results)
        return sum(map(float, found)) if found and not self.stopped else float("nan")


def write_control(control: Control, folder: Path) -> None:
    (folder / "paml.ctl").write_text("".join(f"{name} = {value}\n" for name, value in control.items()))


def run_paml(program: Path, control: Control, folder: Path, limit: int = 0) -> PamlRun:
    """On gene.phy. It is stopped at a limit of CPU seconds, if there is one."""
    write_control({"seqfile": "gene.phy", "outfile": "paml.txt", "noisy": 0, **control}, folder)
    script = f'ulimit -t {limit or "unlimited"}; "$0" paml.ctl || {{ [ $? = 137 ] && echo stopped; }}'
    run = timed(["sh", "-c", script, program.absolute()], str(folder))
    return PamlRun(run.cpu_seconds, run.output.endswith("stopped\n"), (folder / "paml.txt").read_text())
