"""Quotes: lines, totals and the register."""
