"""Questions put to the ledger: compare, break-even, sensitivity, risk and search."""
