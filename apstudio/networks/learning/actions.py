"""The built-in functions with which a program presents rows or pictures and trains a classifier."""

from collections.abc import Mapping
from numbers import Real
from typing import Any

import numpy as np

from apstudio.errors import ActionError
from apstudio.i18n import N_, _
from apstudio.model.actions import Action, normalize_name, validate_node_id
from apstudio.model.builtins import builtin
from apstudio.networks.learning.data import Pictures, cell_text, is_missing


@builtin("action", N_("The row coder gives the code of this row, a dict of cells by column."))
def present_row(coder: str, row: Mapping[str, Any]) -> Action:
    """Return an action that makes a row coder encode a table row. Absent columns are missing values."""
    try:
        cells = dict(row)
    except (TypeError, ValueError):
        cells = None
    if cells is None or not all(isinstance(cell, str | Real | np.bool_ | None) for cell in cells.values()):
        raise ActionError(_('A row is a dict of texts and numbers, such as {"colour": "red", "weight": 5}.'))
    pairs = tuple((str(name), cell_text(cell)) for name, cell in cells.items() if not is_missing(cell))
    return Action("present_row", validate_node_id(coder), (pairs,))


@builtin("action", N_("The picture coder gives the code of this picture, a list of rows of pixels."))
def present_picture(coder: str, picture: Any) -> Action:
    """Return an action that makes a picture coder output the code of a 2-D array, or a 3-D one in colour."""
    try:
        pixels = np.array([picture], np.float64)
    except (TypeError, ValueError, OverflowError):
        pixels = np.empty(0)
    return Action(
        "present_picture", validate_node_id(coder), _nested_tuples(Pictures(pixels).pixels.tolist())
    )


def _nested_tuples(rows: list[Any]) -> tuple[Any, ...]:
    return tuple(map(_nested_tuples, rows) if isinstance(rows[0], list) else rows)


@builtin(
    "action", N_("Fit the row coder's scales to a table. A target lets it weight the columns."), teaches=True
)
def calibrate(coder: str, table: str, target: str | None = None) -> Action:
    """Return an action that makes a row coder learn the ranges and categories in a project's table.

    With `target`, the column of classes, it also weights the columns. The `train` action includes this step.
    """
    return Action("calibrate", validate_node_id(coder), _table_and_target(table, target))


@builtin(
    "action", N_("Teach the classifier that the code arriving in this clock is of this class."), teaches=True
)
def teach(node: str, name: str) -> Action:
    """Return an action that teaches a classifier that its current input belongs to the class `name`.

    The weights change only if that class does not already win by the classifier's `margin` option.
    """
    if not (name := normalize_name(name)):
        raise ActionError(_("A class needs a name."))
    return Action("teach", validate_node_id(node), (name,))


@builtin("action", N_("Begin another pass of teaching. Answers use the weights of all passes."), teaches=True)
def next_pass(node: str) -> Action:
    """Return an action that ends a training pass.

    A classifier predicts by the sum of its weights at the ends of all passes, as an averaged perceptron does.
    """
    return Action("next_pass", validate_node_id(node))


@builtin(
    "action", N_("Train the classifier and its coders anew on a whole table, in one clock."), teaches=True
)
def train(node: str, table: str, target: str | None = None) -> Action:
    """Return an action that trains a classifier on one of the project's tables.

    `target` names the column that holds the classes. It defaults to the classifier's `target` option.
    """
    return Action("train", validate_node_id(node), _table_and_target(table, target))


def _table_and_target(table: str, target: str | None) -> tuple[str, str | None]:
    return normalize_name(table), None if target is None else normalize_name(target)
