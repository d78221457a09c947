"""Parses and validates a sweep's grid of values, and numbers the grid's points."""

import hashlib
import json
import math
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import islice
from typing import Any

import tomli

from apstudio.analysis.sweep.csv_cells import encode_cell
from apstudio.errors import Error, ModelError, did_you_mean
from apstudio.formats.projects.project_toml import dumps, loads
from apstudio.i18n import _
from apstudio.model.actions import validate_integer
from apstudio.model.fields import ASSOCIATIVE, synapse_bits
from apstudio.model.options import Integer, Option
from apstudio.model.project import SETTINGS, Project
from apstudio.program.compiler import find_procedure
from apstudio.program.running.code import Procedure
from apstudio.program.validation import validate
from apstudio.text_utils import join_names

MAX_POINTS = 1_000_000
SWEPT_SETTINGS = {option.name: option for option in SETTINGS if isinstance(option, Integer)}
CLOCKS, WARNING, ERROR, CHECK = OWN_COLUMNS = ("clocks", "warning", "error", "check")
_COSMETIC_KEYS = ("title", "description", "watches", "breakpoints", "notes", "groups", "at", "label")
_NUMBER = r"\s*([-+]?(?:\d{1,30}(?:\.\d{0,30})?|\.\d{1,30})(?:[eE][-+]?\d{1,2})?)\s*"
_RANGE = re.compile(f"{_NUMBER}:{_NUMBER}(?::{_NUMBER})?")
_MEANT_AS_RANGE = re.compile(r"(?=.*(?::|\.\.))(?=.*\d)[-+\d\s.:]+")
_TOKEN = re.compile(r"""(?<!\w)(?:"(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+')|[][(){},]""")


@dataclass(frozen=True)
class SweepAxis:
    """A project's setting or a procedure's argument that a sweep varies, and the values that it takes."""

    name: str
    values: tuple[Any, ...]
    is_setting: bool
    column: str
    """The name of this axis's CSV column: `name`, with a prefix if that would clash with another column."""


@dataclass(frozen=True)
class SweepPlan:
    """A sweep's project, procedure and grid of values. The grid's last axis is the seed."""

    project_text: str
    procedure: str
    axes: tuple[SweepAxis, ...]

    def __len__(self) -> int:
        return math.prod(len(axis.values) for axis in self.axes)

    def __reduce__(self) -> tuple[Any, ...]:
        return SweepPlan, (self.project_text, self.procedure, self.axes)

    @cached_property
    def project(self) -> Project:
        return loads(self.project_text, self.procedure)

    @cached_property
    def fingerprint(self) -> str:
        """A hash of everything that can affect the results. Positions, labels and notes are left out."""
        document = tomli.loads(self.project_text)
        for part in (document, *document.get("nodes", {}).values()):
            for key in _COSMETIC_KEYS:
                part.pop(key, None)
        grid = [
            (axis.column, [(type(value).__name__, encode_cell(value)) for value in axis.values])
            for axis in self.axes
        ]
        return hashlib.sha256(json.dumps([document, self.procedure, grid]).encode()).hexdigest()[:16]

    def values(self, point: int) -> dict[str, Any]:
        """Return the settings and arguments of one point of the grid, by column name."""
        values = []
        for axis in reversed(self.axes):
            point, position = divmod(point, len(axis.values))
            values.append((axis.column, axis.values[position]))
        return dict(reversed(values))

    def prepare_point(self, point: int) -> tuple[Project, dict[str, Any]]:
        """Return a copy of the project with this point's settings, and this point's procedure arguments."""
        values, project = self.values(point), self.project.copy()
        project.configure(**{axis.name: values[axis.column] for axis in self.axes if axis.is_setting})
        return project, {axis.name: values[axis.column] for axis in self.axes if not axis.is_setting}

    @cached_property
    def synapse_bytes(self) -> int:
        """The most memory that the synapses can need at any one point of the grid."""
        sizes = (axis.values for axis in self.axes if axis.is_setting and axis.name == "neurons")
        neurons: int = max(next(sizes, [self.project.neurons]))
        bits = sum(synapse_bits(node) for node in self.project.nodes if node.kind is ASSOCIATIVE)
        return bits * neurons**2 // 8


def create_plan(project: Project, procedure: str, grid: Mapping[str, Any], seeds: int = 1) -> SweepPlan:
    """Return a sweep's plan. Raise `Error` if the grid is invalid or the project has errors."""
    called = find_procedure(project, procedure)
    settings = {**SWEPT_SETTINGS, **project.node_options()}
    axes = {name: _create_axis(name, given, called, settings) for name, given in grid.items()}
    for name in called.required:
        if name not in axes:
            message = _("“{procedure}” needs a value for “{name}”.")
            raise Error(message.format(procedure=procedure, name=name))
    chosen = axes.pop("seed").values if "seed" in axes and axes["seed"].is_setting else (project.seed,)
    column = "project.seed" if "seed" in axes else "seed"
    plan = SweepPlan(
        dumps(project),
        procedure,
        (*axes.values(), SweepAxis("seed", _expand_seeds(chosen, seeds), True, column)),
    )
    # Not `len(plan)`, which would overflow on a huge grid.
    check_size(math.prod(len(axis.values) for axis in plan.axes))
    if errors := _errors(project):
        # The sizes in the grid may fix errors that the project has at its own sizes.
        with suppress(ModelError):
            errors = _errors(plan.prepare_point(0)[0])
    if errors:
        raise Error("\n".join(errors))
    return plan


def check_size(points: int) -> None:
    if points > MAX_POINTS:
        message = _("A sweep can have at most {most:,} points. Take larger steps or fewer seeds.")
        raise Error(message.format(most=MAX_POINTS))


def _errors(project: Project) -> list[str]:
    return [f"{each.place}: {each.message}" for each in validate(project) if each.severity == "error"]


def _create_axis(name: str, given: Any, called: Procedure, settings: Mapping[str, Option]) -> SweepAxis:
    is_setting = name not in called.parameters
    if is_setting and name not in settings:
        known = [*called.parameters, *settings]
        message = _("“{name}” cannot be swept. A sweep of “{procedure}” takes {known}.")
        details = {"name": name, "procedure": called.name, "known": join_names(known, 20)}
        raise Error(message.format(**details) + did_you_mean(str(name), known))
    given = given.tolist() if hasattr(given, "tolist") else given
    is_single = isinstance(given, str | Mapping) or not isinstance(given, Iterable)
    values = [given] if is_single else list(islice(given, MAX_POINTS + 1))
    check_size(len(values))
    if not values:
        raise Error(_("“{name}” has no values to take.").format(name=name))
    if is_setting:
        values = list(map(settings[name].validate, values))
    try:
        # A value that is given twice would count twice in a mean.
        distinct = {encode_cell(value): value for value in values}
    except (TypeError, ValueError, RecursionError):
        message = _("The values of “{name}” must be numbers, text, lists, tuples, dicts or sets.")
        raise Error(message.format(name=name)) from None
    return SweepAxis(
        name, tuple(distinct.values()), is_setting, f"argument.{name}" if name in OWN_COLUMNS else name
    )


def _expand_seeds(chosen: tuple[int, ...], count: int) -> tuple[int, ...]:
    count = validate_integer("seeds", count, 1, MAX_POINTS)
    if count == 1:
        return chosen
    if len(chosen) > 1:
        raise Error(_("Give either several values of “seed” or a number of seeds, not both."))
    return tuple(range(chosen[0], chosen[0] + count))


def read_values(name: str, text: str, read_one: Callable[[str], Any]) -> list[Any]:
    """Return the values in a comma-separated list of items and FIRST:LAST:STEP ranges, or raise `Error`.

    `read_one` parses an item that is not a range, and `name` is the swept name, for messages.
    """
    values: list[Any] = []
    for item in map(str.strip, _split_items(text)):
        if bounds := _RANGE.fullmatch(item):
            values += _expand_range(name, item, bounds[1], bounds[2], bounds[3] or "1")
        elif not item or _MEANT_AS_RANGE.fullmatch(item):
            message = _(
                "The values of “{name}” cannot be read: {text}. "
                "Give a list such as 10,20,50, or FIRST:LAST:STEP such as 100:2000:100."
            )
            raise Error(message.format(name=name, text=text[:60]))
        else:
            values.append(read_one(item))
        check_size(len(values))
    return values


def _split_items(text: str) -> Iterator[str]:
    """Split the text at the commas that are outside brackets and quotes."""
    depth = start = 0
    for token in _TOKEN.finditer(text):
        depth += (token[0] in "[({") - (token[0] in "])}")
        if token[0] == "," and depth <= 0:
            yield text[start : token.start()]
            start = token.end()
    yield text[start:]


def _expand_range(name: str, item: str, *bounds: str) -> list[float]:
    """Expand a range with exact fractions, so that 0.1:0.3:0.1 ends at 0.3."""
    first, last, step = map(Fraction, bounds)
    if not step or (last - first) / step < 0:
        message = _("The range {text} of “{name}” never reaches its end. Write it as FIRST:LAST:STEP.")
        raise Error(message.format(text=item, name=name))
    if abs(step) > abs(last - first) > 0:
        message = _(
            "The step of the range {text} of “{name}” is longer than the range. Write FIRST:LAST:STEP."
        )
        raise Error(message.format(text=item, name=name))
    count = (last - first) // step + 1
    check_size(count)
    kind = int if first.denominator == step.denominator == 1 and "." not in item else float
    return [kind(first + step * number) for number in range(count)]
