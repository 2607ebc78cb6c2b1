"""How many people can one unit serve?"""

from dataclasses import dataclass

import numpy as np

from tokenworth.analysis.comparison import Comparison, Result
from tokenworth.base import words
from tokenworth.base.validation import updated
from tokenworth.case.edits import with_values
from tokenworth.case.options import Machine, Rent
from tokenworth.case.schema import Case, Workload
from tokenworth.case.suppliers import served_by
from tokenworth.errors import InputError
from tokenworth.ledger.load import requests_per_unit
from tokenworth.resolve import complete
from tokenworth.resolve.figures import typed_tps
from tokenworth.resolve.uses import USES, describe, from_people, workload_for

_MOST_PEOPLE = 1e9


@dataclass(frozen=True)
class PeopleServed:
    """`people` share a unit in ordinary use; `at_once` of them can ask at the same moment. None if unknown."""

    use: str
    people: int | None
    at_once: int | None
    user_tps: float | None
    basis: str
    note: str
    ttft_s: float | None = None
    answer_s: float | None = None

    @property
    def about_people(self) -> float | None:
        """Two digits, since the figure rests on assumed habits; rounded down, so that one unit does serve them."""
        return self.people and self.people - self.people % 10 ** max(0, len(str(self.people)) - 2)


def people_served(case: Case, index: int) -> list[PeopleServed]:
    """For the case's own workloads that count people, then for each other kind of use."""
    own = [each for each in served_by(case, case.options[index]) if each.people is not None]
    usual = [
        from_people(workload_for(use), use, 1)
        for use in USES.values()
        if use.name not in (w.name for w in own)
    ]
    return [_served(case, index, workload, workload in own) for workload in own + usual]


def people_on_one_unit(case: Case, index: int) -> int | None:
    """For the first of its workloads that counts people; None if none does."""
    counted = [each for each in served_by(case, case.options[index]) if each.people is not None]
    return _served(case, index, counted[0], True).people if counted else None


def people_sentence(case: Case, name: str, served: list[PeopleServed], needed: float = 1) -> str:
    """A direct answer for the first kind of use. `needed` is the most units that the whole case needs."""
    first = served[0]
    if not first.people:
        return (
            first.note
            if first.people is None
            else f"One {name} cannot serve {first.use.lower()} use. {first.note}"
        )
    text = (
        f"One {name} can serve about {words.number(first.about_people or 0)} people for {first.use.lower()}"
    )
    text += f", {first.at_once:,} of them at the same moment." if first.at_once else "."
    asked = next((each for each in case.workloads if each.name == first.use and each.people), None)
    if asked is None or asked.people is None:
        return text
    if asked.people > first.people:
        units = f": the whole case needs {words.number(needed)} in use" * (needed > 1)
        return f"One is not enough for your {words.number(asked.people)}{units}. {text}"
    if asked.at_once and first.at_once and asked.at_once > first.at_once:
        return f"One is not enough for {words.number(asked.at_once)} requests at once. {text}"
    if needed > 1:
        return (
            f"One is enough for your {words.number(asked.people)} as they are today, but the whole case needs "
            f"{words.number(needed)}, with its growth and other work. {text}"
        )
    return f"Yes, one is enough for your {words.number(asked.people)}. {text}"


def units_needed(comparison: Comparison, result: Result) -> float:
    """In the busiest month, without spares."""
    load = result.lines and result.lines.load
    return float(np.max(comparison.values.raw(load.needed))) if load else 0.0


def _as_cached(workload: Workload, granted: float | None) -> Workload:
    """With the share that the memory has room for."""
    return workload if granted is None else updated(workload, {"cached_share": round(granted, 2)})


def _served(case: Case, index: int, workload: Workload, in_case: bool) -> PeopleServed:
    option = case.options[index]
    assert isinstance(option, Machine)
    # One person at level 1 on one unit, with none of what the case says about timing, suppliers or money.
    plain = dict.fromkeys(("overflow", "serves", "start_month", "overlap_months", "costs", "units"))
    plain |= {"billing": None} if isinstance(option, Rent) else {}
    unit = updated(option, plain | {"output_tps": typed_tps(option, workload) if in_case else None})
    person = updated(workload, dict.fromkeys(("today", "ramp", "at_once")) | {"people": 1.0})
    alone = case.model_copy(
        update={"options": (unit,), "workloads": (person,), "baseline": None, "scenarios": ()}
    )
    try:
        comparison = Comparison(
            complete(with_values(alone, ((("demand", key), None) for key in ("movable_share", "factor")))),
            curves=False,
        )
    except InputError:
        return PeopleServed(
            workload.name, None, None, None, "", "No throughput is known for these request lengths."
        )
    lines, answer = comparison.options[0].lines, comparison.options[0].throughput[0]
    if lines is None or lines.load is None:
        return PeopleServed(workload.name, 0, 0, None, answer.basis, answer.reason)
    load = comparison.ledger.demand.workloads[0]
    fits, too_many = 0.0, _MOST_PEOPLE
    while too_many - fits > 1:
        counts = np.unique(np.geomspace(fits + 1, too_many, 40).round())
        enough = comparison.ledger.values({load.volume: counts}).raw(lines.load.needed)[1] <= 1
        fits, too_many = counts[enough].max(initial=fits), counts[~enough].min(initial=too_many)
    per_unit = requests_per_unit(lines.writer, load, lines.load.speeds[0])
    at_once = None if per_unit is None else int(comparison.values.number(per_unit))
    return PeopleServed(
        workload.name,
        int(fits),
        at_once,
        answer.user_tps,
        answer.basis,
        describe(_as_cached(workload, answer.cached_share)),
        answer.ttft_s,
        answer.answer_s,
    )
