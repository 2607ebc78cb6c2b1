"""What a workbook keeps so that it can be read back: its case, and which inputs may change."""

from tokenworth.base.formats import Data, Format
from tokenworth.case.migrations import REPLACED_KEYS
from tokenworth.ledger.formula import Input
from tokenworth.ledger.model import Ledger

INPUTS_SHEET = "Inputs"
CASE_SHEET = "Case file"
CASE_FIRST_ROW = 3
MAX_MEGABYTES = 100
# Its cell holds the format's number, and marks the file as Tokenworth's.
FORMAT_NAME = "tokenworth_workbook_format"
FINGERPRINTS_NAME = "tokenworth_formulas"
_CELL_LENGTH = 2000


def _to_format_2(workbook: Data) -> Data:
    """Every option had a cell for each cost that is now a line, but the case has no line for one left out.

    `old_names` has the cells of today's inputs, and `absent_lines` the option and the line of each other cell.
    """
    for index, option in enumerate(workbook["case"].options):
        lines = [line.name for line in option.costs]
        for key, line in REPLACED_KEYS.items():
            cell = f"{key}_{index + 1}"
            if line["name"] in lines:
                workbook["old_names"][f"cost{lines.index(line['name']) + 1}_amount_{index + 1}"] = cell
            else:
                workbook["absent_lines"][cell] = (index, line)
    return workbook


FORMAT = Format((_to_format_2,))


def cells_of(text: str) -> list[str]:
    """A line to a cell. One that is too long for a cell ends with a backslash and goes on in the next."""
    cells = []
    for line in text.split("\n"):
        pieces = [line[at : at + _CELL_LENGTH] for at in range(0, len(line), _CELL_LENGTH)]
        cells += [f"{piece}\\" for piece in pieces[:-1]] + pieces[-1:]
    return cells


def text_of(cells: list[str]) -> str:
    return "".join(cell[:-1] if len(cell) > _CELL_LENGTH else f"{cell}\n" for cell in cells)


def is_live(each: Input, ledger: Ledger) -> bool:
    """Whether formulas alone can follow a change. They cannot if it asks for a new throughput answer or price."""
    if not each.live or each.path[0] != "options":
        return each.live
    option, key = each.path[:2], each.path[2]
    if "sizing" in each.tags:
        saved = ledger.case.options[int(option[1])].saved
        if saved and key == "accelerator_count" and key in saved.figures:
            return False
        return saved is None or all(answer.basis == "given" for answer in saved.throughput)
    if key == "output_tps":
        # A measured number of requests at once belongs to the measured speed, and a typed speed drops it.
        workloads = each.path[3:] or [workload.name for workload in ledger.case.workloads]
        return not any((*option, "concurrency", name) in ledger.inputs for name in workloads)
    return True
