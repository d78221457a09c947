"""The picture coder, a node that turns pictures into neuron patterns as Kussul and Baidyk's LIRA does."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from apstudio.i18n import _
from apstudio.model.actions import NO_NEURONS, Action, Neurons
from apstudio.networks.learning import kernels
from apstudio.networks.learning.data import MAX_SIDE, DataError, Dataset, Inputs, Pictures, require_pictures
from apstudio.networks.learning.encoder import Coder
from apstudio.networks.learning.kernels import LEVELS
from apstudio.networks.learning.kinds import PICTURE_CODER
from apstudio.networks.state_arrays import pack_json, require, unpack_json
from apstudio.runtime.explanation import Cause, Explanation
from apstudio.runtime.fields.drivers import ClockContext, DriverStep, LinkSource
from apstudio.runtime.kernels.bits import neurons_of
from apstudio.runtime.rng import random_integers

_MAX_PIXELS = 512 * 512
_PIXELS_FOR_TOLERANCE = 8
"""The `tolerance` option is capped at one pixel for each this many pixels of a picture's shorter side."""


@dataclass(frozen=True, eq=False)
class PictureFeatures:
    """A fitted picture coder. Each neuron fires if a few random pixels are light and a few others dark."""

    neurons: int
    key: str
    """The seed from which each neuron's pixels and threshold are drawn."""
    mean: NDArray[np.float32]
    """The pixel-wise mean of the training pictures. Its shape is the size that pictures must have."""
    lowest: float
    highest: float
    settings: Mapping[str, Any]

    def __post_init__(self) -> None:
        if self.mean.shape[0] * self.mean.shape[1] > _MAX_PIXELS:
            raise DataError(_("A picture can have at most {most:,} pixels.").format(most=_MAX_PIXELS))

    @classmethod
    def from_arrays(cls, neurons: int, arrays: Mapping[str, NDArray[Any]]) -> "PictureFeatures":
        saved, mean = unpack_json(arrays["features"]), Pictures(arrays["mean"][None]).pixels[0]
        settings = {each.name: each.validate(saved["settings"][each.name]) for each in PICTURE_CODER.options}
        require(saved["lowest"] < saved["highest"])
        return cls(neurons, saved["key"], mean, saved["lowest"], saved["highest"], settings)

    def arrays(self) -> dict[str, NDArray[Any]]:
        saved = {"key": self.key, "lowest": self.lowest, "highest": self.highest, "settings": self.settings}
        return {"features": pack_json(saved), "mean": self.mean}

    def prepare(self, inputs: Inputs) -> NDArray[Any]:
        pixels = require_pictures(inputs).pixels
        if (size := pixels.shape[1:3]) != self.mean.shape[:2]:
            message = _("The picture is {given[1]}×{given[0]} pixels, but the coder takes {own[1]}×{own[0]}.")
            if max(size) == MAX_SIDE:
                message += " " + _("Larger pictures are first scaled down to {side} pixels a side.")
            raise DataError(message.format(given=size, own=self.mean.shape, side=MAX_SIDE))
        return pixels

    def code(self, prepared: NDArray[Any]) -> NDArray[np.uint64]:
        codes = kernels.blank_codes(len(prepared), self.neurons)
        steps = np.arange(self._tolerance + 1) * self._channels * LEVELS * 2
        offsets = np.add.outer(steps * self.mean.shape[1], steps).astype(np.int32).ravel()
        kernels.code_pictures(self._levels(prepared), self._pixel_conditions, offsets, codes)
        return codes.reshape(-1, codes.shape[2])[: len(prepared)]

    def describe_points(self, neuron: int) -> list[str]:
        """Return a sentence for each pixel that the neuron tests, saying how bright that pixel must be."""
        sentences = []
        for test in self._pixel_conditions[neuron].tolist():
            pixel, level = divmod(test >> 1, LEVELS)
            row, column = divmod(pixel // self._channels, self.mean.shape[1])
            text = (
                _("The pixel in row {row}, column {column} must be below {threshold:.3g}.")
                if test & 1
                else _("The pixel in row {row}, column {column} must be at least {threshold:.3g}.")
            )
            sentences.append(text.format(row=row + 1, column=column + 1, threshold=self._thresholds[level]))
        return sentences

    def _levels(self, pixels: NDArray[Any]) -> NDArray[np.uint8]:
        """Convert to grey or colour like the training pictures, and quantize each pixel's brightness."""
        if pixels.ndim - 1 != self.mean.ndim:
            pixels = pixels.mean(axis=3) if pixels.ndim == 4 else np.repeat(pixels[..., None], 3, axis=3)
        flat = pixels.reshape(len(pixels), -1)
        levels = np.zeros(flat.shape, np.uint8)
        for threshold in self._thresholds:
            levels += flat >= np.float32(threshold)
        return levels

    @property
    def _channels(self) -> int:
        return 3 if self.mean.ndim == 3 else 1

    @property
    def _tolerance(self) -> int:
        return int(min(self.settings["tolerance"], min(self.mean.shape[:2]) // _PIXELS_FOR_TOLERANCE))

    @cached_property
    def _thresholds(self) -> NDArray[np.float64]:
        # The thresholds are closer together at the dark end, where the eye also tells more shades apart.
        shares = 0.9 * ((np.arange(LEVELS - 1) + 0.75) / (LEVELS - 1)) ** 1.5
        return np.asarray(self.lowest + shares * (self.highest - self.lowest))

    @cached_property
    def _pixel_conditions(self) -> NDArray[np.int32]:
        """Return each neuron's random pixel tests, as ints that pack a pixel, a threshold and dark/bright."""
        points = self.settings["points"]

        def draw(name: str, stop: int, each: int) -> NDArray[np.int32]:
            return random_integers(f"{self.key}:{name}", stop, self.neurons * each).reshape(-1, each)

        pixels = np.zeros((self.neurons, points), np.int32)
        for axis, side in enumerate(self.mean.shape[:2]):
            room = side - self._tolerance
            window = min(self.settings["window"], room)
            pixels = (
                pixels * side + draw(f"window{axis}", room - window + 1, 1) + draw(f"{axis}", window, points)
            )
        pixels = pixels * self._channels + draw("channel", self._channels, points)
        is_dark = (np.arange(points) + np.arange(self.neurons)[:, None]) % 2
        return np.asarray((pixels * LEVELS + draw("level", LEVELS - 1, 1)) * 2 + is_dark, np.int32)


class PictureCoder(Coder):
    memory: PictureFeatures | None

    def candidates(self, dataset: Dataset) -> list[PictureFeatures]:
        pixels = require_pictures(dataset.inputs).pixels
        lowest, highest = float(pixels.min()), float(pixels.max())
        return [self._features(pixels.mean(axis=0), lowest, highest if highest > lowest else lowest + 1)]

    def step(self, actions: Sequence[Action], received: Neurons, context: ClockContext) -> DriverStep:
        step = DriverStep(NO_NEURONS)
        for action in actions:
            if action.verb == "forget":
                step.memories[self.node.id] = None
            else:
                step.output = self._code(action)[1]
        return step

    def explain(self, neuron: int, actions: Sequence[Action], sources: Sequence[LinkSource]) -> Explanation:
        for action in actions:
            if action.verb == "present_picture":
                features, output = self._code(action)
                causes = tuple(map(Cause, features.describe_points(neuron)))
                if neuron in output:
                    text = _("It fires because its points match the picture, within the tolerance.")
                    return Explanation("presented", text, causes)
                text = _("It is silent: its points do not match the picture.")
                return Explanation("no_match", text, causes)
        return super().explain(neuron, actions, sources)

    def load(self, arrays: Mapping[str, NDArray[Any]]) -> None:
        self.memory = PictureFeatures.from_arrays(self.project.neurons, arrays)

    def _code(self, action: Action) -> tuple[PictureFeatures, Neurons]:
        picture = Pictures(np.array(action.details))
        features = self.memory or self._features(np.zeros(picture.pixels.shape[1:]), 0, 255)
        return features, neurons_of(features.code(features.prepare(picture))[0])

    def _features(self, mean: NDArray[Any], lowest: float, highest: float) -> PictureFeatures:
        key, options = f"{self.project.seed}:pictures:{self.node.key}", self.node.all_options()
        return PictureFeatures(self.project.neurons, key, mean.astype(np.float32), lowest, highest, options)
