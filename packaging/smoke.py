"""Uses an installed Tokenworth as a user would: the command line, then the window's self-test.

python packaging/smoke.py FOLDER_OF_THE_PROGRAMS NEW_FOLDER
"""

import json
import os
import subprocess
import sys
from pathlib import Path

CASE = "Müller & Söhne.tokenworth"
_SUFFIX = ".exe" if os.name == "nt" else ""
_SECONDS = 600
_SIGNATURES = {".xlsx": b"PK", ".pdf": b"%PDF", ".png": b"\x89PNG"}
_FROM_THE_WINDOW = ("workbook.xlsx", "business-case.pdf", "quote.pdf", "window.png")


def smoke_test(programs: Path, folder: Path) -> None:
    """Leaves the documents in `folder`, which must be new. Exits with the reason if anything fails."""
    folder.mkdir(parents=True)
    _use_command_line(programs / f"tokenworth{_SUFFIX}", folder)
    _use_window(programs / f"tokenworth-desktop{_SUFFIX}", folder)


def expect(holds: object, otherwise: str) -> None:
    if not holds:
        sys.exit(f"FAILED: {otherwise}")


def _use_command_line(program: Path, folder: Path) -> None:
    def use(*arguments: str) -> str:
        done = _run(program, arguments, folder)
        expect(done.returncode == 0, f"tokenworth {' '.join(arguments)}\n{done.stdout}{done.stderr}")
        return done.stdout

    use("--help")
    use("new", CASE, "--example", "dgx-station")
    expect("DGX Station" in use("compare", CASE), "the comparison does not name the example's system")
    options = json.loads(use("compare", CASE, "--json"))["options"]
    use("export", CASE, "case.xlsx")
    use("export", CASE, "case.pdf")
    use("quote", CASE, "offer.pdf", "--option", options[0]["name"], "--customer", "Müller GmbH")
    _expect_documents(folder, ("case.xlsx", "case.pdf", "offer.pdf"))


def _use_window(program: Path, folder: Path) -> None:
    done = _run(program, ("--self-test", "window"), folder)
    report = folder / "window" / "report.txt"
    expect(report.exists(), f"the window wrote no report (status {done.returncode})\n{done.stderr}")
    text = report.read_text(encoding="utf-8")
    expect(done.returncode == 0, f"the window's self-test (status {done.returncode})\n{text}{done.stderr}")
    _expect_documents(report.parent, _FROM_THE_WINDOW)


def _run(program: Path, arguments: tuple[str, ...], folder: Path) -> subprocess.CompletedProcess[str]:
    inherited = {key: value for key, value in os.environ.items() if not key.startswith("PYTHON")}
    return subprocess.run(
        [program, *arguments], cwd=folder, env=inherited | {"TOKENWORTH_HOME": str(folder / "data")},
        stdin=subprocess.DEVNULL, capture_output=True, encoding="utf-8", errors="replace", timeout=_SECONDS,
    )  # fmt: skip


def _expect_documents(folder: Path, names: tuple[str, ...]) -> None:
    for path in (folder / name for name in names):
        whole = path.exists() and path.read_bytes().startswith(_SIGNATURES[path.suffix])
        expect(whole, f"{path.name} is missing or is not a {path.suffix} file")


if __name__ == "__main__":
    smoke_test(*(Path(name).absolute() for name in sys.argv[1:]))
