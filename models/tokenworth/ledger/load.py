"""From tokens to busy hours, band loads and the units needed, and the work that so many units get done."""

from dataclasses import dataclass, replace

from tokenworth.case.options import Machine
from tokenworth.case.origins import Figure
from tokenworth.case.schema import BAND_NAMES, limit_of
from tokenworth.ledger.demand import Parts, WorkloadLines
from tokenworth.ledger.formula import (
    Formula,
    Input,
    Line,
    Term,
    added,
    larger,
    rounded,
    rounded_up,
    share_of,
    smaller,
    subtotal,
)
from tokenworth.ledger.option import Costs, Writer
from tokenworth.resolve.figures import throughput_of

SECONDS_PER_HOUR = 3600
# Requests that arrive at random exceed their mean by this many standard deviations 1% of the time.
BURST_DEVIATIONS = 2.33


@dataclass(frozen=True)
class Load:
    """Loads are in units kept busy."""

    speeds: list[Input]  # by workload served
    stated_busy_hours: Line
    stated_highest_load: Line
    busy_hours: Line
    band_loads: list[Formula]  # empty if all is batch work
    batch_hours: Formula | None
    at_once: Line | None
    needed: Line


@dataclass(frozen=True)
class Work:
    busy_hours: Line
    short: Line | None
    overflow_bill: Line | None

    def added_to(self, costs: Costs) -> Costs:
        running = costs.running if self.overflow_bill is None else [*costs.running, self.overflow_bill]
        return replace(costs, running=running, short=self.short, overflow_bill=self.overflow_bill)


def load_lines(writer: Writer) -> Load:
    sheet, demand, served = writer.sheet, writer.demand, writer.served
    sheet.heading("Load at the stated volume")
    speeds, written = [_speed(writer, each) for each in served], writer.keys.typed_or("output_factor", 1)
    hours = {
        each: sheet.line(
            f"{each.workload.name}: busy hours", "number",
            each.output_tokens * written * writer.moved / (SECONDS_PER_HOUR * speed), "hours",
        )
        for each, speed in zip(served, speeds, strict=True)
    }  # fmt: skip
    stated_busy = sheet.line("Busy hours as stated", "number", subtotal(list(hours.values())), "hours")
    timed = [(each, each.band_shares) for each in served if each.band_shares]
    in_bands = {
        name.lower(): [(each, hours[each] * shares[band] / demand.band_hours[band]) for each, shares in timed]
        for band, name in enumerate(BAND_NAMES if timed else ())
    }
    stated = {
        name: sheet.line(f"Stated load: {name}", "number", added([part for _, part in parts]), "units")
        for name, parts in in_bands.items()
    }
    peak = sheet.line(
        "Highest stated load", "number", larger(*stated.values(), stated_busy / demand.hours), "units"
    )

    sheet.heading("Units")
    busy = writer.over_time("Busy hours", "number", list(hours.items()), stated_busy)
    busy_hours = sheet.line("Busy hours", "number", busy, "hours")
    batch = [(each, busy) for each, busy in hours.items() if not each.band_shares]
    loads = [
        writer.over_time(f"Load: {name}", "number", parts, stated[name]) for name, parts in in_bands.items()
    ]
    if len({each.level for each in served}) == 1:
        highest = peak * served[0].level
    else:
        loads = [
            sheet.line(f"Load: {name}", "number", load, "units")
            for name, load in zip(stated, loads, strict=True)
        ]
        highest = larger(*loads, busy_hours / demand.hours)
    floors = [
        _units_at_once(writer, each, speed, hours[each]) for each, speed in zip(served, speeds, strict=True)
    ]
    known = [floor for floor in floors if floor is not None]
    at_once = sheet.line("Units for requests at once", "number", added(known), "units") if known else None
    needed = sheet.units("Units needed", units_for(writer, highest, at_once))
    batch_hours = writer.over_time("Batch hours", "number", batch) if batch else None
    return Load(speeds, stated_busy, peak, busy_hours, loads, batch_hours, at_once, needed)


def units_for(writer: Writer, load: Formula, at_once: Line | None) -> Formula:
    """Any work at all needs a unit."""
    floors = [load > 0] if at_once is None else [load > 0, at_once]
    return rounded_up(larger(load / writer.book.demand["max_load"], *floors))


def work_of(writer: Writer, load: Load, working: Line, *, bands_on: int = len(BAND_NAMES)) -> Work:
    """What so many units get done, if they are on in the first `bands_on` load bands, and what becomes of the rest."""
    sheet, keeps, option = writer.sheet, writer.today_keeps, writer.option
    its_own = 1 if keeps is None else 1 - keeps
    fixed = getattr(option, "units", None) is not None
    if writer.overflow is not None:
        served, bill = _within_capacity(writer, load, working, bands_on)
        bill *= writer.moved * writer.overflow.price_level * its_own
        return Work(served, None, sheet.cost("tokens", "Overflow to the API", bill))
    short = (
        sheet.flag("Too few units", (working < load.needed) * its_own)
        if fixed or writer.may_start_late
        else None
    )
    if fixed and keeps is not None and "overlap_months" in option.model_fields_set:
        return Work(_within_capacity(writer, load, working, bands_on)[0], short, None)
    return Work(
        sheet.named("Busy hours served", "number", writer.once_live(load.busy_hours), "hours"), short, None
    )


def _within_capacity(writer: Writer, load: Load, working: Line, bands_on: int) -> tuple[Line, Formula]:
    """The busy hours served, and the overflow's bill for the rest at its first prices."""
    sheet, demand = writer.sheet, writer.demand
    sheet.heading("Work served")
    capacity = sheet.line(
        "Load that can be served", "number", working * writer.book.demand["max_load"], "units"
    )
    billed = [(each, writer.overflow.bills[each]) for each in writer.served] if writer.overflow else []
    served: list[Formula] = []
    sent_away: list[Formula] = []

    def share_out(name: str, wanted: Formula, room: Formula | None, hours: Term, bills: Parts) -> None:
        rest: Term = 1
        if room is not None:
            wanted = sheet.named(f"Load: {name}", "number", wanted)
            rest = sheet.line(
                f"Not served: {name}", "share", rounded(share_of(larger(wanted - room, 0), wanted))
            )
            served.append(wanted * hours * (1 - rest))
        if bills:
            sent_away.append(rest * writer.over_time(f"API bill: {name}", "money", bills))

    for band, band_load in enumerate(load.band_loads):
        bills = [(each, bill * each.band_shares[band]) for each, bill in billed if each.band_shares]
        room = capacity if band < bands_on else None
        share_out(BAND_NAMES[band].lower(), band_load, room, demand.band_hours[band], bills)
    if load.batch_hours is not None:
        left: Formula = capacity * demand.hours
        if served:
            served[:] = [sheet.line("Busy hours served in the bands", "number", added(served), "hours")]
            left -= served[0]
        bills = [(each, bill) for each, bill in billed if not each.band_shares]
        share_out("batch hours", load.batch_hours, left if bands_on == len(BAND_NAMES) else None, 1, bills)
    nothing = 0 * demand.in_use
    return sheet.line("Busy hours served", "number", added(served or [nothing]), "hours"), added(
        sent_away or [nothing]
    )


def _speed(writer: Writer, load: WorkloadLines) -> Input:
    option, workloads = writer.option, writer.book.case.workloads
    assert isinstance(option, Machine)
    answer = throughput_of(option, load.workload)
    assert answer.output_tps is not None
    origin = option.origins.get("output_tps")
    if answer.basis != "given":
        cited = answer.rows[0] if answer.rows else None
        origin = Figure(
            value=answer.output_tps,
            kind=cited.kind if cited else "derived",
            source=answer.basis.capitalize() + (f", from {cited.source}" if cited else ""),
            as_of=cited.as_of if cited else "",
            url=cited.url if cited else "",
        )
    elif origin and origin.value != answer.output_tps:
        origin = None
    one_figure = isinstance(option.output_tps, float | int) or (
        option.output_tps is None and len(workloads) == 1
    )
    name = load.workload.name
    return writer.keys.add(
        ("output_tps",) if one_figure else ("output_tps", name),
        "output_tps" if one_figure or len(workloads) == 1 else f"output_tps_w{load.number}",
        "Throughput" if one_figure else f"Throughput: {name}",
        "number", "output tokens/s", answer.output_tps, origin=origin, help=answer.reason, live=True,
    )  # fmt: skip


def requests_per_unit(writer: Writer, load: WorkloadLines, speed: Input) -> Formula | None:
    """How many requests one unit serves at once at the answer speed; None if nothing says."""
    assert isinstance(writer.option, Machine)
    answer = throughput_of(writer.option, load.workload)
    if (served := answer.served_at_once) is not None:
        return writer.keys.add(
            ("concurrency", load.workload.name), f"concurrency_w{load.number}",
            f"Requests at once: {load.workload.name}", "number", "a unit", served, origin=speed.origin,
            tags=("fixed",),
        )  # fmt: skip
    slowest = load.keys.either("min_user_tps", writer.book.demand["min_user_tps"])
    return larger(speed / slowest, 1) if limit_of(writer.book.case, load.workload, "min_user_tps") else None


def _units_at_once(writer: Writer, load: WorkloadLines, speed: Input, busy_hours: Line) -> Formula | None:
    """The floor that simultaneous requests set, which a monthly average hides."""
    workload, demand = load.workload, writer.demand
    if not load.band_shares or (workload.at_once is None and workload.people is None):
        return None
    per_unit = requests_per_unit(writer, load, speed)
    if per_unit is None:
        return None
    if workload.at_once is not None:
        return load.keys["at_once"] * writer.moved * load.level / per_unit
    busiest = larger(
        *(share / hours for share, hours in zip(load.band_shares, demand.band_hours, strict=True))
    )
    mean = writer.sheet.line(
        f"{workload.name}: mean requests at once", "number", busy_hours * busiest * per_unit * load.level
    )
    everyone = load.keys["people"] * load.level
    return smaller(mean + BURST_DEVIATIONS * mean**0.5, larger(everyone, mean)) / per_unit
