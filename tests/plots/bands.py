"""Where the plots show a node's assembly, in their own coordinates. None names the rest."""

from PySide6.QtCore import QPoint, QRect


def _band(plots, node, name):
    lane = next(lane for lane in plots.lanes if lane.node.id == node)
    return lane, lane.row_of(name)


def band_rect(plots, node, name, clock):
    """Empty if it is not shown."""
    lane, row = _band(plots, node, name)
    if row is None:
        return QRect()
    return lane.cell(row, clock).intersected(lane.plot.rect()).translated(lane.plot.mapTo(plots, QPoint()))


def label_rect(plots, node, name):
    lane, row = _band(plots, node, name)
    return lane.margin.label_rect(row).translated(lane.margin.mapTo(plots, QPoint()))


def band_colour(plots, name):
    return next(label.colour for lane in plots.lanes for label in lane.margin.labels if label.name == name)
