"""Filters, colours and sizes the map that is open on the canvas, and counts what is hidden."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace
from functools import partial
from html import escape
from itertools import cycle

from PySide6.QtCore import QObject, QPoint, QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import (
    QCheckBox,
    QDoubleSpinBox,
    QFormLayout,
    QFrame,
    QLabel,
    QPushButton,
    QSpinBox,
    QWidget,
)

from apstudio import theme
from apstudio.app.services import BackgroundTasks, Command, CommandRegistry, Document
from apstudio.canvas.interactive_view import Canvas
from apstudio.canvas.scene.scene import ViewFilter
from apstudio.i18n import N_, _
from apstudio.model.arranging.layout import Point, lay_out
from apstudio.model.elements import Node
from apstudio.networks.maps import MAP, CognitiveMap, map_of
from apstudio.networks.maps.cognitive_map import natural_key
from apstudio.networks.maps.filtering import MapFilter, VisiblePart, default_filter, visible_part
from apstudio.networks.maps.interior import MapInterior
from apstudio.networks.maps.structure import metrics
from apstudio.style import named, plain_label
from apstudio.widgets import CanvasTools, create_combo, hbox, set_combo_items, tool_button

FILTER = Command(
    "maps.filter",
    N_("&Filter the view…"),
    N_("Show a part of the open map, and colour or size its concepts. No result changes."),
    "filter-outline",
    group=2,
)
NEIGHBOURHOOD = Command(
    "maps.neighbourhood",
    N_("Show the neigh&bourhood"),
    N_("Show only the selected concept and the links that touch it."),
    group=2,
)
_SMALLEST, _LARGEST = 0.9, 1.4


@dataclass(frozen=True)
class ViewOptions:
    filter: MapFilter = field(default_factory=MapFilter)
    colour_by_group: bool = False
    size_by_centrality: bool = False
    show_weights: bool = True

    @classmethod
    def legible(cls, cognitive_map: CognitiveMap) -> "ViewOptions":
        """Return view options under which the map is readable: a large map is filtered to its main links."""
        core = default_filter(cognitive_map)
        return cls() if core == MapFilter() else cls(core, bool(cognitive_map.groups), True, False)


class MapView(QObject):
    def __init__(
        self,
        document: Document,
        commands: CommandRegistry,
        tasks: BackgroundTasks,
        canvas: Canvas,
        tools: CanvasTools,
    ) -> None:
        super().__init__()
        self._document, self._tasks, self._canvas = document, tasks, canvas
        self._options: dict[str, ViewOptions] = {}
        """The options of each map that has been opened, by its node's key."""
        self._layout: tuple[object, dict[str, Point]] = None, {}
        """The concepts and links that were last laid out, and those concepts' positions by name."""
        self._filter = commands.add(FILTER, self._open_popup)
        self._neighbourhood = commands.add(NEIGHBOURHOOD, self._show_neighbourhood)
        self._bar, self._status = QWidget(), named(plain_label(), "hidden")
        button = tool_button("filter", FILTER.icon, _(FILTER.help), self._open_popup, _("Filter"))
        button.setAutoRaise(True)
        self._bar.setLayout(hbox(self._status, button))
        tools.row.addWidget(self._bar)
        document.opened.connect(self._options.clear)
        canvas.scene_replaced.connect(self._apply)
        document.edited.connect(self._restyle)
        document.selection_changed.connect(self._update_actions)
        self._update_actions()

    def filter_of(self, node: Node | None) -> MapFilter | None:
        """Return the filter of a map node's view on the canvas, or None if the map has never been opened."""
        return self._options_of(node).filter if node and node.key in self._options else None

    def show_core(self) -> None:
        if node := self._node:
            self._set_options(ViewOptions.legible(map_of(node)))

    def reveal(self, concepts: Collection[str], links: Collection[tuple[str, str]]) -> None:
        """Show these hidden concepts and links, until others are revealed or the filter changes."""
        if self._node:
            part = self._shown_part()
            if not (set(concepts) <= set(part.concepts) and set(links) <= {link[:2] for link in part.links}):
                self._apply(concepts, links)

    @property
    def _node(self) -> Node | None:
        document = self._document
        node = document.project.node(document.entered_node) if document.entered_node else None
        return node if node and node.kind is MAP else None

    def _options_of(self, node: Node) -> ViewOptions:
        cognitive_map = map_of(node)
        if node.key not in self._options:
            is_merged = bool(cognitive_map.experts)
            self._options[node.key] = ViewOptions.legible(cognitive_map) if is_merged else ViewOptions()
        options = self._options[node.key]
        if options.filter.around is None or options.filter.around in cognitive_map:
            return options
        return replace(options, filter=replace(options.filter, around=None))

    def _set_options(self, options: ViewOptions) -> None:
        if node := self._node:
            before, self._options[node.key] = self._options_of(node), options
            if before.filter == options.filter:
                self._restyle()
            else:
                self._apply()
            if (before.filter, before.size_by_centrality) != (options.filter, options.size_by_centrality):
                self._canvas.fit()

    def _update_actions(self) -> None:
        is_open = self._node is not None
        self._bar.setVisible(is_open)
        self._filter.setEnabled(is_open)
        self._neighbourhood.setEnabled(is_open and len(self._document.selection.nodes) == 1)

    def _open_popup(self) -> None:
        if node := self._node:
            popup = FilterPopup(self._bar, map_of(node), self._options_of(node))
            popup.changed.connect(self._set_options)
            # It opens beside the canvas where there is room, so that the map stays in sight.
            corner, size = self._bar.mapToGlobal(self._bar.rect().bottomRight()), popup.sizeHint()
            rightmost = self._bar.window().geometry().right() - size.width()
            popup.move(QPoint(min(corner.x(), rightmost), corner.y()))
            popup.show()

    def _show_neighbourhood(self) -> None:
        if node := self._node:
            concept = self._document.diagram.node(self._document.selection.nodes[0]).label
            self._set_options(replace(self._options_of(node), filter=MapFilter(around=concept)))

    def _apply(self, concepts: Collection[str] = (), links: Collection[tuple[str, str]] = ()) -> None:
        """Hide what the filter rejects, except these `concepts` and `links`. Lay out the rest if needed."""
        self._update_actions()
        if (node := self._node) is None:
            return
        cognitive_map, diagram, scene = map_of(node), self._document.diagram, self._canvas.diagram_scene
        part = visible_part(cognitive_map, self._options_of(node).filter)
        pairs = {*links, *(link[:2] for link in part.links)}
        names = {*concepts, *part.concepts, *(end for link in links for end in link)}
        labels = {each.id: each.label for each in diagram.nodes}
        ends = {link.serial: (labels[link.source], labels[link.target]) for link in diagram.links}
        hidden = ViewFilter(
            {node_id for node_id, name in labels.items() if name not in names},
            {serial for serial, pair in ends.items() if pair not in pairs},
        )
        # The user's own arrangement is kept, unless so much is hidden that the rest would be scattered.
        is_arranged = names <= cognitive_map.positions.keys() and 2 * len(names) >= len(labels)
        needs_layout = bool(hidden.hidden_nodes or hidden.hidden_links) and not is_arranged
        key = (names, pairs) if needs_layout else None
        if key == self._layout[0] and self._layout[1]:
            self._place(hidden, self._layout[1])
            return
        self._layout = key, {}
        self._restyle(replace(hidden, places=scene.view_filter.places) if needs_layout else hidden)
        if needs_layout:
            work = partial(_lay_out_part, node, self._shown_part())
            self._tasks.compute(self, work, partial(self._on_laid_out, key, scene))

    def _on_laid_out(self, key: object, scene: object, places: dict[str, Point]) -> None:
        if key is self._layout[0] and scene is self._canvas.diagram_scene:
            self._layout = key, places
            self._place(self._canvas.diagram_scene.view_filter, places)

    def _place(self, view: ViewFilter, places: dict[str, Point]) -> None:
        """Apply `view` to the canvas, move the concepts to `places`, given by name, and zoom to fit."""
        by_id = {each.id: places[each.label] for each in self._document.diagram.nodes if each.label in places}
        self._restyle(replace(view, places=by_id))
        self._canvas.fit()

    def _restyle(self, view: ViewFilter | None = None) -> None:
        """Apply `view`, or else the present filter, with the concepts' colours and sizes up to date."""
        if (node := self._node) is None:
            return
        cognitive_map, options, scene = map_of(node), self._options_of(node), self._canvas.diagram_scene
        ids = {each.label: each.id for each in self._document.diagram.nodes}
        groups = cognitive_map.groups if options.colour_by_group else {}
        colours = _group_colours(cognitive_map)
        sizes = _centrality_sizes(cognitive_map) if options.size_by_centrality else {}
        view = replace(
            view or scene.view_filter,
            colours={ids[name]: colours[group] for name, group in groups.items() if name in ids},
            sizes={ids[name]: size for name, size in sizes.items() if name in ids},
            link_labels=options.show_weights,
        )
        if view != scene.view_filter:
            scene.set_view_filter(view)
        is_filtered = bool(view.hidden_nodes or view.hidden_links)
        self._status.setText(str(self._shown_part()) if is_filtered else "")

    def _shown_part(self) -> VisiblePart:
        diagram, view = self._document.diagram, self._canvas.diagram_scene.view_filter
        names = {each.id: each.label for each in diagram.nodes if each.id not in view.hidden_nodes}
        links = [
            (names[link.source], names[link.target], link.options["weight"])
            for link in diagram.links
            if link.serial not in view.hidden_links and link.source in names and link.target in names
        ]
        hidden = len(diagram.nodes) - len(names), len(diagram.links) - len(links)
        return VisiblePart(list(names.values()), links, *hidden)


def _lay_out_part(node: Node, part: VisiblePart) -> dict[str, Point]:
    """Lay out the visible concepts and return their positions by name. Any thread may call this."""
    diagram = MapInterior(replace(node, options={"map": CognitiveMap.from_links(part.links, part.concepts)}))
    places = lay_out(diagram, [each.id for each in diagram.nodes])
    return {diagram.node(node_id).label: place for node_id, place in places.items()}


def _centrality_sizes(cognitive_map: CognitiveMap) -> dict[str, float]:
    centrality = metrics(cognitive_map).centrality
    sizes = _SMALLEST + (_LARGEST - _SMALLEST) * centrality / (centrality.max(initial=0) or 1)
    return dict(zip(cognitive_map.concepts, sizes.round(2).tolist(), strict=True))


def _group_colours(cognitive_map: CognitiveMap) -> dict[str, str]:
    return dict(zip(dict.fromkeys(cognitive_map.groups.values()), cycle(theme.current().series)))


def _create_legend(cognitive_map: CognitiveMap) -> QLabel:
    text = _("Give concepts a group in the Inspector, or import a file that has groups.")
    label = named(plain_label(text, role="help", wrap=True), "legend")
    if colours := _group_colours(cognitive_map):
        label.setTextFormat(Qt.TextFormat.RichText)
        entry = '<span style="color:{}">■</span>&nbsp;{}'
        label.setText(" &nbsp; ".join(entry.format(colour, escape(name)) for name, colour in colours.items()))
    return label


class FilterPopup(QFrame):
    changed = Signal(object)
    """Emitted with the new `ViewOptions`."""

    def __init__(self, parent: QWidget, cognitive_map: CognitiveMap, options: ViewOptions) -> None:
        super().__init__(parent, Qt.WindowType.Popup)
        named(self, "map_filter").setFrameShape(QFrame.Shape.StyledPanel)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._experts = named(QSpinBox(minimum=1, maximum=max(len(cognitive_map.experts), 1)), "min_experts")
        self._strength = named(
            QDoubleSpinBox(maximum=cognitive_map.links.scale, singleStep=0.1), "min_strength"
        )
        self._links = named(
            QSpinBox(maximum=len(cognitive_map.links), singleStep=10),
            "max_links",
            _("Keep the links that most experts drew, and among equals the strongest."),
        )
        self._links.setSpecialValueText(_("No limit"))
        self._around = create_combo("around", _("Show this concept's neighbourhood."), 16)
        names = sorted(cognitive_map.concepts, key=natural_key)
        set_combo_items(self._around, [(_("Any concept"), None), *zip(names, names, strict=True)])
        self._depth = named(QSpinBox(minimum=1, maximum=9), "depth")
        self._colour = named(QCheckBox(_("Colour by group")), "colour")
        self._colour.setEnabled(bool(cognitive_map.groups))
        self._size = named(QCheckBox(_("Size by centrality")), "size")
        self._weights = named(QCheckBox(_("Show weights")), "show_weights")
        core, whole = named(QPushButton(_("Legible core")), "core"), named(QPushButton(_("Show all")), "all")
        core.clicked.connect(lambda: self._set_filter(default_filter(cognitive_map)))
        whole.clicked.connect(lambda: self._set_filter(MapFilter()))
        form = QFormLayout(self)
        form.addRow(_("Experts, at least"), self._experts)
        form.setRowVisible(self._experts, bool(cognitive_map.experts))
        form.addRow(_("Strength, at least"), self._strength)
        form.addRow(_("Links, at most"), self._links)
        form.addRow(_("Around"), self._around)
        form.addRow(_("Steps away"), self._depth)
        form.addRow(core, whole)
        for widget in (self._weights, self._size, self._colour, _create_legend(cognitive_map)):
            form.addRow(widget)
        self._colour.setChecked(options.colour_by_group)
        self._size.setChecked(options.size_by_centrality)
        self._weights.setChecked(options.show_weights)
        for check_box in (self._colour, self._size, self._weights):
            check_box.toggled.connect(self._on_edited)
        for box in (self._experts, self._strength, self._links, self._depth):
            box.setKeyboardTracking(False)
            box.valueChanged.connect(self._on_edited)
        self._around.activated.connect(self._on_edited)
        self._set_filter(options.filter)

    def _set_filter(self, chosen: MapFilter) -> None:
        with QSignalBlocker(self):
            self._experts.setValue(chosen.min_experts)
            self._strength.setValue(chosen.min_strength)
            self._links.setValue(chosen.max_links or 0)
            self._around.setCurrentIndex(self._around.findData(chosen.around) if chosen.around else 0)
            self._depth.setValue(chosen.depth)
        self._on_edited()

    def _on_edited(self) -> None:
        chosen = MapFilter(
            self._experts.value(),
            self._strength.value(),
            self._around.currentData(),
            self._depth.value(),
            self._links.value() or None,
        )
        self._depth.setEnabled(chosen.around is not None)
        checks = (box.isChecked() for box in (self._colour, self._size, self._weights))
        self.changed.emit(ViewOptions(chosen, *checks))
