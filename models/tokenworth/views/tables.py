"""A case's results as tables."""

from collections.abc import Sequence

from tokenworth.analysis.comparison import Comparison, Result
from tokenworth.analysis.explain import reference
from tokenworth.analysis.measure import basis_of
from tokenworth.analysis.people import PeopleServed
from tokenworth.analysis.saving_split import SavingSplit
from tokenworth.base import words
from tokenworth.case.calendar import month_name
from tokenworth.case.options import Today
from tokenworth.case.schema import HOURS_PER_MONTH, Case
from tokenworth.views.cells import (
    ABILITY,
    ABILITY_NOTE,
    WAITS,
    ability_cell,
    cost_column,
    option_row,
    price_column,
    result_cell,
    seconds_cell,
    wait_cells,
)
from tokenworth.views.organisation import leaves_work
from tokenworth.views.shapes import Cell, Column, Row, Table, figure_cell, number_cell

CAPACITY_LEVELS = (1.0, 0.5, 0.3)
_HIGHEST_RETURN = 10


def comparison_table(
    comparison: Comparison,
    results: Sequence[Result] | None = None,
    *,
    all_tokens: bool = False,
    waits: bool = True,
) -> Table:
    """Cheapest first. Options that cannot be chosen come last, and the note says why."""
    case, baseline = comparison.case, comparison.baseline
    ranked = [each for each in comparison.ranked if results is None or each in results]
    per_million = "levelised_per_million_total" if all_tokens else "levelised_per_million_output"
    tokens = "tokens, in and out" if all_tokens else "output tokens"
    columns = (
        Column("Option"),
        Column("Kind"),
        cost_column(case),
        Column("Saving", True, "The baseline's cost less this option's: the net present value."),
        price_column(case, tokens=tokens),
        Column("Payback", True, "From when the cash saved stays ahead of the outlay."),
        ABILITY,
        Column("Units", True, "Held in the last month, spares included."),
        Column("Utilisation", True, "Busy hours over the hours paid for."),
    )
    timed = waits and any(cell.value for each in ranked for cell in wait_cells(each))
    rows = [
        option_row(
            each, Cell(each.option.word), result_cell(each, "present_cost"),
            Cell("baseline") if each.is_baseline else result_cell(each, "npv"), result_cell(each, per_million),
            _payback_cell(case, each), ability_cell(each), result_cell(each, "units"),
            result_cell(each, "utilisation"),
            *wait_cells(each) * timed, best=comparison.best,
        )
        for each in ranked
    ]  # fmt: skip
    notes = [f"Cost and saving are {basis}." for basis in [basis_of(case)] if basis]
    notes.append(f"Per million is the list price for {tokens} that would cost the same.")
    notes += [f"Saving and payback are against {baseline.name}."] if baseline else []
    if any(
        each.outlay and (each["payback_month"] is None) == ((each["npv"] or 0) > 0)
        for each in ranked
        if each["npv"]
    ):
        notes.append("Payback counts cash alone, so it can disagree with the saving, which decides.")
    if any(leaves_work(comparison, each) for each in ranked):
        notes.append("Every figure includes what an option leaves with today's suppliers.")
    if len({each.model for each in ranked} - {None}) > 1:
        models = {each.name: each.model for each in ranked if each.model and each.model not in each.name}
        for model in dict.fromkeys(models.values()):
            notes.append(
                f"{model} is the model of {words.listed([name for name in models if models[name] == model])}."
            )
    obstacles = [f"{each.name}: {each.obstacle}" for each in ranked if each.obstacle and results is None]
    return Table("Options", (*columns, *WAITS * timed), rows, "\n".join([" ".join(notes), *obstacles]))


def machines_table(comparison: Comparison) -> Table:
    """Each option that has hardware: how much of it, how busy, and how long a user waits."""
    columns = (Column("Option"), Column("Units", True), Column("Utilisation", True), *WAITS)
    rows = [
        option_row(
            each,
            result_cell(each, "units"),
            result_cell(each, "utilisation"),
            *wait_cells(each),
            best=comparison.best,
        )
        for each in comparison.ranked
        if each.option.has_units
    ]
    return Table("The options with hardware", columns, rows)


def finance_table(comparison: Comparison) -> Table:
    columns = (
        Column("Option"),
        Column("Up front", True, "Paid for it before it starts."),
        Column("Return on cost", True, "The saving over this option's cost."),
        Column("IRR", True, "Yearly internal rate of return on what is paid up front."),
        Column(
            "Cost if wound up", True, "Its cost if use ended in the last month: units sold, commitments due."
        ),
        Column("Still owed", True, "On leases, committed rentals and committed spend, after the last month."),
    )
    currency = comparison.case.currency

    def rate(value: float | None, explain: str | None) -> Cell:
        return figure_cell(
            value if value is None or value <= _HIGHEST_RETURN else None, "share", currency, explain
        )

    rows = [
        option_row(
            each, figure_cell(each.outlay or None, "money", currency), rate(each["roi"], reference(each, "roi")),
            rate(each.irr if each.outlay else None, reference(each, "saving")),
            result_cell(each, "present_cost_if_stopped"), result_cell(each, "commitment"), best=comparison.best,
        )
        for each in comparison.ranked
        if each.feasible
    ]  # fmt: skip
    note = "A rate is blank where the outlay is too small for one, or no single rate fits. Go by the saving."
    return Table("Returns", columns, rows, note)


def charge_back_table(comparison: Comparison) -> Table:
    columns = (
        Column("Option"),
        Column("Input, per million", True, "What to charge departments for input tokens."),
        Column("Output, per million", True, "What to charge departments for output tokens."),
        Column("Electricity, kWh", True, "On your premises. A provider's is unknown, not zero."),
        Column("Emissions, kg CO2e", True, "From that electricity, at the grid's average."),
    )
    keys = ("charge_back_input_price", "charge_back_output_price", "energy_kwh", "co2e_kg")
    rows = [
        option_row(each, *(result_cell(each, key) for key in keys), best=comparison.best)
        for each in comparison.options
        if each.feasible
    ]
    weight = words.number(comparison.case.finance.output_weight)
    note = f"The two prices together rebuild the total cost once, with an output token weighing {weight} input tokens."
    return Table("Charge-back, energy and emissions", columns, rows, note)


def saving_split_table(comparison: Comparison, split: SavingSplit) -> Table:
    currency, api = comparison.case.currency, split.open_api
    steps = [
        (
            "Today" if isinstance(split.today.option, Today) else f"Today: {split.today.name}",
            split.today,
            None,
        ),
        (f"Changing the model: {api.name if api else 'no API price is known'}", api, split.from_model),
        (f"Changing where it runs: {split.target.name}", split.target, split.from_hosting),
    ]
    rows = [
        Row(
            [
                Cell(label),
                ability_cell(result) if result else Cell(words.UNKNOWN),
                figure_cell(result["levelised_per_million_output"] if result else None, "price", currency),
                figure_cell(result.present_cost if result else None, "money", currency),
                figure_cell(saving, "money", currency),
            ]
        )
        for label, result, saving in steps
    ]
    whole = figure_cell(split.today.present_cost - split.target.present_cost, "money", currency)
    rows.append(Row([Cell("Both"), Cell(""), Cell(""), Cell(""), whole], style="strong"))
    columns = (
        Column("Step"),
        ABILITY,
        price_column(comparison.case, "Per million output"),
        cost_column(comparison.case),
        Column("Saving", True),
    )
    return Table("Where the saving comes from", columns, rows, ABILITY_NOTE)


def capacity_table(comparison: Comparison, result: Result) -> Table:
    """One unit's output on each workload alone."""
    columns = [Column("Workload"), Column("Tokens/s", True), Column("An hour", True)]
    columns += [Column(f"A month at {words.percent(level)}", True) for level in CAPACITY_LEVELS]
    rows = []
    for answer in result.throughput:
        if answer.output_tps:
            hour = answer.output_tps * 3600
            counts = (answer.output_tps, hour, *(hour * HOURS_PER_MONTH * level for level in CAPACITY_LEVELS))
            rows.append(Row([Cell(answer.workload), *(Cell(words.count(each), each) for each in counts)]))
    return Table(f"Output tokens from one {result.name}", columns, rows, "A month is 730 hours.")


def people_table(name: str, served: Sequence[PeopleServed]) -> Table:
    columns = (
        Column("Kind of use"),
        Column(
            "People",
            True,
            "Sharing one unit, with room for the busiest hours and for requests that coincide.",
        ),
        Column("At the same moment", True, "People who can all ask at once and still get your answer speed."),
        Column("Speed each", True, "Tokens a second that each of them then sees."),
        *WAITS,
        Column("Basis"),
        Column("Assumes"),
    )
    rows = [
        Row(
            [
                Cell(each.use),
                *(
                    number_cell(value)
                    for value in (each.about_people, each.at_once, each.user_tps and round(each.user_tps))
                ),
                *map(seconds_cell, (each.ttft_s, each.answer_s)),
                Cell(each.basis),
                Cell(each.note),
            ]
        )
        for each in served
    ]
    note = "Units share their peaks, so ten together can serve more than ten times as many people."
    return Table(f"How many people one {name} can serve", columns, rows, note)


def _payback_cell(case: Case, result: Result) -> Cell:
    month, explain = result["payback_month"], reference(result, "payback_month")
    if not result.outlay:
        return Cell(words.UNKNOWN)
    if month is None:
        return Cell(
            "not reached" if explain and result.feasible else words.UNKNOWN,
            None,
            explain if result.feasible else None,
        )
    return Cell(month_name(case, month) if month else "at once", month, explain)
