"""Make .venv and install the course into it, with the CPU build of torch. Needs only the standard library."""

import hashlib
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

TORCH_CPU_INDEX = "https://download.pytorch.org/whl/cpu"
READY = "attncourse-ready"  # holds a digest of what was installed
UNFINISHED = "attncourse-unfinished"  # marks a .venv that this script began, and so may delete


class SetupError(Exception):
    """A step failed. The message says how to go on."""


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def succeeds(*command: str | Path, cwd: Path, quiet: bool = False) -> bool:
    output = subprocess.DEVNULL if quiet else None
    try:
        return subprocess.run(command, cwd=cwd, stdout=output, stderr=output, check=False).returncode == 0
    except OSError:
        return False


def ensure(root: Path) -> Path:
    """Return the environment's Python, installing first if the requirements have changed or never finished."""
    venv = root / ".venv"
    python = venv / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    requirements = (root / "requirements.txt").read_text(encoding="utf-8")
    digest = hashlib.sha256(bytes(root) + requirements.encode() + (root / "pyproject.toml").read_bytes()).digest()
    if python.exists() and (venv / READY).exists() and (venv / READY).read_bytes() == digest:
        return python

    if (venv / UNFINISHED).exists():
        say("The last install did not finish. Starting it again; what pip has downloaded is reused.")
        shutil.rmtree(venv)
    if not venv.exists() or not any(venv.iterdir()):
        _create(venv, root)
    elif not succeeds(python, "-c", "import pip, sys; sys.exit(sys.version_info < (3, 11))", cwd=root, quiet=True):
        raise SetupError(f"{venv} has no working Python 3.11 or newer with pip. Delete it, and run this again.")

    say("Installing the course into .venv. This happens once, and takes a few minutes and about 2 GB.")
    _install_torch(python, re.findall(r"^torch==([\d.]+)", requirements, re.MULTILINE)[0], root)
    if not succeeds(python, "-m", "pip", "install", "--quiet", "-r", "requirements.txt", cwd=root):
        raise SetupError("pip could not install the course; see above. Check your connection, and run this again.")
    (venv / READY).write_bytes(digest)
    (venv / UNFINISHED).unlink(missing_ok=True)
    return python


def _create(venv: Path, root: Path) -> None:
    venv.mkdir(exist_ok=True)
    (venv / UNFINISHED).touch()
    if not succeeds(sys.executable, "-m", "venv", venv, cwd=root):
        raise SetupError("Python could not make .venv. On Debian or Ubuntu, install python3-venv and run this again.")


def _install_torch(python: Path, version: str, root: Path) -> None:
    """On Linux the default torch brings CUDA, so look for the CPU build first. Elsewhere the default will do."""
    pinned = succeeds(python, "-c", "import sys; sys.exit(sys.version_info >= (3, 15))", cwd=root)  # as in requirements
    wanted = version if pinned else ""
    has_it = f"import importlib.metadata as m, sys; sys.exit(not m.version('torch').startswith({wanted!r}))"
    if sys.platform != "linux" or succeeds(python, "-c", has_it, cwd=root, quiet=True):
        return
    install = (python, "-m", "pip", "install", "--quiet", "--no-deps", f"torch=={version}+cpu" if pinned else "torch")
    if succeeds(*install, "--no-index", cwd=root, quiet=True):  # a wheel in a folder that pip is set to search
        return
    if not succeeds(*install, "--index-url", TORCH_CPU_INDEX, "--retries", "1", cwd=root):
        say("The CPU build of torch cannot be had. Taking the default build, which adds about 3 GB of CUDA libraries.")
