"""Edits that carry others with them, as a user would expect."""

from tokenworth.case.edits import free_name, value_at, with_value
from tokenworth.case.schema import Case
from tokenworth.errors import KeyPath
from tokenworth.plan.currency import in_currency
from tokenworth.plan.starting import in_region, with_starting_values


def edited(case: Case, path: KeyPath, value: object) -> Case:
    """Like `with_value`, but a currency converts the amounts, a country brings its rates, and another
    catalog entry brings its name and starting values."""
    if path == ("currency",):
        return in_currency(case, str(value))
    if path == ("region",) and value:
        return in_region(case, str(value))
    changed = with_value(case, path, value)
    if len(path) != 3 or path[2] not in ("system", "rental") or not value:
        return changed
    index = int(path[1])
    if case.options[index].name == value_at(case, path):
        name = free_name(str(value), (each.name for each in case.options))
        changed = with_value(changed, ("options", index, "name"), name)
    return with_starting_values(changed, index)
