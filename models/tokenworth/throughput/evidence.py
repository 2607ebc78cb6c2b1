"""A catalog's measurements, sorted into series, and the deployment that a question stands for."""

import re
from collections import defaultdict
from collections.abc import Iterator
from statistics import median

from tokenworth.catalog import Accelerator, Catalog, Model
from tokenworth.errors import InputError, suggestion
from tokenworth.throughput.deployments import Deployment
from tokenworth.throughput.series import Series, Setup, grouped, year_of
from tokenworth.throughput.stand_ins import stand_in_accelerator, stand_in_model

_FRONT_END = re.compile(r"^(dynamo|mori) ")
USUAL_ENGINE = "vLLM"


def engine_family(engine: str) -> str:
    """The engine without the router that spreads it over servers."""
    return _FRONT_END.sub("", engine.casefold())


class Evidence:
    def __init__(self, catalog: Catalog) -> None:
        self.catalog = catalog
        groups = grouped(catalog.measurements)
        self._models = {
            name.casefold(): stand_in_model(name, catalog)
            for name in sorted({setup.model for setup in groups} - catalog.models.keys())
        }
        self._accelerators = {
            name.casefold(): stand_in_accelerator(name)
            for name in sorted({setup.accelerator for setup in groups} - catalog.accelerators.keys())
        }
        years: dict[tuple[str, ...], list[float]] = defaultdict(list)
        newest: dict[Setup, float | None] = {}
        for setup, rows in groups.items():
            newest[setup] = year = year_of(max(row.as_of for row in rows))
            for circle in _circles(setup) if year else ():
                years[circle].append(year or 0)
        self._years = {circle: median(found) for circle, found in years.items()}
        self.series = [
            Series(setup, self.deployment(setup, newest[setup]), tuple(rows))
            for setup, rows in groups.items()
        ]
        self._of_pair: dict[tuple[str, str], list[Series]] = defaultdict(list)
        self._of_model: dict[str, list[Series]] = defaultdict(list)
        self._of_accelerator: dict[str, list[Series]] = defaultdict(list)
        for series in self.series:
            run = series.deployment
            self._of_pair[run.model.name, run.accelerator.name].append(series)
            self._of_model[run.model.name].append(series)
            self._of_accelerator[run.accelerator.name].append(series)

    def model(self, name: str) -> Model:
        found = self._models.get(name.casefold()) or self.catalog.find_model(name)
        if found is None:
            hint = suggestion(name, self.catalog.models) or " Add it to your catalog."
            raise InputError(f'"{name}" is not a model in the catalog.{hint}')
        return found

    def accelerator(self, name: str) -> Accelerator:
        found = self._accelerators.get(name.casefold()) or self.catalog.find_accelerator(name)
        if found is None:
            hint = suggestion(name, self.catalog.accelerators) or " Add it to your catalog."
            raise InputError(f'"{name}" is not an accelerator in the catalog.{hint}')
        return found

    def of_pair(self, model: Model, accelerator: Accelerator) -> list[Series]:
        return self._of_pair.get((model.name, accelerator.name), [])

    def of_model(self, model: Model) -> list[Series]:
        return self._of_model.get(model.name, [])

    def of_accelerator(self, accelerator: Accelerator) -> list[Series]:
        return self._of_accelerator.get(accelerator.name, [])

    def deployment(self, setup: Setup, year: float | None = None) -> Deployment:
        """Undated software is taken to be as old as that of the measurements most like it."""
        model, gpu = self.model(setup.model), self.accelerator(setup.accelerator)
        setup = setup._replace(model=model.name, accelerator=gpu.name)
        year = year or next((self._years[each] for each in _circles(setup) if each in self._years), 0.0)
        return Deployment(
            model, gpu, setup.gpus, setup.precision, setup.engine, setup.layout, setup.method or "serving",
            year, setup.own, sized=model.name in self.catalog.models and gpu.name in self.catalog.accelerators,
        )  # fmt: skip

    def has_own_rows(self, accelerator: Accelerator) -> bool:
        return any(series.setup.own for series in self.of_accelerator(accelerator))


def _circles(setup: Setup) -> Iterator[tuple[str, ...]]:
    """Ever wider sets of like measurements."""
    engine = setup.engine.casefold()
    yield setup.model, setup.accelerator, engine, setup.precision
    yield setup.model, setup.accelerator
    yield setup.model, engine, setup.precision
    yield (setup.model,)
    yield ()
