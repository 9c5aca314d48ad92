"""The learner's own copy of the notebooks."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

from attncourse.errors import CourseError


def course_notebooks() -> Path:
    """A wheel holds the notebooks inside the package; a checkout holds them beside it."""
    package = Path(__file__).parent
    return package / "notebooks" if (package / "notebooks").is_dir() else package.parent / "notebooks"


def copy_notebooks(folder: Path) -> tuple[list[Path], list[Path]]:
    """Copy what `folder` lacks. Returns the files added, and those that were there already and left alone."""
    if folder.exists() and not folder.is_dir():
        raise CourseError(f"{folder} is a file. Name a folder for your notebooks.")
    originals = course_notebooks()
    added: list[Path] = []
    kept: list[Path] = []
    for original in sorted(originals.rglob("*")):
        relative = original.relative_to(originals)
        if original.is_dir() or any(part.startswith((".", "_")) for part in relative.parts):
            continue
        copy = folder / relative
        if os.path.lexists(copy):
            kept.append(copy)
            continue
        copy.parent.mkdir(parents=True, exist_ok=True)
        partial = copy.with_name(f".{copy.name}.partial")  # a half-written copy must not pass for the learner's own
        partial.write_bytes(original.read_bytes())
        partial.replace(copy)
        added.append(copy)
    return added, kept


def run_jupyterlab(folder: Path) -> None:
    """Run JupyterLab on loopback until it is stopped. It finds a free port itself, and prints its address."""
    command = [sys.executable, "-m", "jupyterlab", "--ip=127.0.0.1", "--log-level=WARN"]
    command += ["--LabApp.news_url=None", "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate"]
    if hasattr(os, "geteuid") and os.geteuid() == 0:  # as in a container, where JupyterLab would refuse to start
        command.append("--allow-root")
    path = os.pathsep.join([str(Path(sys.executable).parent), *os.get_exec_path()])  # for `attncourse` in its terminal
    # In a session of its own it misses Ctrl-C, and gets SIGTERM from us instead, on which it closes its kernels first.
    environment = os.environ | {"PATH": path}
    lab = subprocess.Popen(command, cwd=folder, stdin=subprocess.DEVNULL, env=environment, start_new_session=True)
    stopping = False

    def stop(*_: object) -> None:
        nonlocal stopping
        if not stopping:
            stopping = True
            lab.terminate()

    for name in ("SIGINT", "SIGTERM", "SIGHUP"):
        if hasattr(signal, name):
            signal.signal(getattr(signal, name), stop)
    while lab.poll() is None:  # a blocking wait would sleep through a signal that one of NumPy's threads took
        time.sleep(0.1)
    if lab.returncode and not stopping:
        raise CourseError("JupyterLab stopped with the error above. Any notebook editor can open your notebooks.")
