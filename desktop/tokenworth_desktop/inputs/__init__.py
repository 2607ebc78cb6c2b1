"""The left of the window: the case as a form."""
