"""Diagrams as SVG: Venn diagrams for up to four inputs, and tables for any."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from html import escape

from apstudio.errors import ModelError
from apstudio.i18n import _
from apstudio.networks.formal.diagrams import venn
from apstudio.networks.formal.diagrams.limits import TooLargeError
from apstudio.networks.formal.diagrams.results import Table, WordDiagram, words_of

MAX_DRAWN_CELLS = 100_000
UNRELIABLE_SIGN = "*"

_TITLE, _GAP, _LEGEND, _ROW = 30, 14, 26, 24
_LETTER_WIDTH = 0.62
"""In units of the font's size."""


@dataclass(frozen=True)
class Ink:
    """The defaults suit print."""

    paper: str = "#ffffff"
    text: str = "#1c2430"
    rule: str = "#c9cfd8"
    fires: str = "#c5dcf3"
    unreliable: str = "#ffe49a"
    curves: tuple[str, ...] = ("#0072b2", "#d55e00", "#009e73", "#882255")

    def fill(self, diagram: WordDiagram, number: int) -> str:
        if diagram.is_unreliable(number):
            return self.unreliable
        return self.fires if diagram.firing(number) else self.paper


PRINT = Ink()


def shown(value: object, unreliable: bool = False) -> str:
    """A cell's text. The sign marks an unreliable word where colour is lost."""
    return str(value).replace("-", "−") + (UNRELIABLE_SIGN if unreliable else "")


def fits_venn(table: Table) -> bool:
    return bool(table.diagrams) and len(table.letters) <= venn.MAX_SETS


def venn_svg(diagrams: Sequence[WordDiagram], ink: Ink = PRINT, across: int = 3) -> str:
    if not diagrams or any(len(each.letters) > venn.MAX_SETS for each in diagrams):
        message = _("A Venn diagram shows the words of at most {most} inputs. Ask for a table.")
        raise ModelError(message.format(most=venn.MAX_SETS))
    across = min(across, len(diagrams))
    wide, high = venn.WIDTH + _GAP, venn.HEIGHT + _TITLE + _GAP // 2
    shapes = []
    for number, diagram in enumerate(diagrams):
        row, column = divmod(number, across)
        place = f"translate({column * wide + _GAP // 2} {row * high + _TITLE})"
        shapes += [f'<g transform="{place}">', *_venn(diagram, ink), "</g>"]
    bottom = -(len(diagrams) // -across) * high
    return _document(across * wide, bottom + _LEGEND, [*shapes, *_legend(bottom, ink)], ink)


def table_svg(table: Table) -> str:
    words, ink = words_of(len(table.letters)), PRINT
    if (cells := len(words) * (len(table.letters) + len(table.columns))) > MAX_DRAWN_CELLS:
        message = _("The picture would have {count:,} cells, and the limit is {most:,}. Export CSV instead.")
        raise TooLargeError(message.format(count=cells, most=MAX_DRAWN_CELLS))
    columns = [
        (letter, [(word[place], ink.paper) for word in words]) for place, letter in enumerate(table.letters)
    ]
    for title, values, diagram in table.by_column():
        marks = [diagram is not None and diagram.is_unreliable(row) for row in range(len(words))]
        fills = [ink.fill(diagram, row) if diagram else ink.paper for row in range(len(words))]
        columns.append((title, list(zip(map(shown, values, marks), fills, strict=True))))
    shapes, left = [], _GAP // 2
    for title, entries in columns:
        wide = 20 + round(14 * _LETTER_WIDTH * max(len(title) + 1, *(len(text) for text, _fill in entries)))
        for row, (text, fill) in enumerate([(title, ink.paper), *entries]):
            top = _GAP // 2 + row * _ROW
            shapes += [
                _box(left, top, wide, _ROW, fill, ink),
                _text(complex(left + wide / 2, top + _ROW / 2), text, 14, ink.text, bold=row == 0),
            ]
        left += wide
    bottom = _GAP + (len(words) + 1) * _ROW
    if not table.diagrams:
        return _document(left + _GAP // 2, bottom, shapes, ink)
    return _document(
        max(left + _GAP // 2, venn.WIDTH), bottom + _LEGEND, [*shapes, *_legend(bottom, ink)], ink
    )


def _venn(diagram: WordDiagram, ink: Ink) -> Iterator[str]:
    regions, curves = venn.regions(len(diagram.letters)), venn.CURVES[len(diagram.letters)]
    yield _text(
        complex(venn.WIDTH / 2, -_TITLE / 2),
        diagram.title,
        _fitting(diagram.title, venn.WIDTH, 19),
        ink.text,
        bold=True,
    )
    yield _box(0, 0, venn.WIDTH, venn.HEIGHT, ink.fill(diagram, 0), ink, corner=10)
    for number, region in enumerate(regions[1:], 1):
        points = " ".join(f"{point.real:.1f},{point.imag:.1f}" for point in region.outline)
        yield f'<polygon points="{points}" fill="{ink.fill(diagram, number)}"/>'
    for letter, curve, colour in zip(diagram.letters, curves, ink.curves, strict=False):
        place = f"translate({curve.centre.real:g} {curve.centre.imag:g}) rotate({curve.degrees:g})"
        shape = f'rx="{curve.radii[0]:g}" ry="{curve.radii[1]:g}" transform="{place}"'
        yield f'<ellipse {shape} fill="none" stroke="{colour}" stroke-width="2.2"/>'
        room = 2 * min(curve.name_at.real, venn.WIDTH - curve.name_at.real, 85) - 6
        yield _text(curve.name_at, letter, _fitting(letter, room, 19), colour, bold=True)
    largest = 22 if len(curves) < venn.MAX_SETS else 15
    for number, (word, region) in enumerate(zip(diagram.words, regions, strict=True)):
        text, roomy = shown(diagram[number], diagram.is_unreliable(number)), region.room >= 17
        size = _fitting(text, 1.9 * region.room, largest)
        yield _text(region.middle - 5j * roomy, text, size, ink.text, bold=True)
        if roomy:
            yield _text(region.middle + 0.58j * largest, word, 0.58 * largest, ink.text, opacity=0.7)


def _legend(top: int, ink: Ink) -> Iterator[str]:
    entries = (
        (_("fires"), ink.fires),
        (_("silent"), ink.paper),
        (f"{UNRELIABLE_SIGN} " + _("unreliable"), ink.unreliable),
    )
    left = _GAP // 2
    for text, fill in entries:
        yield _box(left, top + 4, 20, 14, fill, ink, corner=3)
        yield _text(complex(left + 26, top + 11), text, 13, ink.text, anchor="start")
        left += 42 + round(13 * _LETTER_WIDTH * len(text))


def _fitting(text: str, width: float, largest: float) -> float:
    return min(largest, width / (_LETTER_WIDTH * max(len(text), 1)))


def _box(left: int, top: int, wide: int, high: int, fill: str, ink: Ink, corner: int = 0) -> str:
    shape = f'x="{left}" y="{top}" width="{wide}" height="{high}" rx="{corner}"'
    return f'<rect {shape} fill="{fill}" stroke="{ink.rule}"/>'


def _text(
    at: complex,
    text: str,
    size: float,
    colour: str,
    bold: bool = False,
    anchor: str = "middle",
    opacity: float = 1,
) -> str:
    place = f'x="{at.real:.1f}" y="{at.imag + 0.36 * size:.1f}" text-anchor="{anchor}"'
    look = f'font-size="{size:.1f}" font-weight="{"bold" if bold else "normal"}"'
    return f'<text {place} {look} fill="{colour}" fill-opacity="{opacity:g}">{escape(text)}</text>'


def _document(wide: int, high: int, shapes: list[str], ink: Ink) -> str:
    size, frame = f'width="{wide}" height="{high}"', f'viewBox="0 0 {wide} {high}"'
    return "\n".join(
        (
            f'<svg xmlns="http://www.w3.org/2000/svg" {size} {frame} font-family="sans-serif">',
            f'<rect {size} fill="{ink.paper}"/>',
            *shapes,
            "</svg>\n",
        )
    )
