"""One option's accounts, kept as a book-keeper would: an entry for each unit in each month."""

import numpy_financial

from ledger.reference.demand import HOURS, Load, grown, token_bill, with_sales_tax

MACRS_YEARS = (0.20, 0.32, 0.192, 0.1152, 0.1152, 0.0576)


class Accounts:
    def __init__(self, case):
        self.months, self.tax_rate = case.finance.months, case.finance.tax_rate
        self.paid = [0.0] * (self.months + 1)
        self.deducted = [0.0] * (self.months + 1)
        # The units held at the end: their worth, their tax balance, and what they would fetch if use stopped.
        self.worth = self.balance = self.resale = 0.0
        self.commitment = self.kwh = self.served_hours = self.paid_hours = 0.0
        self.units = self.short_month = None

    def spend(self, month, amount):
        """A deductible cost. One that falls after the last month is a commitment."""
        if month > self.months:
            self.commitment += amount
        else:
            self.paid[month] += amount
            self.deducted[month] += amount

    def after_tax(self, fetched):
        return fetched - self.tax_rate * (fetched - self.balance)

    @property
    def running(self):
        """The cash flow without the closing value."""
        return [paid - self.tax_rate * off for paid, off in zip(self.paid, self.deducted, strict=True)]

    @property
    def cash_flow(self):
        return [*self.running[:-1], self.running[-1] - self.after_tax(self.worth)]

    @property
    def cash_flow_if_stopped(self):
        owed = self.commitment * (1 - self.tax_rate)
        return [*self.running[:-1], self.running[-1] - self.after_tax(self.resale) + owed]

    @property
    def total(self):
        return sum(self.paid) - self.worth


def keep_accounts(case, option, tokens_in, one_unit=False):
    """`tokens_in(month)` is the option's demand. `one_unit` holds one from month 1, however busy it is."""
    accounts = Accounts(case)
    start = 1 if one_unit else getattr(option, "start_month", 1)
    if start - 1 <= accounts.months:
        accounts.spend(start - 1, option.setup_cost)
    for month in range(start, accounts.months + 1):
        accounts.spend(month, option.running_cost)
    if option.kind in ("own", "lease"):
        _on_premises(case, option, tokens_in, accounts, start, one_unit)
    elif option.kind == "rent":
        _rented(case, option, tokens_in, accounts, one_unit)
    else:
        for month in range(1, accounts.months + 1):
            accounts.spend(month, service_bill(case, option, tokens_in(month), month))
    return accounts


def service_bill(case, option, tokens, month):
    if option.kind == "api":
        return token_bill(case, option, tokens, month)
    seats = option.seats * grown(case.demand.growth, month)
    return seats * option.seat_price * grown(option.price_change, month) * with_sales_tax(case, option)


def _on_premises(case, option, tokens_in, accounts, start, one_unit):
    life = option.life_months if option.kind == "own" else option.term_months
    spares = 0 if one_unit else option.spare_units
    held = []
    for month in range(1, accounts.months + 1):
        tokens = tokens_in(month)
        load = Load(case, option, tokens)
        wanted = 1 if one_unit else (option.units or load.needed) + spares if month >= start else 0
        if month == start and not one_unit:
            wanted = max(wanted, option.first_order or 0)
        held = [first for first in held if month < first + life]
        while len(held) < wanted:
            held.append(month)
            (_buy if option.kind == "own" else _lease)(case, option, accounts, month)
        rests = dict.fromkeys(tokens, 0) if one_unit else load.rests(max(len(held) - spares, 0))
        if option.overflow:
            api = next(each for each in case.options if each.name == option.overflow)
            rest = {name: tokens[name] * rests[name] for name in tokens}
            accounts.spend(month, token_bill(case, api, rest, month))
        elif not one_unit and (any(rests.values()) or len(held) - spares < round(load.at_once, 9)):
            accounts.short_month = accounts.short_month or month
        served = sum(load.hours[name] * (1 - rests[name]) for name in tokens)
        _run(case, option, accounts, month, held, served)
    accounts.units = len(held)


def _run(case, option, accounts, month, held, served):
    watt_hours = len(held) * option.idle_w * HOURS + served * (option.load_w - option.idle_w)
    kwh = watt_hours / 1000 * case.finance.pue
    accounts.spend(month, kwh * case.finance.electricity_price)
    for first in held:
        accounts.spend(month, option.running_cost_per_unit)
        if option.support_rate and month - first >= option.support_included_months:
            accounts.spend(month, option.price * option.support_rate / 12 * with_sales_tax(case, option))
    accounts.kwh += kwh
    accounts.served_hours += served
    accounts.paid_hours += len(held) * HOURS


def _buy(case, option, accounts, first):
    cost = option.price * with_sales_tax(case, option)
    accounts.paid[first - 1] += cost
    last = min(first + option.life_months - 1, accounts.months)
    balance = cost
    for month in range(first, last + 1):
        allowance = _allowance(option, cost, balance, age=month - first)
        accounts.deducted[month] += allowance
        balance -= allowance
    resale = option.price * option.resale_share
    if last < accounts.months:
        accounts.paid[last] -= resale
        accounts.deducted[last] += balance - resale
    else:
        accounts.worth += cost - (cost - resale) * (last - first + 1) / option.life_months
        accounts.resale += resale
        accounts.balance += balance


def _allowance(option, cost, balance, age):
    if option.write_off == "immediate":
        return balance
    if option.write_off == "declining balance":
        return cost * (1 - option.write_off_rate) ** (age // 12) * option.write_off_rate / 12
    if option.write_off == "MACRS":
        return cost * MACRS_YEARS[age // 12] / 12 if age < 72 else 0
    months = option.depreciation_months or option.life_months
    return cost / months if age < months else 0


def _lease(case, option, accounts, first):
    payment = option.lease_payment
    if payment is None:
        financed, when = option.price - option.deposit, "begin" if option.in_advance else "end"
        payment = -numpy_financial.pmt(
            option.lease_rate / 12, option.term_months, financed, -option.balloon, when
        )
    taxed = with_sales_tax(case, option)
    accounts.spend(first - 1, option.deposit * taxed)
    for month in range(first, first + option.term_months):
        # A payment for a month after the last is a commitment, even if it is due in advance.
        early = option.in_advance and month <= accounts.months
        accounts.spend(month - 1 if early else month, payment * taxed)
    accounts.spend(first + option.term_months - 1, option.balloon * taxed)


def _rented(case, option, tokens_in, accounts, one_unit):
    term, held = option.commit_months or 1, []
    for month in range(1, accounts.months + 1):
        load = Load(case, option, tokens_in(month))
        price = (option.gpus or 1) * option.gpu_hour_price * grown(option.price_change, month)
        price *= with_sales_tax(case, option)
        wanted = 1 if one_unit else max(load.needed, (option.first_order or 0) if month == 1 else 0)
        held = [first for first in held if month < first + term]
        if option.billing == "hourly" and not one_unit:
            held, hours = [month] * load.needed, load.hours_rented_by_the_hour()
            accounts.spend(month, hours * price)
        else:
            while len(held) < wanted:
                held.append(month)
                for due in range(month, month + term):
                    accounts.spend(due, HOURS * price)
            hours = len(held) * HOURS
        accounts.served_hours += load.busy
        accounts.paid_hours += hours
    accounts.units = len(held)
