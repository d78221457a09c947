"""Builds an NPZ file from arrays that grow row by row, buffering them on disk."""

from collections.abc import Mapping
from typing import IO, Any, BinaryIO
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np
from numpy.lib import format as npy
from numpy.typing import DTypeLike, NDArray

_MAX_BYTES_WAITING = 16 * 2**20


class SpooledArray:
    """One array of an NPZ file that is being built. `set` gives its row, which repeats until set again."""

    def __init__(self, dtype: DTypeLike, width: int | None) -> None:
        self.dtype, self.width = np.dtype(dtype), width
        self.items = b""
        self.buffer = bytearray()
        self.blocks: list[tuple[int, int]] = []
        """The offset and length of each part of the array that was moved to the temporary file."""

    def set(self, items: Any) -> None:
        self.items = np.asarray(items, self.dtype).tobytes()


class ArraySpool:
    """Collects arrays a row at a time in the temporary file `scratch`, and then writes them as NPZ."""

    def __init__(self, scratch: IO[bytes]) -> None:
        self._scratch = scratch
        self._arrays: dict[str, SpooledArray] = {}
        self._rows = self._buffered_bytes = 0

    def array(self, name: str, dtype: DTypeLike, width: int | None = None) -> SpooledArray:
        """Create an array with `width` columns, or a flat array if `width` is None."""
        self._arrays[name] = SpooledArray(dtype, width)
        return self._arrays[name]

    def next_row(self) -> None:
        self._rows += 1
        for array in self._arrays.values():
            array.buffer += array.items
            self._buffered_bytes += len(array.items)
        if self._buffered_bytes > _MAX_BYTES_WAITING:
            self._spill()

    def write(self, file: BinaryIO, others: Mapping[str, NDArray[Any]]) -> None:
        self._spill()
        with ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1) as archive:
            for name, array in self._arrays.items():
                with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                    self._copy(array, member)
            for name, whole in others.items():
                with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                    np.save(member, whole)

    def _spill(self) -> None:
        for array in self._arrays.values():
            array.blocks.append((self._scratch.tell(), self._scratch.write(array.buffer)))
            array.buffer.clear()
        self._buffered_bytes = 0

    def _copy(self, array: SpooledArray, member: IO[bytes]) -> None:
        items = sum(length for _start, length in array.blocks) // array.dtype.itemsize
        shape = (items,) if array.width is None else (self._rows, array.width)
        npy.write_array_header_1_0(member, {"descr": array.dtype.str, "fortran_order": False, "shape": shape})
        for start, length in array.blocks:
            self._scratch.seek(start)
            member.write(self._scratch.read(length))
