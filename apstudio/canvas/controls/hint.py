"""Help text on the canvas: the hint beside the pointer, tooltips, and the text of an empty canvas."""

import html

from PySide6.QtCore import QPoint, QRectF, Qt
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QLabel, QWidget

from apstudio import theme
from apstudio.canvas import style
from apstudio.canvas.scene.hit_testing import Hit
from apstudio.i18n import _

_MAX_WIDTH = 300
_GAP = 18


class PointerHint(QLabel):
    def __init__(self, viewport: QWidget) -> None:
        super().__init__(viewport)
        self._viewport = viewport
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.setWordWrap(True)
        self.setMargin(6)
        self.hide()

    def show_beside(self, position: QPoint, text: str, error: bool) -> None:
        room = self._viewport.rect()
        if text != self.text() or self.isHidden():
            colours = theme.current()
            background = colours.error if error else colours.text
            self.setStyleSheet(f"background: {background}; color: {colours.surface}; border-radius: 6px;")
            self.setText(text)
            natural = self.fontMetrics().size(0, text).width() + 2 * self.margin() + 12
            width = min(natural, _MAX_WIDTH, room.width())
            self.resize(width, self.heightForWidth(width))
        x = max(0, min(position.x() + _GAP, room.width() - self.width()))
        y = position.y() + _GAP
        if y + self.height() > room.height():
            y = min(position.y() - _GAP, room.height()) - self.height()
        self.move(x, max(0, y))
        self.show()
        self.raise_()


def tooltip_html(hit: Hit) -> str:
    item = hit.item
    lines = [*(problem.message for problem in item.problems), *item.tooltip_lines()]
    if hit.part == "port":
        lines = [_("Output “{port}”. Drag it to a node to draw a link.").format(port=hit.port)]
    text = "\n".join(line[:500] for line in lines if line)
    return f"<p style='white-space: pre-wrap'>{html.escape(text)}</p>"


def draw_welcome(painter: QPainter, area: QRectF, inner: bool) -> None:
    colours, middle = theme.current(), area.center().y()
    title = QRectF(area.left() + 20, middle - 70, area.width() - 40, 30)
    style.draw_text(painter, title, _("Drag a node here from the palette"), colours.text, style.CENTRE, 19)
    advice = _(
        "Start with a coder and an associative field.\n"
        "Then drag from the coder's dot to the field to link them.\n\n"
        "Or just type a kind's name. The wheel pans; with Ctrl it zooms."
    )
    if inner:
        advice = _("Then drag from a node's dot to another node to link them.")
    painter.setFont(style.font())
    painter.setPen(style.pen(colours.faint_text))
    body = QRectF(title.left(), title.bottom() + 10, title.width(), area.height())
    painter.drawText(body, style.CENTRE | Qt.TextFlag.TextWordWrap, advice)
