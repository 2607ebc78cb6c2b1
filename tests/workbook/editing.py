import io

import openpyxl

from tokenworth.exports.workbook import workbook_bytes


def edited_workbook(folder, case, **values):
    """The case's workbook with these named cells changed, saved again by another program."""
    book = openpyxl.load_workbook(io.BytesIO(workbook_bytes(case)))
    for name, value in values.items():
        named_cell(book, name).value = value
    book.save(path := folder / "edited.xlsx")
    return path


def named_cell(book, name):
    ((sheet, cell),) = book.defined_names[name].destinations
    return book[sheet][cell.replace("$", "")]
