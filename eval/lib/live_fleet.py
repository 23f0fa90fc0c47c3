"""A fleet of all programs, whose forecast has seen none of them."""
import shutil
from pathlib import Path

from lib.common import BIN, Command
from lib.fuzzbench import fit_without, split_by_program


def gather_targets(programs: list[Path], folder: Path) -> None:
    folder.mkdir()
    for program in programs:
        shutil.copy(program / "libfuzzer", folder / program.name)
        shutil.copytree(program / "seeds", folder / f"{program.name}_seed_corpus")
        (folder / f"{program.name}.options").write_text("[libfuzzer]\ntimeout = 1\ndetect_leaks = 0\n")
        if (program / "dict").exists():
            shutil.copy(program / "dict", folder / f"{program.name}.dict")


def fleet_command(programs: list[Path], data: Path, work: Path, each_s: float) -> Command:
    tables = split_by_program(data, work)
    forecast = fit_without(tables, [program.name for program in programs], work / "forecast.json")
    gather_targets(programs, work / "targets")
    return [BIN / "vpfuzz", "fleet", work / "targets", "--budget", f"{each_s * len(programs)}s",
            "--forecast", forecast, "--quiet"]
