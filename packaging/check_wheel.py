"""Installs the built wheel, then the last commit from a git URL, and uses each outside the checkout.

Run it with a Python that has `build`: .venv/bin/python packaging/check_wheel.py
"""

import os
import subprocess
import sys
import venv
from pathlib import Path
from tempfile import TemporaryDirectory

from smoke import smoke_test

ROOT = Path(__file__).resolve().parents[1]


def main() -> None:
    os.environ["QT_QPA_PLATFORM"] = "offscreen"
    with TemporaryDirectory() as name:
        work = Path(name)
        # Without --wheel the wheel is made from the source archive, which checks that too.
        subprocess.run([sys.executable, "-m", "build", "--quiet", "--outdir", work, ROOT], check=True)
        venv.create(work / "venv", with_pip=True)
        scripts = work / "venv" / ("Scripts" if os.name == "nt" else "bin")
        pip = [scripts / "python", "-m", "pip", "--quiet", "--disable-pip-version-check"]
        for label, source in (("wheel", next(work.glob("*.whl"))), ("git", f"git+{ROOT.as_uri()}")):
            subprocess.run([*pip, "install", "--constraint", ROOT / "constraints.txt", source], check=True)
            smoke_test(scripts, work / label)
            subprocess.run([*pip, "uninstall", "--yes", "tokenworth"], check=True)
            print(f"Installed from {label}: both programs work.")


if __name__ == "__main__":
    main()
