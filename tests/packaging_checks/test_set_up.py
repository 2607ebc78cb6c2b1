import shutil
import subprocess
import sys
from importlib.util import module_from_spec, spec_from_file_location
from types import SimpleNamespace

import pytest


@pytest.fixture
def fresh(root, tmp_path, monkeypatch):
    """run.py in a new checkout. Commands are listed in `.commands`, and any that holds `.failing` fails."""
    for name in ("run.py", "pyproject.toml", "constraints.txt"):
        shutil.copy(root / name, tmp_path)
    spec = spec_from_file_location("run", tmp_path / "run.py")
    spec.loader.exec_module(run := module_from_spec(spec))
    run.commands, run.failing = [], None

    def call(command, cwd=None):
        run.commands.append(line := " ".join(map(str, command)))
        if "-m venv" in line:
            run.SCRIPTS.mkdir(parents=True)
            run.PYTHON.touch()
        return int(run.failing is not None and run.failing in line)

    run.subprocess = SimpleNamespace(call=call, run=lambda *_, **__: subprocess.CompletedProcess([], 0, ""))
    run.shutil = SimpleNamespace(which=lambda name: None)
    monkeypatch.setenv("QT_QPA_PLATFORM", "offscreen")
    return run


def installs(run):
    return sum("pip install" in line for line in run.commands)


def test_the_first_run_installs_then_opens_the_example_and_the_second_only_opens(fresh):
    assert fresh.main([]) == 0
    making, installing, compiling, opening = fresh.commands
    assert "-m venv" in making and "--constraint constraints.txt" in installing
    assert compiling.endswith("-m compileall -q models desktop resources")
    assert opening.endswith("-m tokenworth_desktop --example")
    fresh.main([])
    assert fresh.commands[4:] == [opening]


def test_changed_constraints_are_installed_into_the_same_environment(fresh):
    fresh.main([])
    (fresh.ROOT / "constraints.txt").write_bytes(b"numpy==2.0.0\n")
    fresh.main([])
    assert installs(fresh) == 2
    assert sum("-m venv" in line for line in fresh.commands) == 1


def test_a_failed_install_says_so_and_is_tried_again(fresh):
    fresh.failing = "pip install"
    with pytest.raises(SystemExit, match="Could not install the libraries"):
        fresh.main([])
    fresh.failing = None
    fresh.main([])
    assert installs(fresh) == 2


def test_pytest_gets_the_arguments_and_gives_the_status(fresh):
    fresh.failing = "-m pytest"
    assert fresh.main(["test", "-k", "quote"]) == 1
    assert fresh.commands[-1].endswith("-m pytest -k quote")
    assert any(line.endswith("--editable .[test]") for line in fresh.commands)


@pytest.mark.parametrize(("user", "start"), [(0, "env "), (1000, "sudo env ")])
def test_debian_gets_only_what_it_lacks(fresh, user, start):
    listed = [
        f"installed {name} " for name in fresh.DEBIAN_PACKAGES if name not in ("libegl1", "libglib2.0-0")
    ]
    listed += ["installed libglib2.0-0t64 libglib2.0-0 (= 2.84), other", "config-files libegl1 "]
    fresh.subprocess.run = lambda *_, **__: subprocess.CompletedProcess([], 0, "\n".join(listed))
    fresh.sys = SimpleNamespace(platform="linux", version_info=sys.version_info)
    fresh.os, fresh.shutil.which = SimpleNamespace(geteuid=lambda: user), lambda name: name
    fresh.find_spec = lambda name: None
    fresh.install_debian_packages()
    assert fresh.commands[-1].startswith(start)
    assert fresh.commands[-1].endswith(
        f"--no-install-recommends libegl1 python3.{sys.version_info.minor}-venv"
    )
