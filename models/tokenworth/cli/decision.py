"""Commands for the questions that follow a comparison."""

from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

import typer

from tokenworth.cli.cases import chosen, compared
from tokenworth.cli.output import print_json, report, say
from tokenworth.cli.parameters import AsJson, CaseFile, OptionName, ScenarioName
from tokenworth.errors import InputError, suggestion, within

if TYPE_CHECKING:
    from tokenworth.analysis.explain import Explanation


def break_even(case: CaseFile, scenario: ScenarioName = None, as_json: AsJson = False) -> None:
    """The volumes at which each option beats the baseline, and the highest price worth paying."""
    from tokenworth.analysis.break_even import break_evens
    from tokenworth.views.decision_tables import break_even_table
    from tokenworth.views.json_data import break_even_data

    comparison = compared(case, scenario)
    found = break_evens(comparison)
    baseline = comparison.baseline and comparison.baseline.name
    data = {"baseline": baseline, "options": [break_even_data(each) for each in found]}
    report(as_json, data, break_even_table(comparison, found, most_ranges=12))


def what_if(case: CaseFile, scenario: ScenarioName = None, as_json: AsJson = False) -> None:
    """For each input, the value at which the winner changes."""
    from tokenworth.analysis.sensitivity import sensitivities
    from tokenworth.views.decision_tables import flip_table
    from tokenworth.views.json_data import sensitivity_data

    comparison = compared(case, scenario)
    found = sensitivities(comparison)
    data = {"best": comparison.best and comparison.best.name, "inputs": list(map(sensitivity_data, found))}
    report(as_json, data, flip_table(comparison, found))


def risk(
    case: CaseFile,
    draws: Annotated[int, typer.Option(help="How many futures to draw.")] = 5000,
    seed: Annotated[int, typer.Option(help="The same seed gives the same draws.")] = 0,
    scenario: ScenarioName = None,
    as_json: AsJson = False,
) -> None:
    """Each option's chance of being cheapest, and its P10, P50 and P90."""
    from tokenworth.analysis.risk import risk as drawn
    from tokenworth.views.decision_tables import risk_ranges_table, risk_table
    from tokenworth.views.json_data import risk_data

    comparison = compared(case, scenario)
    found = drawn(comparison, draws, seed)
    report(
        as_json, risk_data(found), found.summary, risk_table(comparison, found), risk_ranges_table(comparison)
    )


def search(
    case: CaseFile,
    without_kind: Annotated[
        list[str] | None, typer.Option(help="Rule out own, lease, rent, api or seats.")
    ] = None,
    without_provider: Annotated[
        list[str] | None, typer.Option(help="Rule out a vendor, cloud or API.")
    ] = None,
    location: Annotated[
        str | None, typer.Option(help="Where the data may go: anywhere, EU, a country, or premises.")
    ] = None,
    min_ability: Annotated[float | None, typer.Option(help="The least ability score to advise.")] = None,
    others: Annotated[
        bool, typer.Option("--others", help="Include every offer: marketplaces, resellers, limited rates.")
    ] = False,
    spot: Annotated[bool, typer.Option("--spot", help="Include spot rates.")] = False,
    directional: Annotated[
        bool, typer.Option("--directional", help="Include loosely described figures.")
    ] = False,
    sold: Annotated[bool, typer.Option("--sold", help="Try only the hardware of your price book.")] = False,
    top: Annotated[int, typer.Option(min=1, help="How many rows the table shows.")] = 20,
    scenario: ScenarioName = None,
    as_json: AsJson = False,
) -> None:
    """Find the cheapest way in the whole catalog. Rules given here replace the case's."""
    from tokenworth.analysis.search import search as searched
    from tokenworth.case.edits import with_values
    from tokenworth.case.file import load_case
    from tokenworth.case.options import KIND_WORDS
    from tokenworth.quotes.on_sale import options_on_sale
    from tokenworth.views.decision_tables import left_out_table, search_table
    from tokenworth.views.json_data import comparison_data

    kinds = {word.casefold(): kind for kind, word in KIND_WORDS.items()}
    rules = {
        "without_kinds": [kinds.get(each.casefold(), each) for each in without_kind or ()],
        "without_providers": without_provider,
        "location": location,
        "min_ability": min_ability,
        "others": others,
        "spot": spot,
        "directional": directional,
    }
    # A case that has no option yet can be searched, though not compared.
    asked_of = load_case(case)
    if scenario is not None or (asked_of.scenarios and asked_of.options):
        asked_of = compared(case, scenario).case
    given = {key: rule for key, rule in rules.items() if rule or isinstance(rule, float)}
    ruled = with_values(asked_of, ((("search", key), rule) for key, rule in given.items()))
    with within(case.name):
        found = searched(ruled, curves=as_json, only=options_on_sale if sold else None)
    if as_json:
        left_out = [asdict(each) for each in found.left_out]
        extras = {"notes": found.notes, "cost_of_rules": found.cost_of_rules, "left_out": left_out}
        print_json(comparison_data(found.comparison, found.ranked) | extras)
    else:
        say(*found.notes, search_table(found, top))
        if found.left_out:
            say(left_out_table(found))


def scenarios(case: CaseFile, as_json: AsJson = False) -> None:
    """The case's scenarios side by side, each with the regret of following the advice."""
    from tokenworth.analysis.scenarios import scenarios as worked_out
    from tokenworth.views.decision_tables import scenario_changes_table, scenarios_sentence, scenarios_table
    from tokenworth.views.json_data import scenarios_data

    base = compared(case)
    with within(case.name):
        outcomes = worked_out(base)
    if as_json:
        print_json(scenarios_data(outcomes))
    elif base.case.scenarios:
        say(scenarios_sentence(outcomes), scenarios_table(outcomes), scenario_changes_table(outcomes))
    else:
        say(scenarios_table(outcomes))


def budget(
    case: CaseFile, option: OptionName = None, scenario: ScenarioName = None, as_json: AsJson = False
) -> None:
    """An option's yearly budget and profit and loss, then returns, charge-back and energy."""
    from tokenworth.views.budget import budget_table
    from tokenworth.views.tables import charge_back_table, finance_table

    comparison = compared(case, scenario)
    result = chosen(comparison, option)
    table = budget_table(comparison, result)
    if as_json:
        rows = {
            row.cells[0].text: [cell.value for cell in row.cells[1:]]
            for row in table.rows
            if row.style != "heading"
        }
        print_json(
            {"option": result.name, "periods": [each.label for each in table.columns[1:]], "rows": rows}
        )
    else:
        say(table, finance_table(comparison), charge_back_table(comparison))


def people(
    case: CaseFile, option: OptionName = None, scenario: ScenarioName = None, as_json: AsJson = False
) -> None:
    """How many people one unit can serve, and its tokens a month."""
    from tokenworth.analysis.people import people_sentence, people_served, units_needed
    from tokenworth.views.tables import capacity_table, people_table

    comparison = compared(case, scenario)
    machines = [chosen(comparison, option)] if option else comparison.options
    positions = comparison.ledger.book.positions
    served = {
        each: people_served(comparison.case, positions[each.name]) for each in machines if each.throughput
    }
    if not served:
        raise InputError(
            "only a bought, leased or rented option has a capacity. Add or name one.", place=case.name
        )
    data = [{"name": each.name, "uses": [*map(asdict, uses)]} for each, uses in served.items()]
    if as_json:
        print_json({"options": data})
        return
    for each, uses in served.items():
        sentence = people_sentence(comparison.case, each.name, uses, units_needed(comparison, each))
        say(people_table(each.name, uses), sentence, capacity_table(comparison, each))


def explain(
    case: CaseFile,
    figure: Annotated[
        str, typer.Argument(help="A result's key in the JSON, or a line's label.")
    ] = "present_cost",
    option: OptionName = None,
    depth: Annotated[int, typer.Option(min=0, max=50, help="How many levels of inputs to show.")] = 3,
    scenario: ScenarioName = None,
    as_json: AsJson = False,
) -> None:
    """A figure's formula in words, and what feeds it, down to the sources."""
    from tokenworth.analysis.explain import explanation, reference

    comparison = compared(case, scenario)
    result = chosen(comparison, option)
    labelled = {line.label: line for line in result.lines.sheet.lines} if result.lines else {}
    name = reference(result, figure) or reference(result, labelled.get(figure, ""))
    found = explanation(comparison, name or f"{result.index}:{figure}")
    if found is None:
        known = [*(result.lines.results if result.lines else ()), *labelled]
        raise InputError(
            f'{result.name} has no figure "{figure}".{suggestion(figure, known)}', place=case.name
        )
    steps = _steps(found, 0, depth, set())
    data = [{"depth": at, "label": each.label, "value": each.value, "how": each.how} for at, each in steps]
    lines = (f"{'    ' * at}{each.label}: {each.value}\n{'    ' * at}  {each.how}" for at, each in steps)
    report(as_json, data, *lines)


def _steps(step: "Explanation", level: int, depth: int, seen: set[object]) -> list[tuple[int, "Explanation"]]:
    """Each line is opened only where it first appears."""
    opened = level < depth and step.subject not in seen
    if opened:
        seen.add(step.subject)
    below = (each for part in (step.parts if opened else ()) for each in _steps(part, level + 1, depth, seen))
    return [(level, step), *below]
