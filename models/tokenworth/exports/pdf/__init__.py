"""The quote and the business case as PDFs, and the fonts, text, tables and pages that they share."""
