"""Parses a cell as the weight of a link: a number, a sign or a linguistic term such as High."""

import math
import re
from collections.abc import Collection, Iterable, Mapping

import numpy as np

from apstudio.errors import FileError, ModelError
from apstudio.formats.files import file_error
from apstudio.i18n import _
from apstudio.networks.maps.files.context import ImportContext
from apstudio.networks.maps.links import MAX_MAGNITUDE, Floats

SCALE: Mapping[str, float] = {"VL": 0.1, "L": 0.25, "M": 0.5, "H": 0.75, "VH": 1.0}

SEVERAL_NUMBERS = re.compile(r"[(\[<]?(?:[-+−]?[\d.]+(?:[,;/] ?| )){1,7}[-+−]?[\d.]+[)\]>]?")

_MINUSES = str.maketrans(dict.fromkeys("−–—‒‐‑﹣－", "-"))
_NUMBER = re.compile(r"(\d+([.,]\d*)?|[.,]\d+)(e[+-]?\d+)?", re.ASCII)
THOUSANDS_OR_FRACTION = re.compile(r"[+-]?[1-9]\d{0,2},\d{3}")
_PLUS = (
    r"\+|positive(?:ly)?|pos|increases?|raises|same|promotes?|activat(?:es?|ion)|plus"
    r"|плюс|положительн\w*|усиливает|увеличивает|повышает|прямая"
)
_MINUS = (
    r"-|negative(?:ly)?|neg|decreases?|lowers|reduces|opposite|inhibit(?:s|ion)?|minus"
    r"|минус|отрицательн\w*|ослабляет|уменьшает|снижает|обратная"
)
_SIGN = re.compile(f"{_PLUS}|{_MINUS}")
_SIGNED = re.compile(rf"(?:({_PLUS})|({_MINUS}))? ?(.*?) ?(?:({_PLUS})|({_MINUS}))?")
_LOW, _HIGH = r"(l|low|weak(ly)?|слаб\w+|низк\w+)", r"(h|high(ly)?|strong(ly)?|сильн\w+|высок\w+)"
_VERY = r"(v|very|очень)[ _-]?"
_SPELLINGS = {
    "VL": re.compile(_VERY + _LOW),
    "L": re.compile(_LOW),
    "M": re.compile(r"m|med(ium)?|moderate(ly)?|средн\w+|умеренн\w+"),
    "H": re.compile(_HIGH),
    "VH": re.compile(_VERY + _HIGH),
}
YES_NO = dict.fromkeys(("true", "yes", "да", "истина"), 1.0)
YES_NO |= dict.fromkeys(("false", "no", "нет", "ложь"), 0.0)
SIGN_LETTERS = {"s": "+", "o": "-"}
"""Causal loop diagrams mark links with S (same direction) and O (opposite direction)."""
_MISSING = {"na", "n/a", "<na>"}
"""The texts, in lower case, that R and pandas write for a missing value."""
_NO_LINK = {*_MISSING, "none", "zero", "z", "no causality", "нет связи", "не влияет"}
_UNSURE = {"unsure", "unknown", "don't know", "?", "не знаю"}
_LONGEST = 60
# This many cells are enough to tell a column of numbers from one of names, however long it is.
_SAMPLE = 200


def validate_scale(scale: Mapping[str, float] | None) -> dict[str, float]:
    checked: dict[str, float] = {}
    for term, strength in (scale or {}).items():
        if not isinstance(strength, int | float) or not math.isfinite(strength):
            raise ModelError(_("The strength of the term “{term}” must be a number.").format(term=term))
        checked[_standard_term(_fold(str(term)))] = float(strength)
    return checked


class WeightReader:
    """Parses cells as link weights: numbers, signs, or linguistic terms such as High."""

    def __init__(self, context: ImportContext, usual: Mapping[str, float] = SCALE) -> None:
        self._context = context
        self._scale = {**usual, **context.scale}

    def is_weight(self, cell: str) -> bool:
        return self._read(cell, graded=True)[0] is not None

    def is_negative(self, cell: str) -> bool:
        return (self._read(cell, graded=True)[0] or 0) < 0

    def is_term(self, cell: str) -> bool:
        """Return whether the cell is a word for a strength, such as High, or for none, such as Unsure."""
        return bool(self._read(cell)[1]) or _fold(cell) in _NO_LINK | _UNSURE

    def are_weights(self, cells: Collection[str]) -> bool:
        """Return whether at least half of the first 200 filled cells are weights."""
        filled = [cell for cell in cells if cell][:_SAMPLE]
        return 2 * sum(self.is_weight(cell) or self.is_term(cell) for cell in filled) >= len(filled)

    def read_all(self, cells: Collection[str], in_terms: bool = False) -> dict[str, float]:
        """Return a mapping from each cell's text to its weight, leaving out the cells that are not weights.

        The cells are read together because they affect each other. For example, “unsure” means 0 only if some
        cell is a linguistic term such as High, or if `in_terms` is set.
        """
        weights, others = {"": 0.0}, []
        for cell in cells:
            if (number := parse_float(cell)) is not None:
                weights[cell] = number
            elif cell:
                others.append(cell)
        folded = {cell: _fold(cell) for cell in others}
        spellings = set(folded.values())
        graded = not spellings.isdisjoint(("++", "--", "+++", "---"))
        has_sizes = any(weights.values())
        has_point = bool(others) and any("." in cell for cell in weights)
        for cell, text in folded.items():
            weight, term = self._read(cell, graded)
            if term:
                self._context.terms[term] = self._scale[term]
            in_terms |= bool(term)
            has_sizes |= bool(weight) and text != "-"
            if weight is not None and not (has_point and THOUSANDS_OR_FRACTION.fullmatch(text)):
                weights[cell] = weight
        for cell, text in folded.items():
            # Among numbers, people also type a dash for no link.
            if text == "-" and has_sizes and not graded and "+" not in spellings:
                del weights[cell]
            elif in_terms and text in _NO_LINK | _UNSURE:
                weights.setdefault(cell, 0.0)
        unsure = (cell for cell, text in folded.items() if text in _UNSURE)
        self._context.note(_("Answers of {names} give no link."), sorted(unsure))
        missing = (cell for cell, text in folded.items() if text in _MISSING and not in_terms)
        self._context.note(_("Cells that hold {names} were read as empty."), sorted(missing))
        return weights

    def _read(self, cell: str, graded: bool = False) -> tuple[float | None, str]:
        """Return a cell's (weight, term), such as (0.75, "H") for High. An invalid cell's weight is None.

        The term is "" for a number or a sign. With `graded`, +, ++ and +++ stand for Low, Medium and High.
        """
        text = _fold(cell)
        if not text or len(text) > _LONGEST:
            return None if text else 0.0, ""
        if text.upper() in self._scale:
            return self._scale[text.upper()], text.upper()
        if text in _MISSING:
            return 0.0, ""
        if text in YES_NO:
            return YES_NO[text], ""
        if graded and len(text) <= 3 and set(text) in ({"+"}, {"-"}):
            term = "LMH"[len(text) - 1]
            return self._scale[term] * (-1 if "-" in text else 1), term
        parts = _SIGNED.fullmatch(text)
        assert parts is not None
        plus_before, minus_before, size, plus_after, minus_after = parts.groups()
        if (plus_before or minus_before) and (plus_after or minus_after):
            return None, ""
        sign = -1.0 if minus_before or minus_after else 1.0
        if not size:
            return sign, ""
        if _NUMBER.fullmatch(numeral := size.removesuffix("%").rstrip()):
            number = float(numeral.replace(",", ".")) / (100 if size.endswith("%") else 1)
            return sign * number if number <= MAX_MAGNITUDE else None, ""
        term = _standard_term(size)
        return (sign * self._scale[term], term) if term in self._scale else (None, "")


def are_signs(cells: Iterable[str]) -> bool:
    """Return whether most of the first 200 filled cells give only a sign, as “+” and “decreases” do."""
    filled = [cell for cell in cells if cell][:_SAMPLE]
    return 2 * sum(bool(_SIGN.fullmatch(_fold(cell))) for cell in filled) > len(filled)


def parse_float(cell: str) -> float | None:
    """Return the cell's number, or None if `float` fails, or it has a “_”, is NaN or is too large."""
    try:
        number = float(cell)
    except ValueError:
        return None
    return number if abs(number) <= MAX_MAGNITUDE and "_" not in cell else None


def parse_floats(rows: Iterable[list[str]]) -> Floats | None:
    """Parse all the cells into a flat array, with 0 for a blank. Return None if any is not a number."""
    text = "\t".join(map("\t".join, rows))
    if "_" in text:
        return None
    cells = (text if "." in text else text.replace(",", ".")).replace("−", "-").split("\t")
    try:
        numbers = np.array([float(cell) if cell else 0.0 for cell in cells])
    except ValueError:
        return None
    return numbers if np.abs(numbers).max() <= MAX_MAGNITUDE else None


def is_numeric_cell(cell: str) -> bool:
    """Return whether the cell holds a number, such as 0.5, 0,5 or 50%, or NA for a missing number."""
    return _fold(cell) in _MISSING or _parse_decimal(cell.removesuffix("%")) is not None


def positions_in(records: Mapping[str, Mapping[str, object]]) -> dict[str, list[float | None]]:
    """Return the positions of the concepts whose records have numbers under `x` and `y`."""
    points = {name: [_parse_decimal(str(each.get(axis))) for axis in "xy"] for name, each in records.items()}
    return {name: point for name, point in points.items() if None not in point}


def _parse_decimal(cell: str) -> float | None:
    return parse_float(cell.translate(_MINUSES).replace(",", "."))


def weight_error(source: str, row: str, column: str, cell: str) -> FileError:
    """Return the error for a cell that cannot be read as a weight, with advice on how to write it."""
    if _fold(cell) == "-":
        message = _("“{cell}” among numbers may mean −1 or no link. Write −1 or 0.")
    elif THOUSANDS_OR_FRACTION.fullmatch(cell):
        message = _("“{cell}” has a comma where other cells have a decimal point. Write it with a point.")
    elif SEVERAL_NUMBERS.fullmatch(cell):
        message = _("“{cell}” holds several numbers, as a fuzzy weight does. Keep one, such as the middle.")
    else:
        message = _("“{cell}” is not a number. Write a weight such as −0.5, a sign, or a term from VL to VH.")
    place = _("row {row}, column {column}").format(row=row[:80], column=column[:80])
    return file_error(source, message.format(cell=cell[:_LONGEST]), place)


def _fold(cell: str) -> str:
    return " ".join(cell.translate(_MINUSES).casefold().split())


def _standard_term(text: str) -> str:
    return next((term for term, spelling in _SPELLINGS.items() if spelling.fullmatch(text)), text.upper())
