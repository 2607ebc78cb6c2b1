"""From measurements to one unit's tokens a second, with a range and the reason."""
