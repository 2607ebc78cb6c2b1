"""Hardware typed over a catalog system's does not come at that system's price."""

import pytest
from pytest import approx

from ledger.small_cases import compared, cost
from tokenworth.analysis.cautions import cautions
from tokenworth.exports.workbook.stored import is_live
from tokenworth.resolve.figures import amount, in_force

# US$6,950, and 31.5 W when idle and 156 W when busy.
SPARK = {"kind": "own", "system": "NVIDIA DGX Spark (US)", "output_tps": 100}
MAC = SPARK | {"system": "Mac Studio M5 Ultra (64-core, 96 GB)"}
SERVER = SPARK | {"system": "Supermicro SYS-821GE-TNHR (8x H200)"}


def figures(option, *keys):
    case = compared(option).case
    return [amount(case, case.options[0], key) for key in keys]


@pytest.mark.parametrize("count", [1, 2, 4])
def test_linked_sparks_cost_and_draw_as_many_times_as_much(count):
    found = figures(SPARK | {"accelerator_count": count}, "price", "idle_w", "load_w")
    assert found == approx([6950 * count, 31.5 * count, 156 * count])


def test_the_ledger_buys_both_and_the_source_says_so():
    comparison = compared(SPARK | {"accelerator_count": 2}, discount_rate=0, tax_rate=0)
    assert comparison["own"].present_cost == approx(13_900)
    assert "for 2 systems" in in_force(comparison.case, comparison.case.options[0], "price").origin.source


@pytest.mark.parametrize(("count", "servers"), [(4, 1), (8, 1), (12, 2), (16, 2)])
def test_servers_come_whole(count, servers):
    [one] = figures(SERVER, "price")
    assert figures(SERVER | {"accelerator_count": count}, "price") == [one * servers]


def test_a_typed_figure_is_of_the_whole_unit():
    assert figures(SPARK | {"accelerator_count": 2, "price": 12_000}, "price", "load_w") == [12_000, 312]


def test_a_workbook_locks_the_count_that_sets_the_price():
    ledger = compared(SPARK | {"costs": [cost(100, per="GPU")]}).ledger
    assert not is_live(ledger.inputs["options", 0, "accelerator_count"], ledger)


@pytest.mark.parametrize(
    ("option", "cautioned"),
    [
        (MAC | {"memory_gb": 512}, True),
        (MAC | {"memory_gb": 512, "price": 20_000}, False),
        (MAC | {"memory_gb": 96}, False),
        (SERVER | {"accelerator": "B200"}, True),
        (SERVER | {"accelerator": "nvidia h200"}, False),
    ],
)
def test_a_price_for_other_hardware_is_questioned(option, cautioned):
    said = " ".join(each.text for each in cautions(compared(option)))
    assert ("the catalog's price for other hardware" in said) == cautioned
