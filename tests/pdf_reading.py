"""Reads a finished PDF back, as its reader would see it."""

from itertools import combinations

import pypdfium2


def page_texts(pdf):
    document = pypdfium2.PdfDocument(pdf)
    return [page.get_textpage().get_text_range().replace("\r\n", "\n") for page in document]


def pdf_text(pdf):
    """All pages, with every run of white space as one space."""
    return " ".join(" ".join(page_texts(pdf)).split())


def layout_faults(pdf, margin=47):
    """Text that overlaps other text or leaves the printable area, as readable messages."""
    faults = []
    for number, page in enumerate(pypdfium2.PdfDocument(pdf), 1):
        width, height = page.get_size()
        text = page.get_textpage()
        boxes = [text.get_rect(index) for index in range(text.count_rects())]
        for box in boxes:
            if box[0] < margin or box[2] > width - margin or box[1] < 25 or box[3] > height - 25:
                faults.append(f"page {number}: {text.get_text_bounded(*box)!r} is outside the margins")
        for a, b in combinations(boxes, 2):
            if min(a[3], b[3]) - max(a[1], b[1]) > 1 and min(a[2], b[2]) - max(a[0], b[0]) > 1:
                faults.append(f"page {number}: {text.get_text_bounded(*a)!r} overlaps its neighbour")
    return faults
