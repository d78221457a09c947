"""The view that shows a prediction, how far it led the runner-up, and which cells or pixels decided it."""

from typing import TYPE_CHECKING

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QHeaderView, QSizePolicy, QStyledItemDelegate, QStyleOptionViewItem, QWidget

from apstudio import theme
from apstudio.i18n import N_, _
from apstudio.panels.learn.views.grid import GridColumn, GridView, format_share
from apstudio.panels.learn.views.pictures import PixelRange, Pixels, heat_image, picture_image
from apstudio.style import named, plain_label, sign_colour
from apstudio.text_utils import truncate
from apstudio.widgets import Index, PictureView, hbox, placeholder_label, stack_pages, vbox

if TYPE_CHECKING:
    from apstudio.networks.learning.evidence import Evidence

LEAD_HELP = N_("How far the answer is ahead of the runner-up: 0% for a tie, 100% for the full margin.")
_MAX_NAME_LENGTH = 40


class WeightBars(QStyledItemDelegate):
    """Draws each contribution to a prediction as a bar beside its number."""

    largest = 1.0

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        super().paint(painter, option, index)
        share = float(index.data()) / self.largest
        area = QRectF(option.rect).adjusted(option.fontMetrics.horizontalAdvance("+100.0") + 4, 4, -3, -4)
        bar = QRectF(area.center().x(), area.top(), share * area.width() / 2, area.height())
        painter.fillRect(bar.normalized(), sign_colour(share, 0.5))


class EvidenceView(QWidget):
    def __init__(self) -> None:
        super().__init__()
        named(self, "evidence")
        self._answer = named(plain_label(role="heading", wrap=True), "answer", _(LEAD_HELP))
        self._legend = named(plain_label(role="help", wrap=True), "legend")
        self._cells = GridView("cells")
        self._bars = WeightBars(self)
        self._cells.setItemDelegateForColumn(2, self._bars)
        self._cells.setSelectionMode(GridView.SelectionMode.NoSelection)
        self._cells.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self._cells.setShowGrid(False)
        self._picture, self._heat_map = PictureView("picture"), PictureView("heat_map")
        self._heat: tuple[Pixels, Pixels] | None = None
        self._pictures = QWidget()
        self._pictures.setLayout(hbox(self._picture, self._heat_map))
        self._message = named(placeholder_label(), "message")
        self._pages = stack_pages(self._message, self._cells, self._pictures)
        for label in (self._answer, self._legend):
            label.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.setLayout(vbox(self._answer, self._legend, (self._pages, 1), spacing=4))
        theme.changed.connect(self._draw_heat_map)

    def show_message(self, text: str) -> None:
        self._answer.setText(_("Why?"))
        self._legend.clear()
        self._message.setText(text)
        self._pages.setCurrentWidget(self._message)

    def show_evidence(self, evidence: "Evidence", picture: tuple[Pixels, PixelRange] | None) -> None:
        names = {
            "answer": truncate(evidence.answer, _MAX_NAME_LENGTH),
            "runner_up": truncate(evidence.runner_up, _MAX_NAME_LENGTH),
        }
        text = _("Answer: “{answer}”. It leads “{runner_up}” by {lead}.")
        self._answer.setText(text.format(**names, lead=format_share(evidence.lead)))
        if picture and evidence.heat is not None:
            legend = _("Orange pixels favour “{answer}”, violet ones “{runner_up}”.")
            self._legend.setText(legend.format(**names))
            self._heat = picture[0], evidence.heat
            self._picture.show_image(picture_image(*picture))
            self._draw_heat_map()
            self._pages.setCurrentWidget(self._pictures)
            return
        legend = _("Plus favours “{answer}”, minus favours “{runner_up}”. The parts add up to the lead.")
        self._legend.setText(legend.format(**names))
        cells = [*evidence.cells, (_("Remainder"), _("as in a typical row"), evidence.remainder)]
        shares = [100 * weight for _column, _value, weight in cells]
        self._bars.largest = max(map(abs, shares), default=0) or 1
        weight_help = _("How much the cell adds to the lead, compared with the typical values of its column.")
        columns = (
            GridColumn(_("Column"), lambda row: cells[row][0]),
            GridColumn(_("Value"), lambda row: cells[row][1]),
            GridColumn(_("Contribution"), shares.__getitem__, "{:+.1f}".format, weight_help),
        )
        self._cells.show_rows(columns, range(len(cells)))
        self._pages.setCurrentWidget(self._cells)

    def _draw_heat_map(self) -> None:
        if self._heat:
            self._heat_map.show_image(heat_image(*self._heat))
