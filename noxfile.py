"""The test matrix. `pip install 'nox[uv]' && nox` runs all of it but `conformance`."""

import os
import shutil
import tempfile
from pathlib import Path

import nox

ROOT = Path(__file__).parent
EXAMPLE = ROOT / "examples" / "networks" / "tiny_mlp.mlir"

# What each set of bindings adds to the project.
BINDINGS = {
    "upstream": [],
    "iree-3.1": ["iree-base-compiler==3.1.0"],
    # IREE's 2026-08 tests use syntax that 3.13 changed.
    "iree-3.12": ["iree-base-compiler==3.12.0"],
    "iree-3.14": [".[iree,dask]", "iree-base-compiler==3.14.0"],
}

SUITES_OF_IREES_PASSES = [
    *("test/dispatch_creation", "test/form_dispatch_regions"),
    *("test/clone_producers", "test/specialize_dispatches"),
]

# Other projects' bindings, by their rows in docs/hosts.md.
HOSTS = {"torch-mlir": "torch-mlir==20261001", "jaxlib": "jaxlib==0.10.2"}

nox.options.default_venv_backend = "uv"
nox.options.download_python = "never"
nox.options.error_on_missing_interpreters = False
# uv leaves this out by default, and each of the many short processes would pay for it.
os.environ["UV_COMPILE_BYTECODE"] = "1"


@nox.session
def lint(session):
    session.install(".", "mypy", "ruff")
    session.run("ruff", "check")
    session.run("ruff", "format", "--check")
    session.run("mypy")


@nox.session
@nox.parametrize("bindings", ["upstream", "iree-3.1", "iree-3.14"], ids=["upstream", "3.1", "3.14"])
def test(session, bindings):
    """Every test, with LLVM's FileCheck."""
    session.install(".[test]", *BINDINGS[bindings])
    session.run("pytest", "-n", "auto", *session.posargs, env={"FILECHECK": "llvm"})


@nox.session
@nox.parametrize("release", ["iree-3.1", "iree-3.14"], ids=["3.1", "3.14"])
def reference(session, release):
    """The passes' lit tests on the real `iree-opt`, which shows that they expect what IREE does."""
    session.install(".", "lit==23.*", *BINDINGS[release])
    session.run("lit", "--param=reference", "-sv", *SUITES_OF_IREES_PASSES)


@nox.session
def python_filecheck(session):
    """The lit tests on upstream bindings, with the `filecheck` package."""
    session.install(".[test]")
    session.run("pytest", "-n", "auto", "-m", "lit", *session.posargs, env={"FILECHECK": "python"})


@nox.session
def shipping(session):
    """PyTorch's models, and a build for aarch64 under an emulator."""
    # The tests import a small part of PyTorch, so only that is compiled.
    session.env.update(UV_COMPILE_BYTECODE="0", PYTHONDONTWRITEBYTECODE="")
    session.install("pip")
    # Unlike uv, pip follows the user's settings, which can point to PyTorch's small CPU build.
    pip = "python", "-m", "pip", "install", "--quiet", "--no-deps", "--no-compile"
    session.run(*pip, "torch==2.13.0")
    session.install(".[test,torch]", "transformers", *BINDINGS["iree-3.14"])
    arm = Path(session.create_tmp(), "aarch64").absolute()
    for_arm = "--python-platform=aarch64-manylinux_2_28", "--no-deps", f"--target={arm}"
    session.install(*for_arm, "iree-base-runtime==3.14.*")
    files = "test/compile", "test/test_docs.py"
    env = {"AARCH64_TOOLS": str(arm / "iree" / "_runtime_libs")}
    session.run("pytest", *files, "-k", "pytorch or aarch64", *session.posargs, env=env)


@nox.session(tags=["hosts"])
@nox.parametrize("host", list(HOSTS), ids=list(HOSTS))
def hosts(session, host):
    """The table of docs/hosts.md, on bindings from PyPI."""
    session.install(HOSTS[host], "numpy", "PyYAML", "pytest")
    check_host(session, host)


@nox.session(tags=["hosts"], venv_backend="micromamba|mamba|conda")
def conda_host(session):
    """The same on the oldest MLIR."""
    packages = "mlir-python-bindings=19.1.7", "python=3.12", "pytest"
    session.conda_install(*packages, channel="conda-forge")
    check_host(session, "MLIR 19")


def check_host(session, host):
    session.install("--no-deps", ".", "msgspec", "tomlkit", "tqdm")
    session.run("pytest", "test/hosts", env={"HOST": host, "PYTEST_ADDOPTS": ""})


@nox.session(python=["3.11", "3.13"])
@nox.parametrize("source", ["wheel", "git"], ids=["wheel", "git"])
def install(session, source):
    """Installs a wheel, or the last commit, and uses it away from the checkout."""
    with tempfile.TemporaryDirectory() as folder, session.chdir(folder):
        if source == "wheel":
            session.run("uv", "build", "--quiet", "--out-dir", folder, str(ROOT), external=True)
            session.install(*map(str, Path(folder).glob("*.whl")))
        else:
            session.install(f"git+{ROOT.as_uri()}")
        shutil.copy(EXAMPLE, "in.mlir")
        form = "--iree-dispatch-creation-form-dispatch-regions"
        session.run("iree-dispatch-opt", form, "in.mlir", "-o", "out.mlir", "--report=x.html")
        if "flow.dispatch.region" not in Path("out.mlir").read_text():
            session.error("no region was formed")
        if "</html>" not in Path("x.html").read_text(encoding="utf-8"):
            session.error("the report is not a whole page")
        session.run("iree-dispatch-opt", "in.mlir", "-o", "out.mlir", "--report=x.json")
        session.run("iree-dispatch-diff", "x.json", "x.json")


@nox.session(default=False)
def conformance(session):
    """Parity with IREE's releases. `nox -s conformance -- PATH` adds IREE's own tests."""
    environments = Path(session.create_tmp())
    for name, packages in BINDINGS.items():
        folder = str(environments / name)
        session.run("uv", "venv", "--quiet", "--clear", folder, external=True)
        session.install("--python", folder, ".", *packages)
    session.run(
        "python", "tools/conformance.py", f"--environments={environments}", *session.posargs
    )
