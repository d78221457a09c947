"""What a run has learned, as a zip of a JSON manifest and raw little-endian arrays."""

import json
import math
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from itertools import accumulate
from pathlib import Path
from typing import Any, BinaryIO, TypeVar, get_type_hints
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

import numpy as np
from numpy.typing import NDArray

from apstudio.formats.files import check_size, file_error, reading
from apstudio.i18n import _
from apstudio.runtime.state import Fit, NodeState, RunState, aligned_zeros

FORMAT = 1
MOST_BYTES = 64 * 10**9

_MANIFEST = "manifest.json"
_MOST_MANIFEST_BYTES = 200 * 10**6
_CHUNK = 1 << 20
_TYPES = ("|b1", "|i1", "|u1", "<i2", "<u2", "<i4", "<u4", "<i8", "<u8", "<f4", "<f8")
_DAMAGE = (BadZipFile, zlib.error, EOFError, LookupError, TypeError, ValueError, RuntimeError, OSError)

Expected = TypeVar("Expected")


def size_of(state: RunState) -> int:
    return sum(array.nbytes for node in state.nodes for array in node.arrays.values())


def write_state(file: BinaryIO, state: RunState, project_digest: str) -> None:
    with ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        manifest = {
            "format": FORMAT,
            "project": project_digest,
            "clock": int(state.clock),
            "names": state.names,
            "nodes": [_write_node(archive, str(index), node) for index, node in enumerate(state.nodes)],
        }
        archive.writestr(_MANIFEST, json.dumps(manifest))


def _write_node(archive: ZipFile, folder: str, node: NodeState) -> dict[str, Any]:
    labelled = np.concatenate([np.empty(0, np.int32), *node.labels.values()], dtype=np.int32)
    return {
        "id": node.id,
        "fit": asdict(node.fit),
        "learned": bool(node.learned),
        "arrays": {
            name: _write_array(archive, f"{folder}/arrays/{name}", array)
            for name, array in node.arrays.items()
        },
        "labels": {label: len(neurons) for label, neurons in node.labels.items()},
        "labelled": _write_array(archive, f"{folder}/labelled", labelled),
    }


def _write_array(archive: ZipFile, member: str, array: NDArray[Any]) -> dict[str, Any]:
    stored = array.dtype.newbyteorder("<")
    with archive.open(member, "w", force_zip64=True) as stream:
        for chunk in _chunks(array):
            stream.write(np.ascontiguousarray(chunk, stored).data.cast("B"))
    return {"member": member, "type": stored.str, "shape": array.shape}


def _chunks(array: NDArray[Any]) -> Iterator[NDArray[Any]]:
    """Views of whole rows, so that a large matrix is never copied."""
    rows = np.atleast_1d(array)
    if rows.size:
        step = max(1, _CHUNK // rows[0].nbytes)
        for start in range(0, len(rows), step):
            yield rows[start : start + step]


def project_digest_in(path: Path) -> str:
    """The digest of the project file that this state was saved with."""
    with _opened(path) as (_archive, manifest):
        return _checked(manifest["project"], str)


def read_state(path: Path) -> RunState:
    with _opened(path) as (archive, manifest):
        check_size(path, sum(member.file_size for member in archive.infolist()), MOST_BYTES)
        unread = set(archive.namelist())
        return RunState(
            _count(manifest["clock"]),
            tuple(_checked(name, str) for name in _checked(manifest["names"], list)),
            tuple(_read_node(archive, unread, entry) for entry in manifest["nodes"]),
        )


@contextmanager
def _opened(path: Path) -> Iterator[tuple[ZipFile, dict[str, Any]]]:
    with reading(path) as file:
        try:
            with ZipFile(file) as archive:
                check_size(path, archive.getinfo(_MANIFEST).file_size, _MOST_MANIFEST_BYTES)
                with archive.open(_MANIFEST) as stream:
                    manifest = json.loads(stream.read(_MOST_MANIFEST_BYTES))
                if _count(manifest["format"]) > FORMAT:
                    message = _(
                        "The saved state is in format {version}, and this apstudio reads format {known}. "
                        "Update apstudio."
                    )
                    raise file_error(path, message.format(version=manifest["format"], known=FORMAT))
                yield archive, manifest
        except _DAMAGE as error:
            message = _("The saved state is damaged. Restore it from a copy, or remove it and teach again.")
            raise file_error(path, message) from error
        except MemoryError:
            raise file_error(path, _("There is not enough memory for the saved state.")) from None


def _read_node(archive: ZipFile, unread: set[str], entry: dict[str, Any]) -> NodeState:
    fit = Fit(**entry["fit"])
    for name, expected in get_type_hints(Fit).items():
        _checked(getattr(fit, name), expected)
    sizes = {label: _count(size) for label, size in _checked(entry["labels"], dict).items()}
    labelled = _read_array(archive, unread, entry["labelled"])
    _require(labelled.dtype == np.int32 and labelled.shape == (sum(sizes.values()),))
    _require(bool(((labelled >= 0) & (labelled < fit.neurons)).all()))
    return NodeState(
        _checked(entry["id"], str),
        fit,
        _checked(entry["learned"], bool),
        {name: _read_array(archive, unread, each) for name, each in _checked(entry["arrays"], dict).items()},
        dict(zip(sizes, np.split(labelled, list(accumulate(sizes.values()))), strict=False)),
    )


def _read_array(archive: ZipFile, unread: set[str], entry: dict[str, Any]) -> NDArray[Any]:
    # Each member is read once, so the limit on their sizes bounds the memory.
    unread.remove(entry["member"])
    _require(entry["type"] in _TYPES)
    stored, shape = np.dtype(entry["type"]), tuple(map(_count, entry["shape"]))
    _require(math.prod(shape) * stored.itemsize == archive.getinfo(entry["member"]).file_size)
    array = aligned_zeros(shape, stored.newbyteorder("="))
    with archive.open(entry["member"]) as stream:
        for chunk in _chunks(array.reshape(-1)):
            values = np.frombuffer(stream.read(chunk.nbytes), stored).reshape(chunk.shape)
            # Pages that are never written take no memory.
            if values.view(np.uint8).any():
                chunk[...] = values
    return array


def _checked(value: object, expected: type[Expected]) -> Expected:
    if not isinstance(value, expected):
        raise TypeError(f"{value!r:.60} is no {expected.__name__}")
    return value


def _count(value: object) -> int:
    number = _checked(value, int)
    _require(0 <= number < 2**62)
    return number


def _require(condition: bool) -> None:
    if not condition:
        raise ValueError("the manifest does not agree with the arrays")
