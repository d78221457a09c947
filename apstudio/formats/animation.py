"""Writes frames as an animated GIF or as numbered PNG files, holding only a frame or two in memory."""

from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import BinaryIO

import numpy as np
from numpy.typing import NDArray
from PIL import GifImagePlugin, Image

from apstudio.formats.files import as_write_errors, durable_rename, staged_file, write_file

Pixels = NDArray[np.uint8]
"""An RGB image, as an array of shape (height, width, 3)."""

_LAST_FRAME_MS = 2000
_TRANSPARENT = 255
_KEEP_PREVIOUS = 1


def frame_paths(path: Path, clocks: range) -> list[Path]:
    """Return the files of numbered frames. For `run.png` they are `run-0007.png`, and so on, by clock."""
    digits = max(4, len(str(clocks[-1])))
    return [path.with_stem(f"{path.stem}-{clock:0{digits}}") for clock in clocks]


def write_animation(path: Path, frames: Iterable[Pixels], clocks: range, fps: float) -> None:
    """Write a frame for each clock, as one GIF or as numbered PNGs. An error in `frames` leaves no file."""
    if path.suffix.lower() == ".gif":
        durations = [round(1000 / fps)] * len(clocks)
        durations[-1] += _LAST_FRAME_MS
        write_file(path, partial(_write_gif, frames, durations))
        return
    with as_write_errors(path), ExitStack() as stack:
        staged = {
            target: stack.enter_context(staged_file(target, partial(_write_png, pixels)))
            for target, pixels in zip(frame_paths(path, clocks), frames, strict=True)
        }
        for target, temporary in staged.items():
            durable_rename(temporary, target)


def _write_png(pixels: Pixels, file: BinaryIO) -> None:
    Image.fromarray(pixels).save(file, "png", compress_level=3)


def _write_gif(frames: Iterable[Pixels], durations: Sequence[int], file: BinaryIO) -> None:
    # `Image.save` would keep every frame in memory until the last.
    before = None
    for pixels, duration in zip(frames, durations, strict=True):
        patch, corner = _changed_patch(pixels, before)
        if before is None:
            file.writelines(GifImagePlugin.getheader(patch.copy(), info={"loop": 0, "optimize": False})[0])
        options = {"transparency": _TRANSPARENT, "disposal": _KEEP_PREVIOUS, "include_color_table": True}
        file.writelines(GifImagePlugin.getdata(patch, corner, duration=duration, **options))
        before = pixels
    file.write(b";")


def _changed_patch(pixels: Pixels, before: Pixels | None) -> tuple[Image.Image, tuple[int, int]]:
    """Return the part of a frame that differs from the frame `before`, and its top-left corner."""
    differs = np.ones(pixels.shape, np.bool_) if before is None else pixels != before
    changed = differs[..., 0] | differs[..., 1] | differs[..., 2]
    # A frame cannot be empty.
    changed[0, 0] |= not changed.any()
    rows, columns = np.flatnonzero(changed.any(axis=1)), np.flatnonzero(changed.any(axis=0))
    box = np.s_[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]
    quantized = Image.fromarray(pixels[box][changed[box]][None]).quantize(_TRANSPARENT)
    indices = np.full(changed[box].shape, _TRANSPARENT, np.uint8)
    indices[changed[box]] = np.asarray(quantized)[0]
    patch = Image.fromarray(indices)
    patch.putpalette(bytes(quantized.getpalette() or ()).ljust(3 * 256, b"\0"))
    return patch, (int(columns[0]), int(rows[0]))
