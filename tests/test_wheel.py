"""The package as a user gets it: from a wheel, away from the checkout, with no network."""

import os
import subprocess
import sys

import pytest

from tools.launcher import ROOT

pytestmark = pytest.mark.extra

# Python imports sitecustomize at start-up, so this also guards each notebook's kernel.
NO_NETWORK = """
import sys

def refuse(event, arguments):
    if event == "socket.getaddrinfo":
        host = arguments[0]
    elif event == "socket.connect" and isinstance(arguments[1], tuple):
        host = arguments[1][0]
    else:
        return
    if host not in ("127.0.0.1", "::1", "localhost", None):
        raise RuntimeError("no network")

sys.addaudithook(refuse)
"""


@pytest.fixture(scope="module")
def python(tmp_path_factory):
    """Run Python in a folder of its own, with the wheel ahead of the checkout on its path."""
    home = tmp_path_factory.mktemp("elsewhere")
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", home], cwd=ROOT, check=True)
    [wheel] = home.glob("*.whl")
    install = [sys.executable, "-m", "pip", "install", "-q", "--no-deps", "--no-index", "--target", home / "site"]
    subprocess.run([*install, wheel], check=True)
    (home / "site/sitecustomize.py").write_text(NO_NETWORK, encoding="utf-8")
    settings = {"PYTHONPATH": str(home / "site"), "ATEN_CPU_CAPABILITY": "default", "OMP_NUM_THREADS": "1"}
    environment = {name: value for name, value in os.environ.items() if name != "ATTNCOURSE_DATA"} | settings

    def run(*arguments):
        return subprocess.run(
            [sys.executable, *arguments], cwd=home, env=environment, capture_output=True, encoding="utf-8"
        )

    run.home = home
    return run


def test_the_wheel_is_what_runs_and_the_guard_bites(python):
    assert python("-c", "import attncourse; print(attncourse.__file__)").stdout.startswith(str(python.home))
    assert "no network" in python("-c", "import sys; sys.audit('socket.getaddrinfo', 'elsewhere')").stderr


def test_translate_and_plot(python):
    ran = python("site/bin/attncourse", "translate", "please turn off the kitchen lights", "--plot", "map.png")
    assert ran.returncode == 0 and "रसोई" in ran.stdout and (python.home / "map.png").is_file()


def test_every_notebook_gives_its_saved_outputs_on_plain_processor_instructions(python):
    assert python("-m", "attncourse", "start", "--no-launch").returncode == 0
    copied = {path.relative_to(python.home / "my-course") for path in python.home.glob("my-course/**/*.*")}
    originals = [
        *ROOT.glob("notebooks/*.ipynb"),
        *ROOT.glob("notebooks/exercises/*.ipynb"),
        *ROOT.glob("notebooks/diagrams/*"),
    ]
    assert copied == {path.relative_to(ROOT / "notebooks") for path in originals}
    ran = python("-m", "pytest", "-q", "--nbval", "--nbval-current-env", "my-course")
    assert ran.returncode == 0, ran.stdout[-4000:]
