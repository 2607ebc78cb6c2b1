"""Usage exports and logs: what was used, what it costs today, and the workloads that follow."""
