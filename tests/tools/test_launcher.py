import shutil
import socket
import subprocess
import sys
import urllib.request

import pytest

from tools import environment, launcher, serving


@pytest.fixture
def project(tmp_path, monkeypatch):
    """A checkout whose commands are recorded, not run. A command fails if it holds a word in `failing`."""

    class Project:
        root, commands, failing = tmp_path, [], {"importlib.metadata"}  # torch is not installed yet

        def installs(self):
            return [command.split(" install ")[1] for command in self.commands if " install " in command]

    def succeeds(*command, cwd, quiet=False):
        line = " ".join(map(str, command[1:]))
        Project.commands.append(line)
        if "-m venv" in line:
            for python in ("bin/python", "Scripts/python.exe"):
                (tmp_path / ".venv" / python).parent.mkdir()
                (tmp_path / ".venv" / python).touch()
        return not any(word in line for word in Project.failing)

    for name in ("requirements.txt", "pyproject.toml"):
        shutil.copy(launcher.ROOT / name, tmp_path)
    monkeypatch.setattr(environment, "succeeds", succeeds)
    monkeypatch.setattr(sys, "platform", "linux")
    return Project()


def test_a_second_run_installs_nothing_until_the_requirements_change(project):
    environment.ensure(project.root)
    torch, rest = project.installs()
    assert "+cpu --no-index" in torch and "requirements.txt" in rest
    project.commands.clear()
    environment.ensure(project.root)
    assert project.commands == []
    with (project.root / "requirements.txt").open("a", encoding="utf-8") as requirements:
        requirements.write("rich\n")
    environment.ensure(project.root)
    assert "requirements.txt" in project.installs()[-1]


def test_an_interrupted_install_starts_again_from_clean(project, capsys):
    project.failing.add("requirements.txt")
    with pytest.raises(environment.SetupError, match="run this again"):
        environment.ensure(project.root)
    (project.root / ".venv/half-written").touch()
    project.failing.remove("requirements.txt")
    assert environment.ensure(project.root).exists()
    assert "did not finish" in capsys.readouterr().err and not (project.root / ".venv/half-written").exists()


def test_a_venv_that_someone_else_made_is_never_deleted(project):
    (project.root / ".venv").mkdir()
    (project.root / ".venv/mine").touch()
    project.failing.add("import pip")
    with pytest.raises(environment.SetupError, match="Delete it"):
        environment.ensure(project.root)
    assert (project.root / ".venv/mine").exists()


def test_the_cuda_build_is_a_last_resort_and_its_cost_is_stated(project, capsys):
    project.failing.add("+cpu")
    environment.ensure(project.root)
    assert environment.TORCH_CPU_INDEX in project.installs()[1] and "3 GB" in capsys.readouterr().err


def test_an_old_python_gets_a_clear_line():
    pretend = "import runpy, sys; sys.version_info = (3, 8, 0); runpy.run_path('course.py', run_name='__main__')"
    ran = subprocess.run([sys.executable, "-c", pretend], cwd=launcher.ROOT, capture_output=True)
    assert ran.returncode == 2 and b"3.11 or newer, and this is 3.8" in ran.stderr and b"Traceback" not in ran.stderr


def test_a_busy_port_moves_the_book_and_it_stays_on_loopback(tmp_path, capsys):
    (tmp_path / "index.html").write_bytes(b"the book")
    with socket.create_server(("127.0.0.1", 0)) as busy, serving.serve(tmp_path, busy.getsockname()[1]) as server:
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        assert direct.open(f"http://127.0.0.1:{server.server_port}/").read() == b"the book"
        server.shutdown()
    assert server.server_address[0] == "127.0.0.1"
    assert f"is busy, so the book is on port {server.server_port}" in capsys.readouterr().err


def test_with_no_browser_the_address_is_printed(monkeypatch, capsys):
    monkeypatch.setattr(serving.webbrowser, "open", lambda address: False)
    serving.open_browser("http://127.0.0.1:8000/")
    assert "Paste this into one: http://127.0.0.1:8000/" in capsys.readouterr().err


def test_a_python_too_new_for_the_pinned_torch_gets_the_newest_cpu_build(project):
    project.failing |= {"(3, 15)", "--no-index"}
    environment.ensure(project.root)
    assert f"--no-deps torch --index-url {environment.TORCH_CPU_INDEX}" in project.installs()[1]
