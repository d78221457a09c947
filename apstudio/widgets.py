"""Small widgets, layout helpers and a table model that the panels and plots share."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from typing import Any, TypeAlias, TypeVar

from PySide6.QtCore import (
    QAbstractTableModel,
    QModelIndex,
    QPersistentModelIndex,
    QPoint,
    QRect,
    QSignalBlocker,
    QSize,
    Qt,
)
from PySide6.QtGui import (
    QAction,
    QActionGroup,
    QColor,
    QGuiApplication,
    QIcon,
    QImage,
    QKeySequence,
    QPainter,
    QPaintEvent,
    QTextLayout,
)
from PySide6.QtWidgets import (
    QBoxLayout,
    QComboBox,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QListWidget,
    QListWidgetItem,
    QMenu,
    QScrollArea,
    QSizePolicy,
    QStackedWidget,
    QTextBrowser,
    QToolBar,
    QToolButton,
    QTreeWidget,
    QVBoxLayout,
    QWidget,
)

from apstudio import theme
from apstudio.formats.cells.writing import format_csv
from apstudio.style import icon, named, plain_label, plain_tooltip

Index: TypeAlias = QModelIndex | QPersistentModelIndex
ROOT = QModelIndex()
Role = Qt.ItemDataRole
ENTER_KEYS = (Qt.Key.Key_Return, Qt.Key.Key_Enter)
LayoutPart: TypeAlias = QWidget | QLayout | tuple[QWidget | QLayout, int] | None
"""A widget or a layout, alone or with its stretch factor. None stands for empty space that stretches."""
Margins: TypeAlias = tuple[int, int, int, int]
"""The left, top, right and bottom margins of a layout."""
Box = TypeVar("Box", bound=QBoxLayout)
_SCROLLABLE_MENU = "QMenu { menu-scrollable: 1; }"


class ButtonBar(QToolBar):
    def __init__(self) -> None:
        super().__init__(iconSize=QSize(18, 18))

    def add(self, action: QAction, caption: bool = False) -> QToolButton:
        self.addAction(action)
        button = self.widgetForAction(action)
        assert isinstance(button, QToolButton)
        button.setObjectName(action.objectName())
        if caption:
            button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        return button

    def add_button(
        self, name: str, icon_name: str, title: str, slot: Callable[[], object], help_text: str = ""
    ) -> QAction:
        """Add a button that calls `slot`. It shows only its icon, unless it has a `help_text` tooltip."""
        action = QAction(icon(icon_name), title, self)
        action.setObjectName(name)
        action.setToolTip(plain_tooltip(help_text or title))
        action.triggered.connect(lambda: slot())
        self.add(action, caption=bool(help_text))
        return action


class CanvasTools(QWidget):
    """A container in the hint bar above the canvas, to which a panel can add controls for the diagram."""

    def __init__(self) -> None:
        super().__init__()
        self.row = hbox()
        self.setLayout(self.row)


class ElidedLabel(QLabel):
    """Plain text on one line, or two if the label is that tall. What does not fit is only in the tooltip."""

    def __init__(self, role: str = "", mode: Qt.TextElideMode = Qt.TextElideMode.ElideRight) -> None:
        super().__init__()
        self._mode = mode
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setProperty("role", role)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def setText(self, text: str) -> None:
        super().setText(" ".join(text.split()))
        self.setToolTip(plain_tooltip(text))

    def paintEvent(self, event: QPaintEvent) -> None:
        area, metrics, lines = self.contentsRect(), self.fontMetrics(), [self.text()]
        if area.height() >= 2 * metrics.lineSpacing():
            layout = QTextLayout(self.text(), self.font())
            layout.beginLayout()
            first = layout.createLine()
            first.setLineWidth(area.width())
            lines = [self.text()[: first.textLength()].rstrip(), self.text()[first.textLength() :]]
        shown = (metrics.elidedText(line, self._mode, area.width()) for line in lines if line)
        with QPainter(self) as painter:
            painter.drawText(area, self.alignment(), "\n".join(shown))


class PictureView(QWidget):
    """Shows an image in a frame, as large as fits. It is smoothed if shrunk, and kept sharp if enlarged."""

    def __init__(self, name: str, tooltip: str = "", centred: bool = False) -> None:
        super().__init__()
        named(self, name, tooltip)
        self.image, self._centred = QImage(), centred
        self.setMinimumSize(60, 60)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)

    @property
    def image_rect(self) -> QRect:
        room = self.size() - QSize(1, 1)
        size = self.image.size().scaled(room, Qt.AspectRatioMode.KeepAspectRatio)
        spare = room - size
        return QRect(QPoint(spare.width() // 2, spare.height() // 2 if self._centred else 0), size)

    def show_image(self, image: QImage) -> None:
        self.image = image
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        image, rect = self.image, self.image_rect
        if image.isNull():
            return
        if image.width() > (size := rect.size() * self.devicePixelRatioF()).width():
            image = image.scaled(size, mode=Qt.TransformationMode.SmoothTransformation)
        with QPainter(self) as painter:
            painter.drawImage(rect, image)
            painter.setPen(QColor(theme.current().outline))
            painter.drawRect(rect)


class CheckList(QListWidget):
    def __init__(self, name: str, captions: Iterable[str] = ()) -> None:
        super().__init__()
        named(self, name)
        self.setWordWrap(True)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.set_captions(captions)

    def set_captions(self, captions: Iterable[str]) -> None:
        with QSignalBlocker(self):
            self.clear()
            for caption in captions:
                QListWidgetItem(caption, self).setCheckState(Qt.CheckState.Unchecked)

    def checked_rows(self) -> list[int]:
        return [row for row in range(self.count()) if self.item(row).checkState() == Qt.CheckState.Checked]

    def set_checked_rows(self, rows: Iterable[int]) -> None:
        """Check the given rows and uncheck all others, without emitting `itemChanged`."""
        wanted = set(rows)
        with QSignalBlocker(self):
            for row in range(self.count()):
                self.item(row).setCheckState(check_state(row in wanted))


class HeadedTableModel(QAbstractTableModel):
    """The base of table models that have a text header for each column. Subclasses implement `data`."""

    headers: Sequence[str] = ()
    rows: Sequence[Any] = ()

    def reset(self, headers: Sequence[str], rows: Sequence[Any]) -> None:
        self.beginResetModel()
        self.headers, self.rows = headers, rows
        self.endResetModel()

    def rowCount(self, parent: Index = ROOT) -> int:
        return len(self.rows)

    def columnCount(self, parent: Index = ROOT) -> int:
        return len(self.headers)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        if section >= len(self.headers):
            return None
        if role == Role.ToolTipRole:
            return plain_tooltip(self.headers[section])
        return self.headers[section] if role == Role.DisplayRole else None


def tool_button(
    name: str, icon_name: str, tooltip: str, slot: Callable[[], object] | None = None, caption: str = ""
) -> QToolButton:
    button = named(QToolButton(autoRaise=not caption), name, tooltip)
    if icon_name:
        button.setIcon(icon(icon_name))
    button.setText(caption)
    button.setAccessibleName(caption or tooltip)
    if caption:
        button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
    if slot:
        button.clicked.connect(lambda: slot())
    return button


def refill_on_show(menu: QMenu, fill: Callable[[QMenu], None]) -> None:
    menu.aboutToShow.connect(menu.clear)
    menu.aboutToShow.connect(lambda: fill(menu))


def set_button_menu(button: QToolButton, fill: Callable[[QMenu], None]) -> None:
    """Make a click on the button open a scrollable menu, which `fill` fills anew each time."""
    menu = QMenu(button)
    menu.setStyleSheet(_SCROLLABLE_MENU)
    refill_on_show(menu, fill)
    button.setMenu(menu)
    button.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)


def add_checkable(menu: QMenu, caption: str, checked: bool, slot: Callable[[], object]) -> QAction:
    action = QAction(caption, menu, checkable=True, checked=checked)
    action.triggered.connect(lambda: slot())
    menu.addAction(action)
    return action


def check_state(checked: bool) -> Qt.CheckState:
    return Qt.CheckState.Checked if checked else Qt.CheckState.Unchecked


def create_combo(name: str, tooltip: str, min_chars: int) -> QComboBox:
    """Return a combo box whose minimum width is `min_chars` characters, however long its items are."""
    combo = named(QComboBox(minimumContentsLength=min_chars), name, tooltip)
    combo.setAccessibleName(tooltip)
    combo.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    return combo


def set_combo_items(combo: QComboBox, items: Iterable[tuple[str, object]], *wanted: object) -> None:
    """Fill the combo box with (caption, value) items, and select the first `wanted` value among them.

    If the items are unchanged they are not replaced, so an open list stays as it is.
    """
    listed = list(items)
    values = [value for _caption, value in listed]
    with QSignalBlocker(combo):
        if listed != [(combo.itemText(row), combo.itemData(row)) for row in range(combo.count())]:
            combo.clear()
            for caption, value in listed:
                combo.addItem(caption, value)
        combo.setCurrentIndex(next((values.index(value) for value in wanted if value in values), 0))


def add_menu_action(
    view: QWidget, title: str, key: QKeySequence.StandardKey, slot: Callable[[], object]
) -> QAction:
    """Add an action to the view's context menu, with a shortcut that works while the view has the focus."""
    action = QAction(title, view)
    # The key that a Mac labels "delete" is Backspace.
    extra = [QKeySequence("Backspace")] if key == QKeySequence.StandardKey.Delete else []
    action.setShortcuts(list(dict.fromkeys([*QKeySequence.keyBindings(key), *extra])))
    action.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
    action.triggered.connect(lambda: slot())
    view.addAction(action)
    view.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
    return action


def fill_radio_menu(
    menu: QMenu, captions: Mapping[str, str], chosen: str, choose: Callable[[str], None]
) -> None:
    """Add mutually exclusive entries to the menu. `captions` maps the name of each choice to its text."""
    group = menu.findChild(QActionGroup) or QActionGroup(menu)
    for name, caption in captions.items():
        group.addAction(add_checkable(menu, caption, name == chosen, partial(choose, name)))


def copy_cells(rows: Iterable[Iterable[object]]) -> None:
    """Put rows of cells on the clipboard for a spreadsheet, escaping text that would run as a formula."""
    texts = (["" if cell is None else str(cell) for cell in row] for row in rows)
    QGuiApplication.clipboard().setText(format_csv(texts, delimiter="\t"))


def create_popup_menu(parent: QWidget) -> QMenu:
    """Return a menu that is deleted when it closes, and that scrolls if it is taller than the screen."""
    menu = QMenu(parent)
    menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    menu.setStyleSheet(_SCROLLABLE_MENU)
    return menu


def create_text_browser(name: str) -> QTextBrowser:
    """Return a frameless view of HTML text, which reports clicks on links instead of following them."""
    browser = named(QTextBrowser(openLinks=False), name)
    browser.setFrameShape(QFrame.Shape.NoFrame)
    browser.document().setIndentWidth(16)
    browser.document().setDocumentMargin(6)
    return browser


def message_label(name: str, role: str = "refusal") -> QLabel:
    """Return a QLabel for wrapped plain text, hidden until `show_text` fills it. `role` picks its style."""
    label = named(plain_label(role=role, wrap=True), name)
    label.hide()
    return label


def placeholder_label(text: str = "") -> QLabel:
    """Return a label of faint, centred text, to show in place of a view that has no content."""
    label = plain_label(text, "help", wrap=True)
    label.setAlignment(Qt.AlignmentFlag.AlignCenter)
    return label


def show_text(label: QLabel, text: str) -> None:
    """Set the label's text, and hide the label while that is empty."""
    label.setText(text)
    label.setVisible(bool(text))


def create_flat_tree(name: str, columns: int) -> QTreeWidget:
    tree = named(QTreeWidget(columnCount=columns), name)
    tree.setRootIsDecorated(False)
    tree.setUniformRowHeights(True)
    tree.setFrameShape(QFrame.Shape.NoFrame)
    return tree


def scroll_area(widget: QWidget | None = None) -> QScrollArea:
    area = QScrollArea(widgetResizable=True)
    area.setFrameShape(QFrame.Shape.NoFrame)
    if widget is not None:
        area.setWidget(widget)
    return area


def stack_pages(*pages: QWidget) -> QStackedWidget:
    stack = QStackedWidget()
    for page in pages:
        stack.addWidget(page)
    return stack


def hbox(*parts: LayoutPart, spacing: int = -1, margins: Margins = (0, 0, 0, 0)) -> QHBoxLayout:
    """Return a layout with the parts in a row. A `spacing` of −1 means the style's default."""
    return _fill_box(QHBoxLayout(), parts, spacing, margins)


def vbox(*parts: LayoutPart, spacing: int = -1, margins: Margins = (0, 0, 0, 0)) -> QVBoxLayout:
    """Return a layout with the parts in a column. A `spacing` of −1 means the style's default."""
    return _fill_box(QVBoxLayout(), parts, spacing, margins)


def stack_vertically(panel: QWidget, *parts: QWidget | QLayout, filling: QWidget | None = None) -> None:
    """Lay out `parts` in a column with no gaps. The widget `filling` takes the extra height."""
    panel.setLayout(vbox(*((part, int(part is filling)) for part in parts), spacing=0))


def _fill_box(box: Box, parts: Iterable[LayoutPart], spacing: int, margins: Margins) -> Box:
    box.setContentsMargins(*margins)
    box.setSpacing(spacing)
    for part in parts:
        item, stretch = part if isinstance(part, tuple) else (part, 0)
        if item is None:
            box.addStretch(stretch)
        elif isinstance(item, QLayout):
            box.addLayout(item, stretch)
        else:
            box.addWidget(item, stretch)
    return box


def severity_icon(severity: str) -> QIcon:
    colours = theme.current()
    return icon("close-circle", colours.error) if severity == "error" else icon("alert", colours.warning)
