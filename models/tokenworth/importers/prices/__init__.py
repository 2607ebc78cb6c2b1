"""Price lists. Each kind has `ROLES`, `PICKED_ROLES`, `fits` and `columns_of`."""
