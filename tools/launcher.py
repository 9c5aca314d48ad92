"""The commands of course.py."""

import argparse
import os
import signal
import subprocess
from collections.abc import Sequence
from pathlib import Path

from tools import environment, serving
from tools.environment import SetupError, say

ROOT = Path(__file__).resolve().parent.parent
SITE = ROOT / "_build" / "html"
JUPYTER_BOOK = "from jupyter_book.cli.main import main; main()"  # it has no `python -m` form


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(
        prog="python course.py",
        description="With no command: set up .venv, build the book, serve it, and open JupyterLab on my-course/.",
    )
    parser.add_argument("--port", type=int, default=8000, help="for the book (default: 8000, or any free port)")
    commands = parser.add_subparsers(dest="command")
    commands.add_parser("setup", help="only set up .venv")
    commands.add_parser("build", help="set up, and build the book into _build/html")
    tests = commands.add_parser("test", help="set up, and run the unit tests and every notebook")
    tests.add_argument("--all", action="store_true", help="add what needs a download or a browser; fail on a skip")
    arguments = parser.parse_args(argv)
    if not 0 <= arguments.port <= 65535:
        parser.error("--port needs a number from 0 to 65535")
    try:
        python = environment.ensure(ROOT)
        if arguments.command == "setup":
            say(f"Ready. The course's Python is {python}")
        elif arguments.command == "build":
            build(python)
        elif arguments.command == "test":
            return test(python, everything=arguments.all)
        else:
            return open_course(python, arguments.port)
    except (SetupError, OSError) as error:
        say(str(error))
        return 2
    except KeyboardInterrupt:
        say("\nStopped. Run the same command to go on.")
        return 130
    return 0


def build(python: Path) -> None:
    say("Building the book.")
    command = [str(python), "-c", JUPYTER_BOOK, "build", ".", "-W", "--keep-going", "-q"]
    if subprocess.run(command, cwd=ROOT, stdout=subprocess.DEVNULL, check=False).returncode:
        raise SetupError("The book did not build; see above. If you changed no page, delete _build and try again.")
    say(f"The book is in {SITE}")


def test(python: Path, *, everything: bool) -> int:
    command = [str(python), "-m", "pytest", "-n", "2", "--dist", "loadfile", *(["--all"] if everything else [])]
    settings = {"OMP_NUM_THREADS": "1", "PYTHONWARNDEFAULTENCODING": "1"}  # one thread for each of the two workers
    return subprocess.run(command, cwd=ROOT, env=os.environ | settings, check=False).returncode


def open_course(python: Path, port: int) -> int:
    build(python)
    server = serving.serve(SITE, port)
    address = f"http://127.0.0.1:{server.server_port}/"
    say(f"Read the book at {address}")
    serving.open_browser(address)
    lab = subprocess.Popen([python, "-m", "attncourse", "start", "my-course"], cwd=ROOT)
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, lambda *_: lab.terminate())
    status = lab.wait()
    server.shutdown()
    say("Stopped. Your notebooks are in my-course. Run `python course.py` to go on.")
    return status
