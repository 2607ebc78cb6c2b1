"""The cost model as named lines, and the formula type they are written in."""
