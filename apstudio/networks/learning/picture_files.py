"""Reads examples from folders of pictures, IDX (MNIST's format) and NPZ (NumPy's) files.

Pictures are also converted to and from tables of pixels, the form in which a program or a sweep gets them.
"""

import gzip
import math
import re
import zlib
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile

import numpy as np
from numpy.typing import NDArray

from apstudio.formats.cells.sheets import check_cell_count
from apstudio.formats.files import AnyPath, as_file_errors, check_size, file_error, open_for_reading
from apstudio.i18n import _
from apstudio.model.tables import Table
from apstudio.networks.learning.data import (
    MAX_SIDE,
    DataError,
    Dataset,
    Inputs,
    Pictures,
    cell_texts,
    require_rows,
)
from apstudio.networks.learning.table_columns import array_inputs, table_dataset
from apstudio.networks.progress import Progress, ignore_progress

MAX_ARRAY_BYTES = 4 * 10**9

_PICTURE_SUFFIXES = (
    ".png",
    ".jpg",
    ".jpeg",
    ".bmp",
    ".gif",
    ".tif",
    ".tiff",
    ".webp",
    ".pgm",
    ".ppm",
    ".pbm",
)
_IDX_NAME = re.compile(r"(idx\d?|ubyte)(\.gz)?$", re.IGNORECASE)
_IDX_TYPES = {8: "u1", 9: "i1", 11: ">i2", 12: ">i4", 13: ">f4", 14: ">f8"}
_INPUT_NAMES = ("x", "images", "data", "pictures", "arr_0")
_LABEL_NAMES = ("y", "labels", "target", "classes", "arr_1")


def is_picture_dataset(path: AnyPath) -> bool:
    """Return whether the path is a folder, an IDX file or an NPZ file, which `read_dataset` reads."""
    path = Path(path)
    return path.is_dir() or _is_npz(path) or bool(_IDX_NAME.search(path.name))


def is_picture_file(path: Path) -> bool:
    return path.suffix.casefold() in _PICTURE_SUFFIXES


def read_dataset(path: Path, progress: Progress = ignore_progress, part: str = "train") -> Dataset:
    """Read a folder that has a folder of pictures for each class, a pair of IDX files, or an NPZ file.

    If a folder or an NPZ file holds both training and test examples, `part` chooses between them.
    """
    if path.is_dir():
        return _read_folder(_subfolder(path, part) or path, progress)
    if _is_npz(path):
        arrays = _read_npz(path)
        if (dataset := _npz_dataset(path, arrays, part) or _npz_dataset(path, arrays, "")) is None:
            message = _("The file needs arrays named X and y, or x_{part} and y_{part}. It has: {names}.")
            raise file_error(path, message.format(part=part, names=", ".join(arrays)))
        return dataset
    pictures, labels = _idx_pair(path)
    if pictures == labels or not labels.exists():
        message = _("The labels must be beside it, in a file with “labels” for “images” in its name.")
        raise file_error(path, message)
    return _labelled(path, _read_idx(pictures), _read_idx(labels))


def read_test_dataset(path: Path, progress: Progress = ignore_progress) -> Dataset | None:
    """Return the test set that is stored in or beside a folder, IDX file or NPZ file, or None."""
    if path.is_dir():
        folder = _subfolder(path, "train") and _subfolder(path, "test")
        return _read_folder(folder, progress) if folder else None
    if _is_npz(path):
        return _npz_dataset(path, _read_npz(path), "test")
    others = (path.with_name(path.name.replace("train", word)) for word in ("t10k", "test"))
    return next((read_dataset(other) for other in others if other != path and other.exists()), None)


def holds_pictures(path: Path) -> bool:
    """Return whether the path is one picture, a folder, an IDX file or an NPZ file, and so not a table."""
    return is_picture_dataset(path) or is_picture_file(path)


def read_pictures(path: Path, progress: Progress = ignore_progress) -> tuple[Inputs, tuple[str, ...]]:
    """Read examples to classify from a picture, a folder, or an IDX or NPZ file, with a name for each."""
    if path.is_dir():
        files = _picture_files(path)
        return _read_picture_files(path, files, progress), _relative_names(path, files)
    if is_picture_file(path):
        return _read_picture_files(path, [path], progress), (path.name,)
    if _is_npz(path):
        arrays = _read_npz(path)
        found = (_find_array(arrays, _INPUT_NAMES, part) for part in ("", "test", "train"))
        array = next((each for each in found if each is not None), next(iter(arrays.values()), np.empty(0)))
    else:
        array = _read_idx(_idx_pair(path)[0])
    return array_inputs(array), tuple(map(str, range(1, len(array) + 1)))


def _subfolder(folder: Path, name: str) -> Path | None:
    """Return the subfolder of this name, if it holds folders of classes and not the pictures of one class."""
    found = (each for each in folder.glob("*/") if each.name.casefold() == name)
    return next((each for each in found if any(inner.is_dir() for inner in each.iterdir())), None)


def _read_folder(folder: Path, progress: Progress) -> Dataset:
    files = [file for file in _picture_files(folder) if file.parent != folder]
    if not files:
        raise file_error(folder, _("Put the pictures of each class in a folder of its own inside this one."))
    classes = [file.relative_to(folder).parts[0] for file in files]
    dataset = Dataset.labelled(_read_picture_files(folder, files, progress), classes)
    return replace(dataset, names=_relative_names(folder, files))


def _relative_names(folder: Path, files: Sequence[Path]) -> tuple[str, ...]:
    return tuple(file.relative_to(folder).as_posix() for file in files)


def _picture_files(folder: Path) -> list[Path]:
    def is_hidden(file: Path) -> bool:
        return any(part.startswith((".", "__MACOSX")) for part in file.relative_to(folder).parts)

    return sorted(file for file in folder.rglob("*") if is_picture_file(file) and not is_hidden(file))


def _read_picture_files(source: Path, files: Sequence[Path], progress: Progress) -> Pictures:
    if not files:
        raise file_error(source, _("The folder has no pictures."))
    pictures, sizes = [], []
    for number, file in enumerate(files):
        progress(number / len(files))
        pixels, size = _read_picture(file)
        pictures.append(pixels)
        sizes.append(size)
        if size != sizes[0]:
            message = _(
                "The picture is {size[0]}×{size[1]} pixels, but “{first}” is {other[0]}×{other[1]}. "
                "All pictures must have the same size."
            )
            first = _relative_names(source, files[:1])[0]
            raise file_error(file, message.format(size=size, first=first, other=sizes[0]))
    colour = np.stack(pictures)
    return Pictures(colour[..., 0].copy() if (colour == colour[..., :1]).all() else colour)


def _read_picture(file: Path) -> tuple[NDArray[np.uint8], tuple[int, int]]:
    """Return the picture's RGB pixels, scaled down and laid on white, and its original size."""
    from PIL import Image, ImageOps

    with open_for_reading(file) as stream:
        try:
            image = ImageOps.exif_transpose(Image.open(stream))
            if image.mode.startswith("I"):
                # Pillow would clip 16-bit pixels at 255.
                image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
            flat = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
        except (OSError, ValueError, SyntaxError, Image.DecompressionBombError):
            raise file_error(file, _("The picture is damaged, or its format is not known.")) from None
    flat.thumbnail((MAX_SIDE, MAX_SIDE))
    return np.asarray(flat.convert("RGB")), image.size


def _idx_pair(path: Path) -> tuple[Path, Path]:
    """Return the paths of the images and the labels of an IDX (MNIST format) data set, given either path."""
    return (
        path.with_name(path.name.replace("labels", "images").replace("idx1", "idx3")),
        path.with_name(path.name.replace("images", "labels").replace("idx3", "idx1")),
    )


def _read_idx(path: Path) -> NDArray[Any]:
    with open_for_reading(path) as file:
        stream = gzip.GzipFile(fileobj=file) if path.suffix.casefold() == ".gz" else file
        try:
            zero, also_zero, code, dimensions = stream.read(4)
            if zero or also_zero:
                raise ValueError("not an IDX header")
            dtype = np.dtype(_IDX_TYPES[code])
            shape = np.frombuffer(stream.read(4 * dimensions), ">u4").tolist()
            check_size(path, size := math.prod(shape) * dtype.itemsize, MAX_ARRAY_BYTES)
            return np.frombuffer(stream.read(size), dtype).reshape(shape)
        except (ValueError, KeyError, EOFError, gzip.BadGzipFile, zlib.error):
            raise file_error(path, _("The file is damaged, or it is not in the IDX format.")) from None


def _is_npz(path: Path) -> bool:
    return path.suffix.casefold() == ".npz"


def _read_npz(path: Path) -> dict[str, NDArray[Any]]:
    with open_for_reading(path) as file:
        try:
            check_size(path, sum(each.file_size for each in ZipFile(file).infolist()), MAX_ARRAY_BYTES)
            return {name: np.asarray(array) for name, array in np.lib.npyio.NpzFile(file).items()}
        except (ValueError, EOFError, BadZipFile, zlib.error):
            message = _("The file is damaged, or it holds Python objects in place of plain arrays.")
            raise file_error(path, message) from None


def _find_array(arrays: dict[str, NDArray[Any]], names: Sequence[str], part: str) -> NDArray[Any] | None:
    wanted = [each.strip("_") for name in names for each in (f"{name}_{part}", f"{part}_{name}")]
    return next((array for name, array in arrays.items() if name.casefold() in wanted), None)


def _npz_dataset(path: Path, arrays: dict[str, NDArray[Any]], part: str) -> Dataset | None:
    inputs, labels = (_find_array(arrays, names, part) for names in (_INPUT_NAMES, _LABEL_NAMES))
    return None if inputs is None or labels is None else _labelled(path, inputs, labels)


def _labelled(path: Path, inputs: NDArray[Any], labels: NDArray[Any]) -> Dataset:
    may_be_one_hot = labels.ndim == 2 and labels.shape[1] > 1 and labels.dtype.kind in "biuf"
    if may_be_one_hot and (labels.sum(axis=1) == 1).all():
        labels = labels.argmax(axis=1)
    with as_file_errors(DataError, path):
        return Dataset.labelled(
            array_inputs(inputs), labels.astype(str) if labels.dtype.kind == "S" else labels.ravel()
        )


def read_as_table(path: Path) -> Table:
    """Read a folder of pictures, an IDX file or an NPZ file as a table with a row for each example."""
    dataset = read_dataset(path)
    dataset.check_learnable()
    if isinstance(inputs := dataset.inputs, Pictures):
        headers, values = _pixel_headers(inputs.pixels.shape[1:]), inputs.pixels.reshape(len(inputs), -1)
    else:
        headers, values = list(inputs.columns), np.column_stack(list(inputs.columns.values()))
    check_cell_count(str(path), values.size)
    labelled = zip(values.astype(np.uint8) if values.dtype == bool else values, dataset.labels, strict=True)
    rows = tuple((*cell_texts(cells), dataset.classes[label]) for cells, label in labelled)
    return Table((*headers, dataset.target), rows, named=False)


def picture_dataset(table: Table, target: str) -> Dataset:
    """Return a table as pictures, one for each row. The columns other than `target` hold the pixels.

    The pictures are square, unless headers from pixel_1_1 to, say, pixel_20_30 give another shape.
    """
    dataset = table_dataset(table, target, dict.fromkeys(table.columns, "number"))
    columns = require_rows(dataset.inputs).columns
    shape = tuple(map(int, re.findall("[0-9]{1,7}", list(columns)[-1])))
    if len(shape) < 2 or math.prod(shape) != len(columns) or _pixel_headers(shape) != list(columns):
        shape = (math.isqrt(len(columns)),) * 2
    if math.prod(shape) != len(columns):
        message = _("For a picture coder, the columns beside the class must be the pixels of a square.")
        raise DataError(message)
    return replace(dataset, inputs=Pictures(np.column_stack(list(columns.values())).reshape(-1, *shape)))


def _pixel_headers(shape: tuple[int, ...]) -> list[str]:
    """Return a header for each pixel, with its row, column and any colour channel, such as pixel_1_28."""
    return ["pixel" + "".join(f"_{index + 1}" for index in place) for place in np.ndindex(shape)]
