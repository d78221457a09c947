"""The row coder, a node that learns a scale for each column of a table and turns rows into patterns."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from apstudio.errors import ActionError
from apstudio.i18n import _
from apstudio.model.actions import NO_NEURONS, Action, Neurons
from apstudio.networks.learning import kernels
from apstudio.networks.learning.data import (
    ColumnKind,
    DataError,
    Dataset,
    Indices,
    Inputs,
    Rows,
    category_key,
    cell_text,
    require_rows,
)
from apstudio.networks.learning.encoder import Coder
from apstudio.networks.learning.number_parsing import month_as_year
from apstudio.networks.learning.table_columns import (
    guess_kinds,
    record_rows,
    require_columns,
    table_dataset,
    table_rows,
)
from apstudio.networks.state_arrays import pack_json, require, unpack_json
from apstudio.runtime.explanation import Cause, Explanation
from apstudio.runtime.fields.drivers import ClockContext, DriverStep, LinkSource
from apstudio.runtime.kernels.bits import neurons_of
from apstudio.runtime.rng import random_integers

_MAX_CATEGORIES = 2000
TYPICAL_VALUES = 16
_MAX_KNOTS = 48
_BINS = 8
_WEIGHTINGS = {"equal": (0, 0), "mild": (0.5, 0.25), "strong": (1, 0.1)}
"""Maps each `weighting` option to (power, floor).

A column's weight is `relevance ** power`, plus `floor` times the mean of that over all columns.
"""
_CHOICES = ((2.0, "mild"), (1.0, "mild"), (4.0, "mild"), (2.0, "equal"), (2.0, "strong"))
"""The values of a row coder's options (`spans`, `weighting`) that tuning tries, the default first."""


@dataclass(frozen=True)
class ColumnScale:
    """Maps a column's cells to positions: a category to its index, and a number to a place from 0 to 1."""

    kind: ColumnKind
    values: list[Any]
    """The column's categories, commonest first, or for a numeric column its quantiles in ascending order."""
    places: list[float]
    """For a numeric column, the number from 0 to 1 that each quantile maps to, for interpolation."""
    typical: list[Any]
    """Values evenly sampled from the sorted column. Each replaces a cell to test the cell's effect."""

    @classmethod
    def fit(cls, cells: NDArray[Any]) -> "ColumnScale":
        if cells.dtype == object:
            filled = cells[cells != ""]
            spellings: dict[str, str] = {}
            for cell, _count in Counter(filled).most_common(_MAX_CATEGORIES):
                spellings.setdefault(category_key(cell), cell)
            typical = _even_sample(np.array(sorted(filled), object), TYPICAL_VALUES)
            return cls("category", list(spellings.values()), [], typical)
        ordered = np.sort(cells[np.isfinite(cells)])
        knots = np.unique(_even_sample(ordered, _MAX_KNOTS) + ordered[:1].tolist() + ordered[-1:].tolist())
        ranks = np.searchsorted(ordered, knots, "left") + np.searchsorted(ordered, knots, "right")
        places = (_shares(ranks) + _shares(knots)) / 2
        return cls("number", knots.tolist(), places.tolist(), _even_sample(ordered, TYPICAL_VALUES))

    def positions(self, cells: NDArray[Any]) -> NDArray[np.float64]:
        """Return each cell's category index, or a number's place from 0 to 1, or NaN if it is unknown."""
        if self.kind == "category":
            found = {cell: self._indices.get(category_key(cell), np.nan) for cell in set(cells)}
            return np.fromiter(map(found.__getitem__, cells), np.float64, len(cells))
        if not self.values:
            return np.full(len(cells), np.nan)
        numbers, knots, places = (
            np.array(each, np.float64) for each in (self.numbers(cells), self.values, self.places)
        )
        kernels.interpolate(numbers, knots, places)
        return numbers

    def numbers(self, cells: NDArray[np.float64]) -> NDArray[np.float64]:
        """Return the cells of a numeric column in the units of training.

        A month such as 11.2021 reads as a decimal number if it stands alone, so a scale of years converts it.
        """
        is_years = 1800 <= self.values[0] <= self.values[-1] <= 2100
        return (
            np.array(list(map(month_as_year, cells.tolist()))) if is_years and (cells < 13).any() else cells
        )

    @cached_property
    def _indices(self) -> dict[str, int]:
        return {category_key(value): index for index, value in enumerate(self.values)}


def _even_sample(ordered: NDArray[Any], count: int) -> list[Any]:
    """Return the middle item of each of `count` equal parts of the array, or nothing if it is empty."""
    return ordered[np.arange(1, 2 * count, 2) * len(ordered) // (2 * count)].tolist() if len(ordered) else []


def _shares(ascending: NDArray[Any]) -> NDArray[np.float64]:
    # The values are halved so that the difference of the largest floats cannot overflow.
    above = ascending / 2 - ascending[:1] / 2
    return np.asarray(above / above[-1] if above.any() else above)


@dataclass(frozen=True, eq=False)
class FittedRowCoder:
    """A fitted row coder, which encodes table rows as patterns of active neurons.

    Each column owns a part of one random sequence of neurons, and a cell activates a slice of that part.
    Close numbers get overlapping slices, and different categories get separate ones.
    """

    neurons: int
    key: str
    """The seed from which the random sequence of neurons is drawn."""
    columns: Mapping[str, ColumnScale]
    sizes: NDArray[np.int32]
    """The number of neurons that encode one cell, for each column."""
    settings: Mapping[str, Any]

    @classmethod
    def from_arrays(cls, neurons: int, arrays: Mapping[str, NDArray[Any]]) -> "FittedRowCoder":
        saved, sizes = unpack_json(arrays["scales"]), arrays["sizes"]
        columns = {name: ColumnScale(*fields) for name, fields in saved["columns"].items()}
        require(sizes.dtype == np.int32 and sizes.shape == (len(columns),))
        require(sizes.min() >= 0 and sizes.sum() <= 3 * neurons + len(sizes))
        require(0 < saved["settings"]["spans"] <= 100)
        for scale in columns.values():
            if scale.kind == "number":
                require(len(scale.values) == len(scale.places) and np.isfinite(scale.values).all())
                require(all(0 <= place <= 1 for place in scale.places))
            else:
                require(scale.kind == "category" and len(scale.values) <= _MAX_CATEGORIES)
                require(all(isinstance(value, str) for value in scale.values))
        return cls(neurons, saved["key"], columns, sizes, saved["settings"])

    def arrays(self) -> dict[str, NDArray[Any]]:
        columns = {name: (c.kind, c.values, c.places, c.typical) for name, c in self.columns.items()}
        saved = {"key": self.key, "settings": self.settings, "columns": columns}
        return {"scales": pack_json(saved), "sizes": self.sizes}

    @property
    def kinds(self) -> dict[str, ColumnKind]:
        return {name: scale.kind for name, scale in self.columns.items()}

    def prepare(self, inputs: Inputs) -> NDArray[np.int32]:
        """Return each table cell's start index in the coder's random neuron sequence, or −1 if unknown."""
        rows = require_rows(inputs)
        require_columns(self.columns, rows.columns)
        starts, kinds = np.empty((len(rows), len(self.columns)), np.int32), rows.kinds
        for index, (name, scale) in enumerate(self.columns.items()):
            if kinds[name] != scale.kind:
                message = _("The column “{name}” is of another kind than it was in training.")
                raise DataError(message.format(name=name))
            step = self.sizes[index] * (self.settings["spans"] if scale.kind == "number" else 1)
            places = np.rint(scale.positions(rows.columns[name]) * step) + self._bounds[index]
            starts[:, index] = np.fmax(places, -1)
        return starts

    def code(self, prepared: NDArray[np.int32]) -> NDArray[np.uint64]:
        codes = kernels.blank_codes(len(prepared), self.neurons)
        # A missing cell, like a row that only fills up the last group, gets an empty part of the sequence.
        starts = np.pad(prepared, ((0, -len(prepared) % 64), (0, 0)), constant_values=-1)
        starts = starts.reshape(len(codes), 64, -1).swapaxes(1, 2)
        ends = starts + self.sizes[:, None] * (starts >= 0)
        edges = np.concatenate((starts, ends), axis=2).astype(np.int64, order="C") * 64 + np.arange(128) % 64
        edges.sort()
        kernels.code_rows(self._sequence, edges.reshape(len(codes), -1), codes)
        return codes.reshape(-1, codes.shape[2])[: len(prepared)]

    def columns_holding(self, neuron: int, row: Rows) -> list[str]:
        """Return the columns whose cell in this row activates the neuron."""
        stretches = zip(self.columns, self.prepare(row)[0], self.sizes, strict=True)
        return [name for name, at, size in stretches if at >= 0 and neuron in self._sequence[at : at + size]]

    @cached_property
    def _bounds(self) -> NDArray[np.int64]:
        """Offsets into the coder's list of neurons: table column `i` uses `[bounds[i]:bounds[i + 1]]`."""
        spans = self.settings["spans"]
        stretches = [spans + 1 if c.kind == "number" else len(c.values) for c in self.columns.values()]
        return np.concatenate(([0], np.ceil(self.sizes * stretches).astype(np.int64).cumsum()))

    @cached_property
    def _sequence(self) -> NDArray[np.int32]:
        # The sequence has one extra neuron, in case a start is rounded up.
        return random_integers(self.key, self.neurons, self._bounds[-1] + 1)


class RowCoder(Coder):
    memory: FittedRowCoder | None

    def candidates(self, dataset: Dataset) -> list[FittedRowCoder]:
        return self._fit(require_rows(dataset.inputs), dataset.labels)

    def step(self, actions: Sequence[Action], received: Neurons, context: ClockContext) -> DriverStep:
        step, scales = DriverStep(NO_NEURONS), self.memory
        for action in actions:
            if action.verb in ("calibrate", "forget"):
                scales = self._calibrate(*action.details) if action.verb == "calibrate" else None
                step.memories[self.node.id] = scales
        for action in actions:
            if action.verb == "present_row":
                if scales is None:
                    message = _("“{id}” has no scales yet. Train its classifier, or calibrate it on a table.")
                    raise ActionError(message.format(id=self.node.id))
                step.output = neurons_of(scales.code(scales.prepare(self._row(action, scales)))[0])
        return step

    def explain(self, neuron: int, actions: Sequence[Action], sources: Sequence[LinkSource]) -> Explanation:
        causes = []
        for action in actions:
            if action.verb == "present_row" and self.memory:
                row = self._row(action, self.memory)
                text = _("It is in the code of “{column}” = {value}.")
                causes += [
                    Cause(text.format(column=name, value=cell_text(row.columns[name][0])))
                    for name in self.memory.columns_holding(neuron, row)
                ]
        if not causes:
            return super().explain(neuron, actions, sources)
        return Explanation("presented", _("It fires because it is a part of what was presented."), (*causes,))

    def load(self, arrays: Mapping[str, NDArray[Any]]) -> None:
        self.memory = FittedRowCoder.from_arrays(self.project.neurons, arrays)

    def _row(self, action: Action, scales: FittedRowCoder) -> Rows:
        record = dict(action.details[0])
        if record and record.keys().isdisjoint(scales.columns):
            message = _("The row has none of the columns of “{id}”, such as “{name}”.")
            raise ActionError(message.format(id=self.node.id, name=next(iter(scales.columns))))
        return record_rows([record], scales.kinds)

    def _calibrate(self, name: str, target: str | None) -> FittedRowCoder:
        table, kinds = self.project.table(name), dict(self.settings["columns"])
        if target is None:
            return self._fit(table_rows(table, kinds or guess_kinds(table)), None)[0]
        return self.candidates(table_dataset(table, target, kinds))[0]

    def _fit(self, rows: Rows, labels: Indices | None) -> list[FittedRowCoder]:
        """Fit the coder to the rows once for each setting that tuning tries, the default first."""
        options = self.settings
        ignored = {name for name, kind in options["columns"] if kind == "ignored"}
        scales = {name: ColumnScale.fit(cells) for name, cells in rows.columns.items() if name not in ignored}
        if not scales:
            raise DataError(_("No column is left to learn from: all are ignored, empty or IDs."))
        varies = np.array([len(scale.values) > 1 for scale in scales.values()])
        relevances = np.zeros(len(scales))
        if labels is not None and len(labels) and options["weighting"] != "equal":
            relevances[:] = [_relevance(scale, rows.columns[name], labels) for name, scale in scales.items()]
        choices = dict.fromkeys(
            (options["spans"] or spans, weighting if options["weighting"] == "auto" else options["weighting"])
            for spans, weighting in _CHOICES
        )
        neurons, key = self.project.neurons, f"{self.project.seed}:rows:{self.node.key}"
        # Neurons are drawn with repeats, so it takes this many draws to cover the share `fill` of them.
        draws = -math.log(1 - options["fill"]) * neurons
        fitted = []
        for spans, weighting in choices:
            sizes = np.ceil(draws * _column_weights(relevances, varies, weighting)).astype(np.int32)
            settings = {"spans": spans, "fill": options["fill"], "weighting": weighting}
            fitted.append(FittedRowCoder(neurons, key, scales, sizes, settings))
        return fitted


def _column_weights(
    relevances: NDArray[np.float64], varies: NDArray[np.bool_], weighting: str
) -> NDArray[np.float64]:
    """Return each column's share of a row's active neurons, given its relevance and whether it varies."""
    power, floor = _WEIGHTINGS[weighting]
    weights = relevances**power * (varies | (relevances > 0))
    # A column may matter only together with others, so each keeps some neurons.
    weights += varies * floor * (weights.mean() or 1) + 1e-9
    return np.asarray(weights / weights.sum())


def _relevance(scale: ColumnScale, cells: NDArray[np.generic], labels: Indices) -> float:
    """Return the mutual information of the column and the class, less what chance alone would give."""
    positions = scale.positions(cells) * (_BINS - 0.001 if scale.kind == "number" else 1)
    bins = np.fmax(positions, -1).astype(np.int64) + 1
    classes = labels.max() + 1
    joint = np.bincount(bins * classes + labels, minlength=(bins.max() + 1) * classes).reshape(-1, classes)
    by_bin, by_class = joint.sum(axis=1), joint.sum(axis=0)
    return max(0.0, _entropy(by_bin) + _entropy(by_class) - _entropy(joint))


def _entropy(counts: NDArray[np.int64]) -> float:
    """Return the entropy with the Miller–Madow correction for a small sample."""
    total = counts.sum()
    shares = counts[counts > 0] / total
    return float(-(shares * np.log(shares)).sum() + (len(shares) - 1) / (2 * total))
