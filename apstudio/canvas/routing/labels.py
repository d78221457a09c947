"""Places each link's label and marks, such as its gate symbol, where they cover no node or label."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QRectF

from apstudio.canvas.idle_task import Steps
from apstudio.canvas.items.link import MARKS_AT, LabelPlace, LinkItem
from apstudio.canvas.items.shapes import from_qt
from apstudio.canvas.routing.boxes import Boxes
from apstudio.canvas.style import Points

_GAP = 1.5 + 1.5j
_LINE_SPACING = 8.0
_SHORT = 100.0
# The cost of a label's position is the number of points of other links under it, plus these penalties.
_OFF_CENTRE_COST = 6.0
_OFFSET_COST = 2.5
_HEAD_COST = 25.0
_COLLISION_COST = 1e6


def place_labels(links: Sequence[LinkItem], obstacles: Boxes) -> Steps[dict[LinkItem, LabelPlace]]:
    """Place each link's caption and icons clear of `obstacles` and each other, noting if they do not fit."""
    lines = []
    for link in links:
        lines.append(link.curve.samples(_LINE_SPACING))
        yield
    if not lines:
        return {}
    points = np.concatenate(lines)
    owners = np.repeat(np.arange(len(lines)), [len(line) for line in lines])
    tips = np.array([link.curve.end - 8 * link.curve.heading(1) for link in links])
    taken, heads = obstacles, Boxes(tips, np.full(len(tips), 6 + 6j))
    places = {}
    # Gates cannot be hidden, and short links have the least choice, so these go first.
    for number in sorted(range(len(links)), key=lambda at: (not links[at].gated, links[at].curve.length)):
        link, others = links[number], points[owners != number]
        if (box := link.marks_box(with_label=True)).isEmpty():
            continue
        place = _best_place(link, box, taken, heads, others)
        if not place.fits and not (box := link.marks_box(with_label=False)).isEmpty():
            place = _best_place(link, box, taken, heads, others)._replace(fits=False)
        if not box.isEmpty():
            centre = link.curve.at(place.fraction) + place.offset + from_qt(box.center())
            half = complex(box.width(), box.height()) / 2
            taken = Boxes(np.append(taken.centres, centre), np.append(taken.halves, half))
        places[link] = place
        yield
    return places


def _best_place(link: LinkItem, box: QRectF, taken: Boxes, heads: Boxes, other_lines: Points) -> LabelPlace:
    """Return where a label `box` best avoids the `taken` boxes, the arrowheads and other links' lines."""
    curve, half = link.curve, complex(box.width(), box.height()) / 2
    steps = min(24, 2 + int(curve.length / 12))
    shares = np.append(np.linspace(0.06, 0.94, 2 * steps + 1), MARKS_AT)
    offsets = np.zeros(len(shares), complex)
    if not link.gated:
        normals = 1j * np.exp(1j * np.angle(curve.at(shares + 0.01) - curve.at(shares - 0.01)))
        beside = normals * (abs(normals.real) * half.real + abs(normals.imag) * half.imag + 1)
        # A link between close nodes has room for its label only further out.
        factors = np.array([0, 1, -1, 2, -2, 3.2, -3.2] if curve.length < _SHORT else [0, 1, -1])
        shares, offsets = np.tile(shares, len(factors)), np.outer(factors, beside).ravel()
    centres = curve.at(shares) + offsets + from_qt(box.center())
    reach = half.real + 4
    collisions = taken.near(centres, reach).overlap(centres, half + _GAP).sum(axis=1)
    costs = (
        _COLLISION_COST * collisions
        + _HEAD_COST * heads.near(centres, reach).overlap(centres, half).sum(axis=1)
        + _OFF_CENTRE_COST * abs(shares - MARKS_AT)
        + _OFFSET_COST * np.sqrt(abs(offsets))
    )
    # Counting the lines under a place is slow, so it is done only for the most promising places.
    best = np.argsort(costs, kind="stable")[:40]
    lines = Boxes(other_lines, np.zeros_like(other_lines)).near(centres[best], reach)
    chosen = best[(costs[best] + lines.overlap(centres[best], half + 2 * _GAP).sum(axis=1)).argmin()]
    return LabelPlace(float(shares[chosen]), complex(offsets[chosen]), not collisions[chosen])
