"""A buyer's work: workbooks that come back, requests for quotation, and bids."""

from tokenworth_desktop.procurement.bids import compare_bids
from tokenworth_desktop.procurement.request import request_quotations
from tokenworth_desktop.procurement.round_trip import import_workbook_changes

__all__ = ["compare_bids", "import_workbook_changes", "request_quotations"]
