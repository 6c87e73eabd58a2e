"""For the scripts that run the installed commands and print a table for the docs."""

import subprocess
import sysconfig
from pathlib import Path


def output_of(program: str, *arguments: str | Path) -> str:
    """Runs a command of this Python's environment."""
    command = [Path(sysconfig.get_path("scripts"), program), *arguments]
    return subprocess.run(command, stdout=subprocess.PIPE, check=True, encoding="utf-8").stdout


def print_header(*titles: str) -> None:
    print_row(*titles)
    print_row(*("---" for _ in titles))


def print_row(*cells: object) -> None:
    print(f"| {' | '.join(map(str, cells))} |", flush=True)
