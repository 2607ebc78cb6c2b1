"""Times the business case PDF, which should take under a second, against LibreOffice printing the workbook."""

import shutil
import sys
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from quotes import running, seconds
from tokenworth.case.file import load_case, save_case
from tokenworth.exports.pdf.business_case import business_case_pdf
from tokenworth.exports.workbook import workbook_bytes
from tokenworth_resources import FOLDER

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from random_cases import random_case


def timed(label, case, folder, against_libreoffice):
    save_case(case, folder / "case.toml")
    library = seconds(partial(business_case_pdf, case), 3)
    export = running(
        sys.executable, "-m", "tokenworth.cli", "export", folder / "case.toml", folder / "case.pdf"
    )
    command = seconds(export, 3)
    print(f"{label}: library {library:.2f} s; command, start-up included, {command:.2f} s")
    if against_libreoffice and (soffice := shutil.which("soffice")):
        workbook, profile = folder / "sheet.xlsx", f"-env:UserInstallation={(folder / 'office').as_uri()}"
        workbook.write_bytes(workbook_bytes(case))
        convert = running(soffice, profile, "--headless", "--convert-to", "pdf", "--outdir", folder, workbook)
        office = seconds(convert, 3)
        print(f"  LibreOffice printing its workbook to PDF: {office:.2f} s ({office / command:.1f} times)")


def main():
    with TemporaryDirectory() as name:
        timed("The example", load_case(FOLDER / "examples" / "dgx-station.toml"), Path(name), True)
        for options, workloads, months in ((5, 2, 60), (12, 3, 60), (30, 10, 120)):
            case = random_case(1, options=options, workloads=workloads, months=months)
            timed(
                f"{options} options, {workloads} workloads, {months} months", case, Path(name), options == 5
            )


if __name__ == "__main__":
    main()
