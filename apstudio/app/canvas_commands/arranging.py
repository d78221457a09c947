"""The commands for automatic layout, alignment, snapping and groups."""

from collections.abc import Callable, Sequence
from functools import partial

from apstudio.app.canvas_commands.base import CanvasCommands
from apstudio.app.services import Command, CommandRegistry, Document
from apstudio.canvas.interactive_view import Canvas
from apstudio.canvas.items.annotations import GroupItem
from apstudio.canvas.items.base import BoxItem
from apstudio.i18n import N_, _
from apstudio.model.arranging.alignment import Box, align, distribute, snap
from apstudio.model.arranging.layout import Method, grouped_layout

LAYOUT = Command(
    "arrange.layout",
    N_("&Lay out"),
    N_("Place the selected nodes, or all, in layers or, if they have many cycles, by forces."),
    "sitemap-outline",
    ("Ctrl+R",),
)
LAYERED_LAYOUT = Command(
    "arrange.layers",
    N_("La&yered layout"),
    N_("Place the selected nodes, or all, in layers from left to right."),
)
FORCE_LAYOUT = Command(
    "arrange.force",
    N_("Force layout (s&prings)"),
    N_("Place the selected nodes, or all, so that linked nodes are close."),
)
LAYOUTS: tuple[tuple[Command, Method], ...] = (
    (LAYOUT, "auto"),
    (LAYERED_LAYOUT, "layers"),
    (FORCE_LAYOUT, "force"),
)
_ALIGN = N_("Line up what is selected.")
_SPREAD = N_("Make the gaps between the selected things equal.")
# Each axis is 1 for horizontal or 1j for vertical. A side is -1, 0 or 1 for the start, middle or end of it.
ALIGNMENTS = (
    (Command("arrange.left", N_("Align l&eft"), _ALIGN, "align-horizontal-left", group=1), 1, -1),
    (
        Command("arrange.column", N_("Align in a &column"), _ALIGN, "align-horizontal-center", ("Alt+C",), 1),
        1,
        0,
    ),
    (Command("arrange.right", N_("Align r&ight"), _ALIGN, "align-horizontal-right", group=1), 1, 1),
    (Command("arrange.top", N_("Align &top"), _ALIGN, "align-vertical-top", group=1), 1j, -1),
    (Command("arrange.row", N_("Align in a &row"), _ALIGN, "align-vertical-center", ("Alt+W",), 1), 1j, 0),
    (Command("arrange.bottom", N_("Align &bottom"), _ALIGN, "align-vertical-bottom", group=1), 1j, 1),
)
DISTRIBUTIONS = (
    (
        Command(
            "arrange.across", N_("Distribute &across"), _SPREAD, "distribute-horizontal-center", ("Alt+X",), 2
        ),
        1,
    ),
    (
        Command("arrange.down", N_("Distribute &down"), _SPREAD, "distribute-vertical-center", ("Alt+Y",), 2),
        1j,
    ),
)
SNAP = Command(
    "arrange.snap", N_("&Snap to the grid"), N_("Move what is selected to the nearest crossings."), group=2
)
SNAPPING = Command(
    "arrange.snapping",
    N_("Snap &while moving"),
    N_("Keep nodes on the grid as they are moved."),
    "",
    ("Alt+S",),
    2,
)
GROUP = Command(
    "arrange.group", N_("&Group"), N_("Put a frame round the selected nodes."), "group", ("Ctrl+G",), 3
)
UNGROUP = Command(
    "arrange.ungroup",
    N_("&Ungroup"),
    N_("Take the frame away and keep the nodes."),
    "ungroup",
    ("Ctrl+Shift+G",),
    3,
)
FOLD = Command(
    "arrange.fold",
    N_("Collapse or e&xpand"),
    N_("Show the group as one node, or in full."),
    "",
    ("Ctrl+E",),
    3,
)


class ArrangeCommands(CanvasCommands):
    def __init__(self, document: Document, commands: CommandRegistry, canvas: Canvas) -> None:
        super().__init__(document, commands, canvas)
        for command, method in LAYOUTS:
            self.add(command, partial(self._lay_out, method), lambda: document.diagram.graph)
        for command, axis, side in ALIGNMENTS:
            arrange = partial(self._arrange, _("Align"), partial(align, axis=axis, side=side))
            self.add(command, arrange, lambda: self.movable_count() > 1)
        for command, axis in DISTRIBUTIONS:
            arrange = partial(self._arrange, _("Distribute"), partial(distribute, axis=axis))
            self.add(command, arrange, lambda: self.movable_count() > 2)
        self.add(SNAP, self._snap, self.movable_count)
        commands.add_setting(SNAPPING, "snapping", False, partial(setattr, canvas, "snapping"))
        # `canvas.edits` is replaced for each diagram, so look it up at each call.
        self.add(GROUP, lambda: canvas.edits.group(), self.movable_count)
        self.add(UNGROUP, lambda: canvas.edits.ungroup(), self._selected_groups)
        self.add(FOLD, lambda: canvas.edits.toggle_collapsed(self._selected_groups()), self._selected_groups)

    def _selected_groups(self) -> list[GroupItem]:
        return self.canvas.edits.selected_groups()

    def _arrange(self, title: str, offsets_for: Callable[[Sequence[Box]], list[complex]]) -> None:
        """Move the selected items by the offsets that `offsets_for` computes from their boxes.

        A group is skipped if anything in it is selected.
        """
        chosen = [item for item in self.canvas.diagram_scene.selection if isinstance(item, BoxItem)]
        items = [item for item in chosen if not (isinstance(item, GroupItem) and item.has_selected_part())]
        self._shift(sorted(items, key=lambda item: item.place), title, offsets_for)

    def _snap(self) -> None:
        scene = self.canvas.diagram_scene
        self._shift(scene.movable_items(scene.selection), _("Snap"), snap)

    def _shift(
        self, items: list[BoxItem], title: str, offsets_for: Callable[[Sequence[Box]], list[complex]]
    ) -> None:
        boxes = [Box(item.centre, 2 * item.form.half_size) for item in items]
        self.canvas.edits.move_by(dict(zip(items, offsets_for(boxes), strict=True)), title)

    def _lay_out(self, method: Method) -> None:
        scene = self.canvas.diagram_scene
        chosen = scene.nodes_in(scene.selection)
        shown = [item for item in scene.nodes.values() if not scene.is_filtered_out(item)]
        items = chosen if len(chosen) > 1 else shown
        if not items:
            return
        corner = complex(min(item.centre.real for item in items), min(item.centre.imag for item in items))
        places = grouped_layout(
            scene.diagram, {item.node.id for item in items}, method, scene.view_filter.hidden_links
        )
        self.canvas.edits.move(
            {item: corner + complex(*places[item.node.id]) for item in items}, _("Lay out")
        )
        if len(items) == len(shown):
            self.canvas.fit()
