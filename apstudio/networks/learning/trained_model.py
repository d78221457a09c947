"""A trained classifier with its coders, which makes and explains predictions without a simulation."""

from collections.abc import Mapping
from copy import deepcopy
from functools import cached_property
from typing import Any, Protocol

import numpy as np

from apstudio.errors import ActionError
from apstudio.formats.projects.project_toml import dumps, loads
from apstudio.i18n import _
from apstudio.model.actions import Action
from apstudio.model.project import Project
from apstudio.model.tables import Table
from apstudio.networks.learning.actions import present_picture, present_row
from apstudio.networks.learning.data import ColumnKind, DataError, Inputs, Rows
from apstudio.networks.learning.encoder import Encoder
from apstudio.networks.learning.evidence import Evidence, cell_evidence, pixel_evidence
from apstudio.networks.learning.pathway import Pathway
from apstudio.networks.learning.perceptron import Answers, ClassWeights
from apstudio.networks.learning.picture_coder import PictureFeatures
from apstudio.networks.learning.row_coder import ColumnScale, FittedRowCoder
from apstudio.networks.learning.table_columns import table_rows
from apstudio.networks.learning.thousands import read_thousands
from apstudio.networks.progress import Progress, ignore_progress
from apstudio.runtime.engine import Engine
from apstudio.runtime.state import RunState
from apstudio.text_utils import join_names


class ModelHost(Protocol):
    """The attributes of a `Simulation` that are needed to read a trained model from it or install one."""

    project: Project
    engine: Engine

    def set_memories(self, memories: Mapping[str, Any]) -> None: ...


class Model:
    """A trained classifier. `memories` has what the classifier and its coders have learned, by node ID."""

    def __init__(self, encoder: Encoder, memories: Mapping[str, Any]) -> None:
        self._encoder, self.memories = encoder, memories
        self.project, self.classifier = encoder.pathway.project, encoder.pathway.classifier
        self._weights: ClassWeights = memories[self.classifier]
        self._scales: dict[str, ColumnScale] = {}
        self.features: PictureFeatures | None = None
        for memory in memories.values():
            if isinstance(memory, FittedRowCoder):
                self._scales |= memory.columns
            elif isinstance(memory, PictureFeatures):
                self.features = memory

    @classmethod
    def of(cls, run: ModelHost, classifier: str | None = None) -> "Model":
        """Return a copy of a simulation's trained classifier. Raise `ActionError` if it is not trained."""
        pathway, drivers = Pathway(run.project, classifier), run.engine.fields.drivers.by_node
        memories = {node.id: drivers[node.id].memory for node in pathway.nodes if node.kind.driver}
        for node, memory in memories.items():
            if memory is None:
                raise ActionError(_("“{id}” has not been trained yet.").format(id=node))
        memories[pathway.classifier] = memories[pathway.classifier].copy()
        return cls(Encoder(pathway, run.engine.state()), memories)

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickle, (dumps(self.project), self.classifier, self._encoder.state, self.memories)

    @property
    def classes(self) -> tuple[str, ...]:
        """The classes in the order in which they were first taught."""
        return self._weights.classes

    @cached_property
    def columns(self) -> dict[str, ColumnKind]:
        return {name: scale.kind for name, scale in self._scales.items()}

    def categories(self, column: str) -> list[str]:
        """Return a column's categories in training, commonest first and at most 2,000. Numbers give []."""
        return self._scales[column].values if self._scales[column].kind == "category" else []

    def range_warning(self, inputs: Inputs) -> str:
        """Return a warning that names the columns whose numbers all lie outside the training range, or "".

        Such a column is probably in another unit than it was in training.
        """
        outside = []
        for name, cells in inputs.columns.items() if isinstance(inputs, Rows) else ():
            scale = self._scales[name]
            if scale.kind != "number" or not scale.values:
                continue
            numbers = scale.numbers(cells)
            is_inside = (numbers >= scale.values[0]) & (numbers <= scale.values[-1])
            if not is_inside.any() and not np.isnan(cells).all():
                outside.append(name)
        message = _("Outside the training range, so taken as its nearest end: {columns}")
        return message.format(columns=join_names(outside, 3)) if outside else ""

    @property
    def settings(self) -> dict[str, Any]:
        """The option values that training used or chose, under keys of the form "node.option"."""
        memories = self.memories.items()
        return {f"{node}.{name}": value for node, each in memories for name, value in each.settings.items()}

    def read_thousands(self, table: Table) -> tuple[Table, str]:
        """Return the table with a cell such as 1.950 as 1950 where training suggests so, and a note of it."""
        scales = self._scales.items()
        return read_thousands(table, {name: scale.values for name, scale in scales if scale.kind == "number"})

    def table_inputs(self, table: Table) -> Inputs:
        """Return the rows of a table as this model's inputs, matching the columns by name."""
        if self.features:
            raise DataError(_("This structure takes pictures, not rows of a table."))
        return table_rows(table, self.columns)

    def predict(self, inputs: Inputs, progress: Progress = ignore_progress) -> Answers:
        return self._weights.answer(self._encoder.encode(self.memories, inputs, progress))

    def explain(self, inputs: Inputs, index: int) -> Evidence:
        """Return which cells or pixels of an example favoured the prediction, and which the runner-up."""
        example = inputs.take([index])
        if isinstance(example, Rows):
            return cell_evidence(self.predict, example, self._scales)
        if self.features is None:
            raise DataError(_("This structure takes rows of a table, not pictures."))
        return pixel_evidence(self.predict, example, self.features.mean)

    def clocks(self, inputs: Inputs, index: int) -> list[tuple[Action, ...]]:
        """Return, clock by clock, the actions that make a simulation classify the example `inputs[index]`."""
        pathway = self._encoder.pathway

        def present(coder: str) -> Action:
            if isinstance(inputs, Rows):
                return present_row(coder, inputs.record(index))
            return present_picture(coder, inputs.pixels[index])

        clocks = [
            (*(present(node.id) for node in pathway.coders if 0 < clock <= pathway.last[node.id]), *actions)
            for clock, actions in enumerate(pathway.clocks())
        ]
        return clocks if clocks[0] else clocks[1:]

    def install(self, run: ModelHost) -> None:
        """Copy the learned state into a simulation that has the same nodes. This clears its history."""
        memories = {**self.memories, self.classifier: self._weights.copy()}
        nodes = {node: run.project.node_by_key(self.project.node(node).key) for node in memories}
        kept = {node.id: memories[old] for old, node in nodes.items() if node and node.kind.driver}
        if len(kept) < len(nodes) or run.project.neurons != self.project.neurons:
            raise ActionError(_("The structure was changed during training. Train it again."))
        run.set_memories(kept)


def _unpickle(project: str, classifier: str, state: RunState, memories: Mapping[str, Any]) -> Model:
    # joblib may map the arrays as read-only, and the kernels take only writable ones.
    return Model(Encoder(Pathway(loads(project, classifier), classifier), state), deepcopy(memories))
