"""Patterns of ±1 for Hopfield nets and BAMs, as arrays and as text pictures, and the layers they fill."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from apstudio.errors import ActionError, ModelError
from apstudio.i18n import _
from apstudio.model.actions import normalize_name
from apstudio.model.options import DataOption

Signs: TypeAlias = NDArray[np.int8]
"""Neuron states, in which 1 is on, −1 is off and 0 is unknown."""
Reals: TypeAlias = NDArray[np.floating[Any]]

ZERO_TOLERANCE = 1e-9
"""A weighted sum smaller than this counts as zero, so that rounding errors cannot flip a neuron."""
_SPELLINGS = str.maketrans("1+xX*0-−", "#####...", " \t")


def signs_of(on: Any) -> Signs:
    """Convert an array of booleans to ±1, with 1 for true."""
    signs: Signs = 2 * np.asarray(on, np.int8) - 1
    return signs


def sign_or_previous(sums: Reals, old: Signs) -> Signs:
    """Return the sign of each sum, or the neuron's old state where the sum is zero."""
    signs: Signs = (sums > ZERO_TOLERANCE).view(np.int8) - (sums < -ZERO_TOLERANCE).view(np.int8)
    signs += old * (signs == 0)
    return signs


def parse_sign_rows(given: Any, width: int | None = None) -> Signs:
    """Convert rows of −1, 0 and 1 to an array, or raise `ActionError` for other values or widths."""
    try:
        rows = np.asarray(given if isinstance(given, np.ndarray) else list(given))
    except (TypeError, ValueError):
        rows = np.empty(())
    if rows.shape == (0,):
        return np.empty((0, width or 0), np.int8)
    if rows.ndim != 2 or rows.dtype.kind not in "biuf":
        raise ActionError(
            _("Patterns are rows of the numbers 1 and −1, all of one length, one row for each.")
        )
    if width is not None and rows.shape[1] != width:
        message = _("A pattern has {count} values, but there are {size} neurons.")
        raise ActionError(message.format(count=rows.shape[1], size=width))
    in_range = rows.min(initial=0) >= -1 and rows.max(initial=0) <= 1
    if not in_range or (rows.dtype.kind == "f" and (rows != np.rint(rows)).any()):
        invalid = rows[~np.isin(rows, (-1, 0, 1))][0]
        raise ActionError(_("A neuron is 1 or −1, or 0 if unknown, not {value}.").format(value=invalid))
    return rows.astype(np.int8, order="C")


def corrupt_cue(values: Signs, flipped: Any, erase: float) -> Signs:
    """Return a copy with the `flipped` neurons inverted and the last `erase` fraction set to 0."""
    result = values.copy()
    result[flipped] *= -1
    result[len(values) - round(erase * len(values)) :] = 0
    return result


@dataclass(frozen=True)
class Layer:
    name: str
    start: int
    """The index of the layer's first neuron. A memory stores its layers end to end in one row."""
    size: int
    columns: int

    @property
    def span(self) -> slice:
        return slice(self.start, self.start + self.size)

    @property
    def rows(self) -> int:
        return math.ceil(self.size / self.columns)

    def picture(self, values: NDArray[Any]) -> NDArray[Any]:
        """Return this layer's part of `values` as a 2-D array, padding the last row with zeros."""
        cells = np.pad(values[self.span], (0, self.rows * self.columns - self.size))
        return cells.reshape(self.rows, self.columns)


def layers_of(options: Mapping[str, Any]) -> tuple[Layer, ...]:
    """Return the one layer of a Hopfield net, or the two of a BAM, given the node's options."""
    first = _layer("a", 0, options["neurons"], options["columns"])
    if "neurons_b" not in options:
        return (first,)
    return first, _layer("b", first.size, options["neurons_b"], options["columns_b"])


def _layer(name: str, start: int, size: int, columns: int) -> Layer:
    side = math.ceil(math.sqrt(size))
    squarest = next((width for width in range(side, 3 * side) if size % width == 0), side)
    return Layer(name, start, size, min(columns, size) or squarest)


@dataclass(frozen=True)
class Pattern:
    name: str
    pictures: tuple[tuple[str, ...], ...]
    """The lines of each layer's picture, in which # is on and . is off."""

    @classmethod
    def of(cls, name: str, signs: Signs, layers: Sequence[Layer]) -> "Pattern":
        return cls(name, tuple(_to_lines(signs[layer.span], layer.columns) for layer in layers))

    def signs(self, layers: Sequence[Layer]) -> Signs:
        """Return the pattern's ±1 value for each neuron, resizing its pictures to fit the layers.

        A picture that is one pixel high is not resized, and raises `ActionError` if its length is wrong.
        """
        return np.concatenate(
            [self._scale_to_layer(*pair) for pair in zip(self.pictures, layers, strict=True)]
        )

    def validate_size(self, lines: tuple[str, ...], size: int) -> str | None:
        if len(lines) > 1 or len(lines[0]) == size:
            return None
        message = _(
            "The pattern “{name}” has {count} values for a layer of {size} neurons. "
            "Give the layer {count} neurons, or draw the pattern again, or remove it."
        )
        return message.format(name=self.name, count=len(lines[0]), size=size)

    def _scale_to_layer(self, lines: tuple[str, ...], layer: Layer) -> Signs:
        on = np.frombuffer("".join(lines).encode(), np.uint8) == ord("#")
        if len(on) != layer.size:
            if reason := self.validate_size(lines, layer.size):
                raise ActionError(reason)
            drawn = Layer("", 0, len(on), len(lines[0]))
            nearest = np.ix_(_resample(layer.rows, drawn.rows), _resample(layer.columns, drawn.columns))
            on = drawn.picture(on)[nearest].ravel()[: layer.size]
        return signs_of(on)


def _resample(wanted: int, present: int) -> Any:
    return (2 * np.arange(wanted) + 1) * present // (2 * wanted)


def _to_lines(values: Any, columns: int) -> tuple[str, ...]:
    text = np.where(values > 0, ord("#"), ord(".")).astype(np.uint8).tobytes().decode()
    return tuple(text[start : start + columns] for start in range(0, len(text), columns))


@dataclass(frozen=True)
class PatternsOption(DataOption):
    """The option for a memory's patterns. A project file stores each as rows of # and . under its name.

    A BAM's pattern has two such pictures, one for each layer.
    """

    paired: bool

    def validate(self, value: object) -> tuple[Pattern, ...]:
        if isinstance(value, Mapping):
            patterns = tuple(self._pattern(name, given) for name, given in value.items())
        elif isinstance(value, tuple) and all(
            isinstance(each, Pattern) and len(each.pictures) == 1 + self.paired for each in value
        ):
            patterns = value
        else:
            raise self.invalid_value_error(value, _("a table of names and their pictures"))
        names = {pattern.name for pattern in patterns}
        if len(names) < len(patterns) or "" in names:
            raise ModelError(_("Each pattern needs a name that no other has."))
        return patterns

    def serialize(self, value: tuple[Pattern, ...]) -> dict[str, Any]:
        texts = {pattern.name: list(map(_text, pattern.pictures)) for pattern in value}
        return {
            name: dict(zip("ab", parts, strict=True)) if self.paired else parts[0]
            for name, parts in texts.items()
        }

    def find_conflict(self, value: tuple[Pattern, ...], settings: Mapping[str, Any]) -> str | None:
        sizes = [settings[name] for name in ("neurons", "neurons_b")[: 1 + self.paired]]
        reasons = (
            pattern.validate_size(*layer)
            for pattern in value
            for layer in zip(pattern.pictures, sizes, strict=True)
        )
        return next(filter(None, reasons), None)

    def _pattern(self, name: object, given: Any) -> Pattern:
        name = normalize_name(name)
        if not self.paired:
            given = [given]
        elif isinstance(given, Mapping) and given.keys() == {"a", "b"}:
            given = [given["a"], given["b"]]
        elif not (isinstance(given, list | tuple) and len(given) == 2):
            raise ModelError(_("The pair “{name}” needs two pictures, a and b.").format(name=name))
        return Pattern(name, tuple(_parse_picture(name, part) for part in given))


def _text(lines: tuple[str, ...]) -> str:
    return lines[0] if len(lines) == 1 else "\n".join(lines) + "\n"


def _parse_picture(name: str, given: Any) -> tuple[str, ...]:
    if isinstance(given, str):
        lines = tuple(given.replace("-1", "0").replace("+1", "1").translate(_SPELLINGS).split())
    else:
        cells = np.array(given, object)
        usable = cells.ndim in (1, 2) and cells.size and all(np.isscalar(cell) for cell in cells.flat)
        lines = _to_lines(cells.ravel(), cells.shape[-1]) if usable and {*cells.flat} <= {-1, 0, 1} else ()
    if not re.fullmatch(r"[#.]+", "".join(lines)):
        message = _("The pattern “{name}” must be made of # and . or of the numbers 1 and −1, or 1 and 0.")
        raise ModelError(message.format(name=name))
    for number, line in enumerate(lines, 1):
        if len(line) > len(lines[0]) or (len(line) < len(lines[0]) and number < len(lines)):
            message = _("Line {number} of the pattern “{name}” has {count} cells, but its first has {width}.")
            raise ModelError(message.format(number=number, name=name, count=len(line), width=len(lines[0])))
    return lines
