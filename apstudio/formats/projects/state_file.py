"""The .apstate format for learned state: a zip of a JSON manifest and little-endian arrays in zstd."""

import hashlib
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
import zstandard
from numpy.typing import NDArray

from apstudio.formats.files import check_size, file_error, open_for_reading
from apstudio.i18n import _
from apstudio.runtime.revisions import Revision, RevisionId
from apstudio.runtime.state import Calibration, NodeState, RunState, StateKey, aligned_zeros

FORMAT = 1
MAX_BYTES = 64 * 10**9
MAX_MANIFEST_BYTES = 200 * 10**6

_MANIFEST = "manifest.json"
_CHUNK = 1 << 17
_SPARSE_COMPRESSION = 100
"""An array that compresses by more than this factor is assumed to be nearly all zeros."""
_MAX_DIMENSIONS = 8
_TYPES = ("|b1", "|i1", "|u1", "<i2", "<u2", "<i4", "<u4", "<i8", "<u8", "<f4", "<f8")
_CORRUPTION_ERRORS = (
    BadZipFile,
    zlib.error,
    zstandard.ZstdError,
    EOFError,
    LookupError,
    TypeError,
    ValueError,
    RuntimeError,
    OSError,
)

Expected = TypeVar("Expected")


def state_size(state: RunState) -> int:
    return sum(array.nbytes for node in state.nodes for array in node.arrays.values())


def write_state(file: BinaryIO, state: RunState, project_digest: str) -> None:
    with ZipFile(file, "w") as archive:
        manifest = {
            "format": FORMAT,
            "project": project_digest,
            "clock": int(state.clock),
            "names": state.names,
            "nodes": [_write_node(archive, str(index), node) for index, node in enumerate(state.nodes)],
        }
        archive.writestr(_MANIFEST, json.dumps(manifest), ZIP_DEFLATED)


def _write_node(archive: ZipFile, folder: str, node: NodeState) -> dict[str, Any]:
    labelled = np.concatenate([np.empty(0, np.int32), *node.labels.values()], dtype=np.int32)
    return {
        "id": node.id,
        "fit": asdict(node.state_key),
        "learned": bool(node.learned),
        "revision": node.revision and node.revision._asdict(),
        "arrays": {
            name: _write_array(archive, f"{folder}/arrays/{name}", array)
            for name, array in node.arrays.items()
        },
        "labels": {label: len(neurons) for label, neurons in node.labels.items()},
        "labelled": _write_array(archive, f"{folder}/labelled", labelled),
        "scales": node.scales,
    }


def _write_array(archive: ZipFile, member: str, array: NDArray[Any]) -> dict[str, Any]:
    stored = array.dtype.newbyteorder("<")
    # The zip's own deflate is ten times as slow on synapses.
    compressor = zstandard.ZstdCompressor(level=1)
    with (
        archive.open(member, "w", force_zip64=True) as raw,
        compressor.stream_writer(raw, array.nbytes) as stream,
    ):
        for chunk in _chunks(array):
            stream.write(np.ascontiguousarray(chunk, stored).data.cast("B"))
    return {"member": member, "type": stored.str, "shape": array.shape}


def _chunks(array: NDArray[Any]) -> Iterator[NDArray[Any]]:
    """Yield the array as flat views, so that a large matrix is never copied."""
    flat = array.reshape(-1)
    return (flat[start : start + _CHUNK] for start in range(0, len(flat), _CHUNK))


def read_project_digest(path: Path) -> str:
    with _open_archive(path) as (_archive, manifest):
        return _expect_type(manifest["project"], str)


def read_revisions(path: Path) -> list[Revision]:
    """Return the `Revision` (version of learning) of each node that has learned, without reading arrays."""
    with _open_archive(path) as (archive, manifest):
        return [revision for entry in manifest["nodes"] if (revision := _read_revision(archive, entry))]


def read_state(path: Path) -> RunState:
    with _open_archive(path) as (archive, manifest):
        entries = [
            each
            for node in manifest["nodes"]
            for each in (node["labelled"], *_expect_type(node["arrays"], dict).values())
        ]
        size = sum(math.prod(shape) * stored.itemsize for stored, shape in map(_read_layout, entries))
        check_size(path, size, MAX_BYTES)
        return RunState(
            _expect_count(manifest["clock"]),
            tuple(_expect_type(name, str) for name in _expect_type(manifest["names"], list)),
            tuple(_read_node(archive, entry) for entry in manifest["nodes"]),
        )


@contextmanager
def _open_archive(path: Path) -> Iterator[tuple[ZipFile, dict[str, Any]]]:
    with open_for_reading(path) as file:
        try:
            with ZipFile(file) as archive:
                check_size(path, archive.getinfo(_MANIFEST).file_size, MAX_MANIFEST_BYTES)
                with archive.open(_MANIFEST) as stream:
                    manifest = json.loads(stream.read(MAX_MANIFEST_BYTES))
                if _expect_count(manifest["format"]) > FORMAT:
                    message = _(
                        "The saved state is in format {version}, and this apstudio reads format {known}. "
                        "Update apstudio."
                    )
                    raise file_error(path, message.format(version=manifest["format"], known=FORMAT))
                yield archive, manifest
        except _CORRUPTION_ERRORS as error:
            message = _("The saved state is damaged. Restore it from a copy, or remove it and teach again.")
            raise file_error(path, message) from error
        except MemoryError:
            raise file_error(path, _("There is not enough memory for the saved state.")) from None


def _read_node(archive: ZipFile, entry: dict[str, Any]) -> NodeState:
    fit = StateKey(**entry["fit"])
    for name, expected in get_type_hints(StateKey).items():
        _expect_type(getattr(fit, name), expected)
    sizes = {label: _expect_count(size) for label, size in _expect_type(entry["labels"], dict).items()}
    labelled = _read_array(archive, entry["labelled"])
    _require(labelled.dtype == np.int32 and labelled.shape == (sum(sizes.values()),))
    _require(bool(((labelled >= 0) & (labelled < fit.neurons)).all()))
    return NodeState(
        _expect_type(entry["id"], str),
        fit,
        _expect_type(entry["learned"], bool),
        {name: _read_array(archive, each) for name, each in _expect_type(entry["arrays"], dict).items()},
        dict(zip(sizes, np.split(labelled, list(accumulate(sizes.values()))), strict=False)),
        _read_scales(entry.get("scales")),
        _read_revision(archive, entry),
    )


def _read_scales(entry: object) -> dict[str, Calibration] | None:
    if entry is None:
        return None
    scales = {key: Calibration(*numbers) for key, numbers in _expect_type(entry, dict).items()}
    for scale in scales.values():
        _require(_expect_count(scale.spans) > 0 and all(abs(number) < 2**62 for number in scale))
        _require(scale.least <= scale.lowest < scale.highest <= scale.greatest)
    return scales


def _read_revision(archive: ZipFile, entry: dict[str, Any]) -> Revision | None:
    if not entry["learned"]:
        return None
    if (saved := entry.get("revision")) is None:
        # A revision derived from the zip's checksums is the same at every read.
        arrays = _expect_type(entry["arrays"], dict).values()
        checksums = [archive.getinfo(array["member"]).CRC for array in arrays]
        content = entry["id"], archive.getinfo(_MANIFEST).CRC, checksums
        branch = hashlib.sha256(json.dumps(content).encode()).hexdigest()[:16]
        return Revision(branch, by_hand=(branch, 1))
    return Revision(
        *_read_version(saved["branch"], saved["number"]),
        tuple(_read_version(*each) for each in saved["ancestors"]),
        None if saved["by_hand"] is None else _read_version(*saved["by_hand"]),
    )


def _read_version(branch: object, number: object) -> RevisionId:
    return _expect_type(branch, str), _expect_count(number)


def _read_layout(entry: dict[str, Any]) -> tuple[np.dtype[Any], tuple[int, ...]]:
    _require(entry["type"] in _TYPES and len(entry["shape"]) <= _MAX_DIMENSIONS)
    return np.dtype(entry["type"]), tuple(map(_expect_count, entry["shape"]))


def _read_array(archive: ZipFile, entry: dict[str, Any]) -> NDArray[Any]:
    stored, shape = _read_layout(entry)
    size, packed_size = math.prod(shape) * stored.itemsize, archive.getinfo(entry["member"]).file_size
    is_sparse = size > _SPARSE_COMPRESSION * packed_size
    array = aligned_zeros(shape, stored.newbyteorder("="), huge_pages=not is_sparse)
    with zstandard.ZstdDecompressor().stream_reader(archive.open(entry["member"])) as stream:
        for chunk in _chunks(array):
            values = np.frombuffer(stream.read(chunk.nbytes), stored).reshape(chunk.shape)
            # Skip the zeros of a sparse array, since pages that are never written take no memory.
            written = np.flatnonzero(values.view(f"u{stored.itemsize}") != 0) if is_sparse else slice(None)
            chunk[written] = values[written]
        _require(not stream.read(1))
    return array


def _expect_type(value: object, expected: type[Expected]) -> Expected:
    if not isinstance(value, expected):
        raise TypeError(f"{value!r:.60} is no {expected.__name__}")
    return value


def _expect_count(value: object) -> int:
    number = _expect_type(value, int)
    _require(0 <= number < 2**62)
    return number


def _require(condition: bool) -> None:
    if not condition:
        raise ValueError("the manifest does not agree with the arrays")
