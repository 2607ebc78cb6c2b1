"""Upgrades to the built installer, uses the app, and uninstalls it. Runs on Windows or under Wine.

What the app wrote is left in build/smoke.
"""

import os
import shutil
import subprocess
import time
import winreg
from collections.abc import Callable
from pathlib import Path

from smoke import CASE, expect, smoke_test
from windows_installer import EARLIER_FILE, EARLIER_INSTALLER, INSTALLER, ROOT, VERSION

LOCAL = Path(os.environ["LOCALAPPDATA"])
HOME = LOCAL / "Programs" / "Tokenworth"
SHORTCUT = Path(os.environ["APPDATA"], "Microsoft/Windows/Start Menu/Programs/Tokenworth.lnk")
ENTRY = r"Software\Microsoft\Windows\CurrentVersion\Uninstall\Tokenworth"
EXTENSION = r"Software\Classes\.tokenworth"
SMOKE = ROOT / "build" / "smoke"
USERS_FILES = (LOCAL / "Tokenworth" / "installer check.txt", HOME / "_internal" / "saved here.tokenworth")


def main() -> None:
    expect(not registry(ENTRY, "DisplayName"), "Tokenworth is installed here, and this check would remove it")
    shutil.rmtree(SMOKE, ignore_errors=True)
    upgrade()
    smoke_test(HOME, SMOKE)
    print((SMOKE / "window" / "report.txt").read_text(encoding="utf-8").encode("ascii", "replace").decode())
    open_by_file_type()
    uninstall()


def upgrade() -> None:
    subprocess.run([EARLIER_INSTALLER, "/S"], check=True)
    expect((HOME / EARLIER_FILE).exists(), "the earlier version was not installed")
    for file in USERS_FILES:
        file.parent.mkdir(exist_ok=True)
        file.write_bytes(b"the user's")
    subprocess.run([INSTALLER, "/S"], check=True)
    expect(not (HOME / EARLIER_FILE).parent.exists(), "the upgrade left files of the earlier version")
    expect(all(map(Path.exists, USERS_FILES)), "the upgrade removed a file of the user's")
    expect(registry(ENTRY, "DisplayVersion") == VERSION, "Settings does not list this version")
    expect(SHORTCUT.exists(), "there is no Start menu entry")
    expect((HOME / "LICENCES.txt").exists(), "there are no licence notices")
    print("Installed over an earlier version, with a Start menu entry.")


def open_by_file_type() -> None:
    """Runs the command that Explorer would, to have a process to stop afterwards."""
    command = registry(rf"Software\Classes\{registry(EXTENSION)}\shell\open\command")
    expect(command, "no program opens .tokenworth files")
    data = SMOKE / "opened"
    app = subprocess.Popen(
        command.replace("%1", str(SMOKE / CASE)), env=os.environ | {"TOKENWORTH_HOME": str(data)}
    )
    try:
        recent = data / "settings.ini"
        wait_for(lambda: recent.exists() and b".tokenworth" in recent.read_bytes(), "the case did not open")
        refused = subprocess.run([INSTALLER, "/S"]).returncode != 0
        expect(refused and app.poll() is None and SHORTCUT.exists(), "the installer ran over the open app")
    finally:
        app.kill()
        app.wait()
    print("A .tokenworth file opens in the app, and the installer leaves an open app alone.")


def uninstall() -> None:
    subprocess.run(registry(ENTRY, "QuietUninstallString"), check=True)
    # The uninstaller hands over to a copy of itself and returns at once.
    wait_for(lambda: not registry(ENTRY, "DisplayName"), "Settings still lists Tokenworth")
    left = [file for file in HOME.rglob("*") if file.is_file() and file not in USERS_FILES]
    expect(not left, f"the uninstaller left {left[:5]}")
    expect(not SHORTCUT.exists() and not registry(EXTENSION), "the Start menu entry or the file type is left")
    expect(all(map(Path.exists, USERS_FILES)), "the uninstaller removed a file of the user's")
    for file in USERS_FILES:
        file.unlink()
    (HOME / "_internal").rmdir()
    HOME.rmdir()
    print("Uninstalled: only the user's files were left.")


def registry(key: str, name: str = "") -> str:
    try:
        with winreg.OpenKey(winreg.HKEY_CURRENT_USER, key) as opened:
            return str(winreg.QueryValueEx(opened, name)[0])
    except OSError:
        return ""


def wait_for(holds: Callable[[], bool], otherwise: str, seconds: float = 180) -> None:
    deadline = time.monotonic() + seconds
    while not holds():
        expect(time.monotonic() < deadline, otherwise)
        time.sleep(0.5)


if __name__ == "__main__":
    main()
