"""The case file: its schema, and how it is read, edited and saved."""
