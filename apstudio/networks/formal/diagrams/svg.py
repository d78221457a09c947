"""Draw diagrams as SVG: Venn diagrams for up to four inputs, and tables of up to `MAX_DRAWN_CELLS` cells."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from html import escape

from apstudio.errors import ModelError
from apstudio.i18n import _
from apstudio.networks.formal.diagrams.limits import TooLargeError
from apstudio.networks.formal.diagrams.venn_geometry import ELLIPSES, VENN_HEIGHT, VENN_WIDTH, venn_regions
from apstudio.networks.formal.diagrams.word_diagram import (
    UNRELIABLE_SIGN,
    DiagramTable,
    WordDiagram,
    all_words,
    format_cell,
)

_MAX_SETS = 4
MAX_DRAWN_CELLS = 100_000

_TITLE, _GAP, _LEGEND, _ROW = 30, 14, 26, 24
_LETTER_WIDTH = 0.62
"""The average width of a character, as a fraction of the font size."""


@dataclass(frozen=True)
class DiagramColours:
    """The colours of a formal neuron's Venn diagram or table. The defaults suit printing on white."""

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

    def legend(self) -> dict[str, str]:
        """Return the fill colours by what they mean."""
        unreliable = f"{UNRELIABLE_SIGN} " + _("unreliable")
        return {_("fires"): self.fires, _("silent"): self.paper, unreliable: self.unreliable}


PRINT_COLOURS = DiagramColours()


def fits_venn(results: Sequence[object]) -> bool:
    return all(isinstance(each, WordDiagram) and len(each.letters) <= _MAX_SETS for each in results)


def venn_svg(
    diagrams: Sequence[WordDiagram],
    colours: DiagramColours = PRINT_COLOURS,
    per_row: int = 3,
    legend: bool = True,
) -> str:
    if not diagrams or not fits_venn(diagrams):
        message = _("A Venn diagram shows the words of at most {most} inputs. Ask for a table.")
        raise ModelError(message.format(most=_MAX_SETS))
    per_row = min(per_row, len(diagrams))
    width, height = VENN_WIDTH + _GAP, VENN_HEIGHT + _TITLE + _GAP // 2
    shapes = []
    for number, diagram in enumerate(diagrams):
        row, column = divmod(number, per_row)
        place = f"translate({column * width + _GAP // 2} {row * height + _TITLE})"
        shapes += [f'<g transform="{place}">', *_venn(diagram, colours), "</g>"]
    bottom = -(len(diagrams) // -per_row) * height
    if legend:
        shapes += _legend(bottom, colours)
    return _document(per_row * width, bottom + _LEGEND * legend, shapes, colours)


def table_svg(table: DiagramTable) -> str:
    words, colours = all_words(len(table.letters)), PRINT_COLOURS
    if (cells := table.row_count * (len(table.letters) + len(table.columns))) > MAX_DRAWN_CELLS:
        message = _("The picture would have {count:,} cells, and the limit is {most:,}. Export CSV instead.")
        raise TooLargeError(message.format(count=cells, most=MAX_DRAWN_CELLS))
    columns = [
        (letter, [(word[place], colours.paper) for word in words])
        for place, letter in enumerate(table.letters)
    ]
    for title, values, diagram in table.by_column():
        marks = [diagram is not None and diagram.is_unreliable(row) for row in range(table.row_count)]
        fills = [colours.fill(diagram, row) if diagram else colours.paper for row in range(table.row_count)]
        columns.append((title, list(zip(map(format_cell, values, marks), fills, strict=True))))
    shapes, left = [], _GAP // 2
    for title, entries in columns:
        width = 20 + round(14 * _LETTER_WIDTH * max(len(title) + 1, *(len(text) for text, _fill in entries)))
        for row, (text, fill) in enumerate([(title, colours.paper), *entries]):
            top = _GAP // 2 + row * _ROW
            shapes += [
                _box(left, top, width, _ROW, fill, colours),
                _text(complex(left + width / 2, top + _ROW / 2), text, 14, colours.text, bold=row == 0),
            ]
        left += width
    bottom = _GAP + (table.row_count + 1) * _ROW
    if not table.diagrams:
        return _document(left + _GAP // 2, bottom, shapes, colours)
    shapes += _legend(bottom, colours)
    return _document(max(left + _GAP // 2, VENN_WIDTH), bottom + _LEGEND, shapes, colours)


def _venn(diagram: WordDiagram, colours: DiagramColours) -> Iterator[str]:
    regions, curves = venn_regions(len(diagram.letters)), ELLIPSES[len(diagram.letters)]
    yield _text(
        complex(VENN_WIDTH / 2, -_TITLE / 2),
        diagram.title,
        _font_size_to_fit(diagram.title, VENN_WIDTH, 24),
        colours.text,
        bold=True,
    )
    yield _box(0, 0, VENN_WIDTH, VENN_HEIGHT, colours.fill(diagram, 0), colours, corner=10)
    for number, region in enumerate(regions[1:], 1):
        points = " ".join(f"{point.real:.1f},{point.imag:.1f}" for point in region.outline)
        yield f'<polygon points="{points}" fill="{colours.fill(diagram, number)}"/>'
    for letter, curve, colour in zip(diagram.letters, curves, colours.curves, strict=False):
        place = f"translate({curve.centre.real:g} {curve.centre.imag:g}) rotate({curve.degrees:g})"
        shape = f'rx="{curve.radii[0]:g}" ry="{curve.radii[1]:g}" transform="{place}"'
        yield f'<ellipse {shape} fill="none" stroke="{colour}" stroke-width="2.2"/>'
        clearance = 2 * min(curve.label_position.real, VENN_WIDTH - curve.label_position.real, 85) - 6
        yield _text(
            curve.label_position,
            letter,
            _font_size_to_fit(letter, clearance, 24 if len(curves) < 3 else 19),
            colour,
            bold=True,
        )
    largest = {3: 22, 4: 15}.get(len(curves), 32)
    for number, (word, region) in enumerate(zip(diagram.words, regions, strict=True)):
        text, roomy = format_cell(diagram[number], diagram.is_unreliable(number)), region.clearance >= 17
        size = _font_size_to_fit(text, 1.9 * region.clearance, largest)
        yield _text(region.middle - 5j * roomy, text, size, colours.text, bold=True)
        if roomy:
            yield _text(region.middle + 0.58j * largest, word, 0.58 * largest, colours.text, opacity=0.7)


def _legend(top: int, colours: DiagramColours) -> Iterator[str]:
    left = _GAP // 2
    for text, fill in colours.legend().items():
        yield _box(left, top + 4, 20, 14, fill, colours, corner=3)
        yield _text(complex(left + 26, top + 11), text, 13, colours.text, anchor="start")
        left += 42 + round(13 * _LETTER_WIDTH * len(text))


def _font_size_to_fit(text: str, width: float, largest: float) -> float:
    return min(largest, width / (_LETTER_WIDTH * max(len(text), 1)))


def _box(
    left: int, top: int, width: int, height: int, fill: str, colours: DiagramColours, corner: int = 0
) -> str:
    shape = f'x="{left}" y="{top}" width="{width}" height="{height}" rx="{corner}"'
    return f'<rect {shape} fill="{fill}" stroke="{colours.rule}"/>'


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


def _document(width: int, height: int, shapes: list[str], colours: DiagramColours) -> str:
    size, frame = f'width="{width}" height="{height}"', f'viewBox="0 0 {width} {height}"'
    return "\n".join(
        (
            f'<svg xmlns="http://www.w3.org/2000/svg" {size} {frame} font-family="sans-serif">',
            f'<rect {size} fill="{colours.paper}"/>',
            *shapes,
            "</svg>\n",
        )
    )
