"""The code of a number coder: a ribbon of neurons, along which an assembly slides with the value."""

import numpy as np

from apstudio.errors import ActionError
from apstudio.i18n import _
from apstudio.model.actions import Neurons, name_text
from apstudio.model.elements import Node
from apstudio.model.project import Project
from apstudio.runtime import chance
from apstudio.texts import numeral


class Scale:
    def __init__(self, project: Project, node: Node) -> None:
        options = node.all_options()
        self._id, self._assembly = node.id, project.assembly
        self._lowest: float = options["lowest"]
        self._highest: float = options["highest"]
        self._travel: int = options["spans"] * project.assembly
        key = f"{project.seed}:scale:{node.key}"
        self._ribbon = chance.draws(key, project.neurons, self._travel + project.assembly)

    def name_of(self, text: str) -> str:
        """The name by which a run knows that number, such as `Heat=36.6`."""
        return f"{self._id}={name_text(self._number(text))}"

    def mask(self, text: str) -> Neurons:
        start = round((self._number(text) - self._lowest) / (self._highest - self._lowest) * self._travel)
        return np.sort(self._ribbon[start : start + self._assembly])

    def read(self, active: Neurons, at_least: float) -> float | None:
        """The value whose assembly holds most of these neurons; the middle one, if a run of them do."""
        passed = np.concatenate(([0], np.isin(self._ribbon, active).cumsum()))
        hits = passed[self._assembly :] - passed[: -self._assembly]
        if not hits.max() or hits.max() < at_least * self._assembly:
            return None
        best = np.flatnonzero(hits == hits.max())
        start = best[best <= best[0] + self._assembly].mean()
        return self._lowest + float(start) / self._travel * (self._highest - self._lowest)

    def _number(self, text: str) -> float:
        try:
            number = float(numeral(text.removeprefix(f"{self._id}=")))
        except ValueError:
            number = np.nan
        if not self._lowest <= number <= self._highest:
            message = _("“{id}” takes numbers from {lowest:g} to {highest:g}, not “{text}”.")
            raise ActionError(
                message.format(id=self._id, lowest=self._lowest, highest=self._highest, text=text[:60])
            )
        return number
