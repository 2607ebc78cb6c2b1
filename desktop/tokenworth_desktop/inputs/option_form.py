"""The form for one kind of option, which follows the selection."""

from PySide6.QtWidgets import QWidget

from tokenworth.case.options import KINDS
from tokenworth.errors import KeyPath
from tokenworth_desktop.inputs.form import Form, keys_of
from tokenworth_desktop.session import Session
from tokenworth_desktop.widgets.layouts import Fold, column

# What a user asks first comes first; the rest follow in the schema's order.
_LEADING = (
    "name", "system", "rental", "provider", "model", "price", "lease_payment", "lease_rate", "term_months",
    "gpu_hour_price", "gpus", "billing", "input_price", "output_price", "seats", "seat_price", "output_tps",
    "price_change", "support_rate", "life_months", "running_cost", "setup_cost",
    "units", "spare_units", "start_month", "overflow", "idle_w", "load_w", "running_cost_per_unit",
    "support_included_months", "resale_share", "write_off", "depreciation_months", "write_off_rate", "deposit",
    "balloon", "in_advance", "commit_months", "cached_price", "cache_write_price", "batch_discount",
)  # fmt: skip
_TRAILING = ("sales_tax", "allowed", "reason")


def ordered(keys: list[str]) -> list[str]:
    rest = [key for key in keys if key not in _LEADING + _TRAILING]
    return [key for key in (*_LEADING, *rest, *_TRAILING) if key in keys]


class OptionForm(QWidget):
    def __init__(self, session: Session, kind: str) -> None:
        super().__init__()
        section = KINDS[kind]

        def selected() -> KeyPath:
            return ("options", session.selected_option)

        def form(advanced: bool) -> Form:
            return Form(session).add(section, selected, ordered(keys_of(section, advanced=advanced)))

        self.more = Fold("More about this option", lambda: form(advanced=True))
        self.setLayout(column(form(advanced=False), self.more, spacing=3))
