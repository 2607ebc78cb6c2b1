"""Workbooks, PDFs, and the charts and tables that they share with the window."""
