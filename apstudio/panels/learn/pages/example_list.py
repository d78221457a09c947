"""A list of examples, beside an explanation of the prediction for the selected one."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget

from apstudio.app.services import BackgroundTasks
from apstudio.i18n import _
from apstudio.networks.learning.data import Inputs
from apstudio.panels.learn.live_model import ExamplePlayer
from apstudio.panels.learn.sources import Examples
from apstudio.panels.learn.views.evidence import EvidenceView
from apstudio.panels.learn.views.grid import GridColumn, GridView
from apstudio.style import named
from apstudio.widgets import ElidedLabel, vbox

if TYPE_CHECKING:
    from apstudio.networks.learning.evidence import Evidence


class ExampleList(QObject):
    """A list of examples and a view that explains the selected one's prediction, for a page to lay out.

    A click on an example also runs it on the canvas.
    """

    def __init__(self, page: QWidget, tasks: BackgroundTasks, player: ExamplePlayer) -> None:
        super().__init__(page)
        self._tasks, self._player = tasks, player
        self._shown: tuple[Examples, Callable[[Inputs, int], Evidence]] | None = None
        self.caption = named(ElidedLabel("heading"), "caption")
        self._grid = GridView("rows", tasks)
        self.list_widget, self.evidence = QWidget(), EvidenceView()
        self.list_widget.setLayout(vbox(self.caption, self._grid, spacing=4))
        self._grid.row_chosen.connect(self._choose)

    def show_examples(
        self,
        examples: Examples,
        columns: Sequence[GridColumn],
        rows: Sequence[int],
        explain: Callable[[Inputs, int], "Evidence"],
    ) -> None:
        self._shown = examples, explain
        self._grid.show_rows(columns, rows)
        hint = _("Click a row to run it on the canvas and to see what decided its answer.")
        self.evidence.show_message(hint if rows else "")

    def clear(self) -> None:
        self._shown = None
        self.caption.clear()
        self._grid.show_rows()
        self.evidence.show_message("")

    def _choose(self, index: int) -> None:
        if (shown := self._shown) is None:
            return
        examples, explain = shown

        def show(evidence: "Evidence") -> None:
            if self._shown is shown:
                self.evidence.show_evidence(
                    evidence.with_values(examples.texts(index)), examples.picture(index)
                )

        self._tasks.compute(self, lambda: explain(examples.inputs, index), show, self.evidence.show_message)
        self._player.play(examples.inputs, index)
