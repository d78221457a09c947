"""Adds a classifier and its coder to a project, and reads the project's tables as datasets for them."""

from collections.abc import Iterable, Mapping
from typing import Any

from apstudio.errors import ActionError, ModelError, did_you_mean
from apstudio.i18n import _
from apstudio.model.arranging.layout import node_spacing
from apstudio.model.elements import Node
from apstudio.model.project import Project
from apstudio.model.source_lines import append_procedures
from apstudio.networks.learning.data import ColumnKind, Dataset, Rows
from apstudio.networks.learning.kinds import CLASSIFIER, PICTURE_CODER, ROW_CODER
from apstudio.networks.learning.pathway import Pathway
from apstudio.networks.learning.picture_files import picture_dataset
from apstudio.networks.learning.table_columns import table_dataset

_NEURONS_PER_REPRESENTATIVE = 32
_PROJECT_SETTINGS = ("neurons", "assembly", "seed")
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
    """Add an untrained coder and classifier that suit the dataset, and return the classifier's ID.

    A procedure that classifies one example is appended to the project's program. An empty program also gets
    an `evaluate` procedure for sweeps and, if the project has the table `table`, a `main` that trains on it.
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
    is_empty = not project.program.strip()
    classify = "classify" if is_empty else f"classify_{names['classifier']}"
    templates = [_ROW_PROGRAM if for_rows else _PICTURE_PROGRAM]
    if is_empty:
        has_table = names["table"] in project.tables
        templates = [_MAIN, _EVALUATE, *templates] if has_table else [*templates, _TABLE_NEEDED + _EVALUATE]
    if f"def {classify}(" not in project.program:
        added = (template.format(classify=classify, **names) for template in templates)
        project.program = append_procedures(project.program, "\n".join(added))


def set_columns(project: Project, classifier: str, dataset: Dataset) -> None:
    """Record the dataset's target column in the classifier, and its columns' kinds in the row coders."""
    with project.transaction():
        project.edit(classifier, target=dataset.target)
        for node in Pathway(project, classifier).coders:
            if node.kind is ROW_CODER and isinstance(dataset.inputs, Rows):
                project.edit(node.id, columns=dataset.column_kinds)


def coded_columns(coders: Iterable[Node]) -> dict[str, ColumnKind]:
    """Merge the `columns` options of these coder nodes. A column is "ignored" only if all ignore it."""
    pairs = (pair for coder in coders for pair in coder.options.get("columns", ()))
    return dict(sorted(pairs, key=lambda pair: pair[1] != "ignored"))


def create_project(dataset: Dataset, options: Mapping[str, Any]) -> Project:
    """Return a project with only an untrained coder and classifier that suit the dataset.

    Each of the `options` is set on the project, or on the nodes that have it, or else raises `ModelError`.
    """
    project = Project(**{name: value for name, value in options.items() if name in _PROJECT_SETTINGS})
    add_structure(project, dataset)
    for name, value in options.items():
        if name in _PROJECT_SETTINGS:
            continue
        owners = [node for node in project.nodes if name in node.all_options()]
        if not owners:
            known = [option for node in project.nodes for option in node.all_options()]
            message = _("No node of this structure has the option “{name}”.").format(name=name)
            raise ModelError(message + did_you_mean(name, known))
        for node in owners:
            project.edit(node.id, **{name: value})
    return project


def project_dataset(project: Project, classifier: str, table: str, target: str | None = None) -> Dataset:
    """Return one of the project's tables as a dataset, read the way that the classifier's coders need it."""
    coders = Pathway(project, classifier).coders
    if not (target := target or project.node(classifier).options.get("target")):
        raise ActionError(
            _("“{id}” has no target. Name the column that holds the class.").format(id=classifier)
        )
    if coders[0].kind is PICTURE_CODER:
        return picture_dataset(project.table(table), target)
    return table_dataset(project.table(table), target, coded_columns(coders))
