"""Sets Tokenworth up in .venv, then opens or checks it. Needs only Python 3.11 or later.

python run.py                   open the app on the worked example
python run.py FILE              open a case, a quote or a file to import
python run.py test [ARGUMENTS]  run the tests; the arguments go to pytest
python run.py lint              check style, types and layers
"""

import hashlib
import os
import shutil
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
SCRIPTS = VENV / ("Scripts" if os.name == "nt" else "bin")
PYTHON = SCRIPTS / ("python.exe" if os.name == "nt" else "python")
OLDEST_PYTHON = (3, 11)
# What Qt loads, with or without a screen, and fonts for the window and for Chinese, Japanese and Korean in PDFs.
DEBIAN_PACKAGES = (
    "libdbus-1-3", "libegl1", "libfontconfig1", "libgl1", "libglib2.0-0", "libx11-xcb1", "libxcb-cursor0",
    "libxcb-icccm4", "libxcb-image0", "libxcb-keysyms1", "libxcb-randr0", "libxcb-render-util0", "libxcb-shape0",
    "libxcb-shm0", "libxcb-sync1", "libxcb-util1", "libxcb-xfixes0", "libxcb-xkb1", "libxkbcommon-x11-0",
    "libxkbcommon0", "fonts-dejavu-core", "fonts-wqy-microhei",
)  # fmt: skip
LINTERS = (("ruff", "check"), ("ruff", "format", "--check"), ("mypy",), ("lint-imports",))


def main(arguments):
    command = arguments[0] if arguments else ""
    if command in ("-h", "--help"):
        print(__doc__)
        return 0
    if sys.version_info < OLDEST_PYTHON:
        sys.exit(f"Tokenworth needs Python 3.11 or later, and this is {sys.version.split()[0]}.")
    if command == "test":
        set_up("test")
        return subprocess.call([PYTHON, "-m", "pytest", *arguments[1:]], cwd=ROOT)
    if command == "lint":
        set_up("lint")
        return max(subprocess.call([SCRIPTS / tool, *options], cwd=ROOT) for tool, *options in LINTERS)
    set_up()
    if not has_screen():
        sys.exit(
            f"There is no screen for the window. The command line is ready: {SCRIPTS / 'tokenworth'} --help"
        )
    return subprocess.call([PYTHON, "-m", "tokenworth_desktop", *(arguments or ["--example"])])


def set_up(extra=""):
    install_debian_packages()
    stamp = VENV / f"installed-{extra or 'app'}"
    if PYTHON.exists() and stamp.exists() and stamp.read_text() == fingerprint():
        return
    print("Installing Tokenworth in .venv. The first time takes a minute or two.", flush=True)
    if not has_working_pip():
        must("make .venv", [sys.executable, "-m", "venv", "--clear", VENV])
    project = f".[{extra}]" if extra else "."
    pip = [PYTHON, "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
    must("install the libraries", [*pip, "--constraint", "constraints.txt", "--editable", project])
    # Pip compiles what it installs, but not the checkout that an editable install points to.
    subprocess.call([PYTHON, "-m", "compileall", "-q", "models", "desktop", "resources"], cwd=ROOT)
    stamp.write_text(fingerprint())


def fingerprint():
    """Changes with what is to be installed, and when the folder is moved."""
    lists = b"".join((ROOT / name).read_bytes() for name in ("pyproject.toml", "constraints.txt"))
    return hashlib.sha256(lists + bytes(ROOT)).hexdigest()


def has_working_pip():
    return (
        PYTHON.exists() and subprocess.run([PYTHON, "-m", "pip", "-V"], capture_output=True).returncode == 0
    )


def has_screen():
    return sys.platform != "linux" or any(
        map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"))
    )


def install_debian_packages():
    if sys.platform != "linux" or not shutil.which("apt-get"):
        return
    present = debian_packages_present()
    missing = [name for name in DEBIAN_PACKAGES if name not in present]
    if not find_spec("ensurepip"):
        missing.append(f"python3.{sys.version_info.minor}-venv")
    if not missing:
        return
    install = ["apt-get", "install", "-y", "-qq", "--no-install-recommends", *missing]
    sudo = [] if os.geteuid() == 0 else ["sudo"]
    if sudo and not shutil.which("sudo"):
        sys.exit(f"Some system packages are missing. Ask an administrator to run:\n{' '.join(install)}")
    print(f"Installing system packages: {' '.join(missing)}", flush=True)
    # One unreachable source fails the update, yet need not stop the install.
    subprocess.call([*sudo, "apt-get", "update", "-qq"])
    must("install the system packages", [*sudo, "env", "DEBIAN_FRONTEND=noninteractive", *install])


def debian_packages_present():
    """With the names that they provide, because later releases rename some libraries."""
    query = ["dpkg-query", "--show", "--showformat=${db:Status-Status} ${Package} ${Provides}\n"]
    lines = subprocess.run(query, capture_output=True, text=True).stdout.replace(",", " ").splitlines()
    return {name for line in lines if line.startswith("installed ") for name in line.split()}


def must(purpose, command):
    if subprocess.call(command, cwd=ROOT):
        sys.exit(f"Could not {purpose}: the reason is above. Mend it, then run this again.")


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)
