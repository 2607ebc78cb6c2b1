"""Packs dist/Tokenworth into the Windows installer. Needs makensis, on Windows or Linux.

With WINDOWS_CERTIFICATE set, on Windows, everything is signed by windows_sign.ps1.
"""

import os
import runpy
import shutil
import subprocess
import sys
from pathlib import Path, PureWindowsPath

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent
VERSION = runpy.run_path(str(ROOT / "models/tokenworth/version.py"))["__version__"]
INSTALLER = ROOT / "dist" / f"Tokenworth-{VERSION}-setup.exe"
# A stand-in for an earlier release, with a file that this one lacks. windows_check.py upgrades from it.
EARLIER_INSTALLER = ROOT / "build" / "earlier-setup.exe"
EARLIER_FILE = "_internal/earlier/library.dll"
MOST_MEGABYTES = 90
_SIGN = ["pwsh", "-NoProfile", "-File", str(HERE / "windows_sign.ps1")]


def main() -> None:
    app, earlier = ROOT / "dist" / "Tokenworth", ROOT / "build" / "earlier"
    shutil.copy(app / "_internal" / "LICENCES.txt", app)
    signing = bool(os.environ.get("WINDOWS_CERTIFICATE"))
    if signing:
        subprocess.run([*_SIGN, *app.glob("*.exe")], check=True)
    compile_installer(app, INSTALLER, VERSION, signing)
    (earlier / EARLIER_FILE).parent.mkdir(parents=True, exist_ok=True)
    (earlier / EARLIER_FILE).touch()
    compile_installer(earlier, EARLIER_INSTALLER, "0.0.0", signing=False)
    megabytes = INSTALLER.stat().st_size / 1e6
    print(f"{INSTALLER.name}: {megabytes:.1f} MB; installed, {_bytes_in(app) / 1e6:.0f} MB")
    if megabytes >= MOST_MEGABYTES:
        sys.exit(f"The installer must stay under {MOST_MEGABYTES} MB. See contents.py for what is left out.")


def compile_installer(app: Path, installer: Path, version: str, signing: bool) -> None:
    lists = ROOT / "build" / f"{app.name}-files.nsh"
    lists.write_text(file_lists(app), encoding="utf-8-sig")
    defines = {
        "VERSION": version,
        "OUT": installer,
        "ICON": ROOT / "build" / "tokenworth" / "tokenworth.ico",
        "KILOBYTES": _bytes_in(app) // 1024,
        "FILE_LISTS": lists,
    }
    if signing:
        defines["SIGN"] = subprocess.list2cmdline(_SIGN)
    if os.name != "nt":
        # Wine without its 32-bit half needs this kind, which NSIS for Windows cannot make.
        defines["AMD64"] = 1
    options = (f"-D{name}={value}" for name, value in defines.items())
    subprocess.run(["makensis", "-V2", "-WX", *options, HERE / "windows.nsi"], check=True)


def file_lists(app: Path) -> str:
    """Two NSIS macros. Removal names every file, so whatever the user put in the folder stays."""
    install, delete, remove = [], [], []
    for folder in (app, *sorted(filter(Path.is_dir, app.rglob("*")))):
        install.append(f'SetOutPath "{_installed(folder, app)}"')
        remove.append(f'RMDir "{_installed(folder, app)}"')
        for file in sorted(filter(Path.is_file, folder.iterdir())):
            install.append(f'File "{file}"')
            delete.append(f'Delete "{_installed(file, app)}"')
    macros = {"InstallFiles": install, "RemoveFiles": [*delete, *reversed(remove)]}
    return "".join("\n".join([f"!macro {name}", *lines, "!macroend\n"]) for name, lines in macros.items())


def _installed(path: Path, app: Path) -> PureWindowsPath:
    return PureWindowsPath("$INSTDIR", path.relative_to(app).as_posix().replace("$", "$$"))


def _bytes_in(folder: Path) -> int:
    return sum(file.stat().st_size for file in folder.rglob("*") if file.is_file())


if __name__ == "__main__":
    main()
