"""Builds the usual structure of a classifier in a project, and configures it for a dataset."""

import math
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from apstudio.errors import ActionError, ModelError, did_you_mean
from apstudio.i18n import _
from apstudio.model.arranging.layout import node_spacing
from apstudio.model.project import Project
from apstudio.model.tables import Table
from apstudio.networks.learning.data import DataError, Dataset, Pictures, Rows, table_dataset
from apstudio.networks.learning.kinds import CLASSIFIER, PICTURE_CODER, ROW_CODER
from apstudio.networks.learning.pathway import Pathway, classifiers

__all__ = ["add_structure", "classifiers", "configure_nodes", "project_dataset", "set_columns"]

_NEURONS_PER_REPRESENTATIVE = 32
_MAIN = """\
def main(table={table!r}):
    train({classifier}, table)
"""
_EVALUATE = """\
def evaluate(table={table!r}, folds=4):
    return {{"accuracy": cross_validate({classifier}, table, folds=folds)}}
"""
_TABLE_NEEDED = "# For a sweep. Give it the table with --table data=FILE, or add a table called data.\n"
_ROW_PROGRAM = """\
def {classify}(row):
    reset({buffer})
    present_row({coder}, row), normalize({buffer})
    send({buffer}, {classifier})
    return answer({classifier})
"""
_PICTURE_PROGRAM = """\
def {classify}(picture):
    present_picture({coder}, picture)
    return answer({classifier})
"""


def add_structure(
    project: Project, dataset: Dataset, at: tuple[float, float] = (0, 0), table: str | None = None
) -> str:
    """Add untrained nodes that suit the examples, and return the classifier's ID.

    The program gets a procedure that classifies one example. If it was empty, it also gets one that evaluates
    a structure for rows, and one that trains it if the project has the table `table`.
    """
    chain: list[str] = []

    def add(stem: str, kind: str, **options: object) -> str:
        node = project.unique_id(stem) if stem in project else stem
        project.add(node, kind, at=(at[0] + node_spacing(project)[0] * len(chain), at[1]), **options)  # type: ignore[arg-type]
        if chain:
            project.link(chain[-1], node)
        chain.append(node)
        return node

    with project.transaction():
        if isinstance(dataset.inputs, Rows):
            add("Row", ROW_CODER.name)
            add("Code", "buffer", assembly=max(1, project.neurons // _NEURONS_PER_REPRESENTATIVE))
        else:
            add("Picture", PICTURE_CODER.name)
        classifier = add("Class", CLASSIFIER.name)
        set_columns(project, classifier, dataset)
        names = {"coder": chain[0], "buffer": chain[1], "classifier": classifier, "table": table or "data"}
        _add_procedures(project, isinstance(dataset.inputs, Rows), names)
    return classifier


def _add_procedures(project: Project, for_rows: bool, names: Mapping[str, str]) -> None:
    written = [project.program.rstrip() + "\n"] if project.program.strip() else []
    classify = f"classify_{names['classifier']}" if written else "classify"
    templates = [_ROW_PROGRAM if for_rows else _PICTURE_PROGRAM]
    if for_rows and not written:
        has_table = names["table"] in project.tables
        templates = [_MAIN, _EVALUATE, *templates] if has_table else [*templates, _TABLE_NEEDED + _EVALUATE]
    if f"def {classify}(" not in project.program:
        added = (template.format(classify=classify, **names) for template in templates)
        project.configure(program="\n".join((*written, *added)))


def set_columns(project: Project, classifier: str, dataset: Dataset) -> None:
    """Store the dataset's target column in the classifier's options, and the kinds of its columns in those of
    the row coders.
    """
    with project.transaction():
        project.edit(classifier, target=dataset.target)
        for node in Pathway(project, classifier).coders:
            if node.kind is ROW_CODER and isinstance(dataset.inputs, Rows):
                project.edit(
                    node.id, columns=dataset.inputs.kinds | dict.fromkeys(dataset.ignored, "ignored")
                )


def configure_nodes(project: Project, classifier: str, options: Mapping[str, object]) -> None:
    """Set each option, such as `margin` or `spans`, on those of the structure's nodes that have it."""
    nodes = Pathway(project, classifier).nodes
    for name, value in options.items():
        owners = [node for node in nodes if name in node.all_options()]
        if not owners:
            known = [option for node in nodes for option in node.all_options()]
            message = _("No node of this structure has the option “{name}”.").format(name=name)
            raise ModelError(message + did_you_mean(name, known))
        for node in owners:
            project.edit(node.id, **{name: value})


def project_dataset(project: Project, classifier: str, table: str, target: str | None = None) -> Dataset:
    """Return one of the project's tables as examples, with the columns that the structure records."""
    coders = Pathway(project, classifier).coders
    if not (target := target or project.node(classifier).options.get("target")):
        raise ActionError(
            _("“{id}” has no target. Name the column that holds the class.").format(id=classifier)
        )
    pairs = [pair for node in coders for pair in node.options.get("columns", ())]
    if coders[0].kind is PICTURE_CODER:
        return _table_pictures(project.table(table), target)
    # A column is read if any of the coders reads it.
    kinds = dict(sorted(pairs, key=lambda pair: pair[1] != "ignored"))
    return table_dataset(project.table(table), target, kinds)


def _table_pictures(table: Table, target: str) -> Dataset:
    """Return a table whose rows hold a class and the pixels of a square picture, row by row."""
    dataset = table_dataset(table, target, dict.fromkeys(table.columns, "number"))
    assert isinstance(dataset.inputs, Rows)
    pixels = np.column_stack(list(dataset.inputs.columns.values()))
    if (side := math.isqrt(pixels.shape[1])) ** 2 != pixels.shape[1]:
        raise DataError(
            _("For a picture coder, the columns beside the class must be the pixels of a square.")
        )
    return replace(dataset, inputs=Pictures(pixels.reshape(-1, side, side)))
