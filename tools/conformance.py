"""Checks the passes against IREE's own tests and its C++ releases.

`nox -s conformance -- SHARED` builds the four environments and then runs this.
"""

import argparse
import os
import re
import shlex
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

FORM = "iree-dispatch-creation-form-dispatch-regions"
TODAY = "--policy=iree-3.14"

# Folder of IREE's tests, bindings, the tool's flags.
IREE_TESTS = [("2025-01", "iree-3.1", ""), ("2026-08", "iree-3.12", TODAY)]

# Reference release, the tool's bindings, its flags, corpus folder, passes, lowest verdict.
PARITY = [
    ("iree-3.1", "upstream", "", "upstream", "form", "equivalent"),
    ("iree-3.1", "upstream", "", "runnable", "form", "equivalent"),
    ("iree-3.1", "iree-3.1", "", "iree-3.1", "form", "identical"),
    ("iree-3.1", "iree-3.1", "", "iree-3.1", "form+clone", "equivalent"),
    ("iree-3.14", "iree-3.14", TODAY, "iree-3.14", "form", "equivalent"),
    ("iree-3.14", "iree-3.14", TODAY, "iree-3.14", "form+clone", "equivalent"),
    ("iree-3.14", "iree-3.14", TODAY, "upstream", "form", "equivalent"),
    ("iree-3.14", "iree-3.14", TODAY, "upstream", "form+clone", "equivalent"),
    ("iree-3.14", "upstream", TODAY, "upstream", "form", "same-groups"),
]


@dataclass(frozen=True)
class Check:
    name: str
    command: str


@dataclass(frozen=True)
class Workspace:
    shared: Path
    environments: Path

    def program(self, environment, name):
        return quote(self.environments / environment / "bin" / name)

    def tool(self, bindings, flags=""):
        return f"{self.program(bindings, 'iree-dispatch-opt')} {flags}".strip()

    def script(self, environment, name, folder, *flags):
        """Runs another of these tools on the files of a shared folder."""
        arguments = [Path(__file__).with_name(name), *flags, *mlir_files(self.shared / folder)]
        return f"{self.program(environment, 'python')} {' '.join(map(quote, arguments))}"

    def filecheck(self):
        upstream = self.environments / "upstream"
        return quote(next(upstream.glob("lib/*/site-packages/llvm/bin/FileCheck")))


def quote(path):
    return shlex.quote(str(path))


def mlir_files(folder):
    files = sorted(folder.glob("*.mlir"))
    if not files:
        sys.exit(f"error: no MLIR files in {folder}")
    return files


def run_lines(file):
    lines = re.findall(r"RUN:\s*(.*)", file.read_text())
    return "\n".join(lines).replace("\\\n", " ").splitlines()


def substitute(line, replacements):
    return re.sub("|".join(replacements), lambda match: replacements[match[0]], line)


def iree_test_checks(workspace):
    for folder, bindings, flags in IREE_TESTS:
        for file in mlir_files(workspace.shared / "iree-tests" / folder):
            replacements = {
                "iree-opt": workspace.tool(bindings, flags),
                "FileCheck": f"{workspace.filecheck()} --enable-var-scope",
                "%s": quote(file),
            }
            for number, line in enumerate(run_lines(file), 1):
                name = f"{folder}/{file.name}, RUN {number}, on {bindings}"
                yield Check(name, substitute(line, replacements))


def verdicts_to_reach(files, verdict):
    """The reference orders dead dimension ops by address: only static shapes can be identical."""
    if verdict != "identical":
        return {verdict: files}
    dynamic = [file for file in files if re.search(r"tensor<(\d+x)*\?", file.read_text())]
    return {verdict: [file for file in files if file not in dynamic], "equivalent": dynamic}


def parity_checks(workspace):
    for reference, bindings, flags, folder, passes, lowest in PARITY:
        corpus = mlir_files(workspace.shared / "corpus" / folder)
        for verdict, files in verdicts_to_reach(corpus, lowest).items():
            yield Check(
                f"parity {passes}, corpus/{folder}, on {bindings}, {verdict} to {reference}",
                f"{workspace.program(reference, 'python')} {quote(workspace.shared / 'parity')}"
                f" --tool {quote(workspace.tool(bindings, flags))} --passes {passes}"
                f" --at-least {verdict} {' '.join(map(quote, files))}",
            )


def verifies(workspace, file, bindings, reference, options):
    """A command that succeeds when regions were formed and the reference accepts them."""
    return (
        f"{workspace.tool(bindings)} --{FORM}={quote(options)} --mlir-print-op-generic"
        f" {quote(file)} | {workspace.program(reference, 'iree-opt')}"
        " | grep -c flow.dispatch.region | sed 's/$/ regions/'"
    )


def validity_checks(workspace):
    corpus = workspace.shared / "corpus"
    t5 = corpus / "upstream" / "t5_small_encoder.mlir"
    yield Check(
        "classic verifies: upstream/t5_small_encoder.mlir, aggressive",
        verifies(workspace, t5, "upstream", "iree-3.1", "aggressive-fusion=true"),
    )
    for file in mlir_files(corpus / "iree-3.14"):
        for name, value in (("default", "false"), ("aggressive", "true")):
            yield Check(
                f"classic verifies: iree-3.14/{file.name}, {name}",
                verifies(workspace, file, "iree-3.14", "iree-3.14", f"aggressive-fusion={value}"),
            )


def soundness_checks(workspace):
    for release in ("iree-3.1", "iree-3.14"):
        command = workspace.script(release, "fuzz.py", "hard-cases", "--passes=form+clone")
        yield Check(f"hard cases are sound, beside {release}", command)


def specialization_checks(workspace):
    for release in ("3.1", "3.14"):
        folder = f"corpus/stream-{release}"
        command = workspace.script(f"iree-{release}", "compare_specialization.py", folder)
        yield Check(f"specialization: {folder}", command)


def explanation_checks(workspace):
    for name in ("upstream", "iree-3.1", "iree-3.14"):
        command = workspace.script(name, "check_splits.py", f"corpus/{name}")
        yield Check(f"every split is explained: corpus/{name}", command)


def all_checks(workspace):
    yield from iree_test_checks(workspace)
    yield from validity_checks(workspace)
    yield from parity_checks(workspace)
    yield from soundness_checks(workspace)
    yield from specialization_checks(workspace)
    yield from explanation_checks(workspace)


def run(check):
    start = time.monotonic()
    done = subprocess.run(
        ["bash", "-o", "pipefail", "-c", check.command],
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
    )
    return done, time.monotonic() - start


def run_all(checks):
    """Prints a row a check, and then what each miss printed. Returns the number of misses."""
    width = max(len(check.name) for check in checks)
    misses = []
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        for check, (done, seconds) in zip(checks, pool.map(run, checks), strict=True):
            summary = done.stdout.strip().rpartition("\n")[2]
            result = "MISS" if done.returncode else "ok"
            print(f"{result:4}  {check.name:{width}}  {seconds:5.1f} s  {summary}", flush=True)
            if done.returncode:
                misses.append(f"\n{check.name}\n$ {check.command}\n{done.stdout}{done.stderr}")
    for miss in misses:
        print(miss[:6000])
    print(f"\n{len(checks) - len(misses)} of {len(checks)} checks passed")
    return len(misses)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", type=Path, help="the folder with parity, iree-tests and corpus")
    parser.add_argument(
        "--environments",
        type=Path,
        default=Path(__file__).parents[1] / ".nox" / "conformance" / "tmp",
        help="the folder with the virtual environments upstream, iree-3.1, iree-3.12, iree-3.14",
    )
    parser.add_argument("-k", default="", metavar="REGEX", help="run the checks with such a name")
    args = parser.parse_args()
    if not (args.environments / "upstream").is_dir():
        parser.error(f"no environments in {args.environments}; `nox -s conformance` builds them")
    workspace = Workspace(args.shared.absolute(), args.environments.absolute())
    chosen = [check for check in all_checks(workspace) if re.search(args.k, check.name)]
    if not chosen:
        parser.error(f"no check matches '{args.k}'")
    return 1 if run_all(chosen) else 0


if __name__ == "__main__":
    sys.exit(main())
