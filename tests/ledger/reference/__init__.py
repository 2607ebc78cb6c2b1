"""A second engine for the tests: slow, unit by unit and month by month, sharing no code with the ledger."""
