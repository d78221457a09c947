"""What the canvas shows of a map, and the popup in which the user chooses that."""

from dataclasses import dataclass, field
from html import escape
from itertools import cycle

from PySide6.QtCore import QSignalBlocker, Qt, Signal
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
from apstudio.app.style import named, plain_label
from apstudio.app.widgets import create_combo, set_combo_items
from apstudio.i18n import _
from apstudio.networks.maps import CognitiveMap
from apstudio.networks.maps.filtering import MapFilter, default_filter
from apstudio.networks.maps.names import natural_key


@dataclass(frozen=True)
class ViewOptions:
    filter: MapFilter = field(default_factory=MapFilter)
    colour_by_group: bool = False
    size_by_centrality: bool = False
    show_weights: bool = True

    @classmethod
    def legible(cls, cognitive_map: CognitiveMap) -> "ViewOptions":
        """Return options that show only the main links of a large map, or the defaults for a small map."""
        core = default_filter(cognitive_map)
        return cls() if core == MapFilter() else cls(core, bool(cognitive_map.groups), True, False)


def group_colours(cognitive_map: CognitiveMap) -> dict[str, str]:
    """Return the colour of each group of concepts."""
    return dict(zip(dict.fromkeys(cognitive_map.groups.values()), cycle(theme.current().series)))


def _create_legend(cognitive_map: CognitiveMap) -> QLabel:
    """Return a label that shows the colour of each group of concepts, or says how to make groups."""
    text = _("Give concepts a group in the Inspector, or import a file that has groups.")
    label = named(plain_label(text, role="help", wrap=True), "legend")
    if colours := group_colours(cognitive_map):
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

    def _options(self) -> ViewOptions:
        chosen = MapFilter(
            self._experts.value(),
            self._strength.value(),
            self._around.currentData(),
            self._depth.value(),
            self._links.value() or None,
        )
        return ViewOptions(
            chosen, self._colour.isChecked(), self._size.isChecked(), self._weights.isChecked()
        )

    def _set_filter(self, chosen: MapFilter) -> None:
        with QSignalBlocker(self):
            self._experts.setValue(chosen.min_experts)
            self._strength.setValue(chosen.min_strength)
            self._links.setValue(chosen.max_links or 0)
            self._around.setCurrentIndex(self._around.findData(chosen.around) if chosen.around else 0)
            self._depth.setValue(chosen.depth)
        self._on_edited()

    def _on_edited(self) -> None:
        self._depth.setEnabled(self._around.currentData() is not None)
        self.changed.emit(self._options())
