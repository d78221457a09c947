"""The files of blocks (reusable groups of nodes): those in the package, and those in the user's folder."""

import os
import re
from contextlib import suppress
from functools import lru_cache
from itertools import count
from pathlib import Path
from typing import NamedTuple

from platformdirs import user_data_path

from apstudio.errors import Error
from apstudio.formats.files import file_error, make_folder
from apstudio.formats.projects import storage
from apstudio.i18n import N_, _
from apstudio.model.copying.blocks import Block, interior_blocks, rename_block_project
from apstudio.model.copying.procedures import is_valid_syntax
from apstudio.model.diagram import Diagram
from apstudio.model.project import Project

FOLDER_VARIABLE = "APSTUDIO_BLOCKS"
BUILT_IN_FOLDER = Path(__file__).parents[2] / "blocks"
# The titles and descriptions are repeated here so that they are translated.
_BUILT_IN = {
    "names": (N_("Memory of names"), N_("A coder and a field that learns its names.")),
    "level": (
        N_("Level of a hierarchy"),
        N_("Binds the assemblies of the selected field into wholes, recognizes them and takes them apart."),
    ),
    "sequences": (
        N_("Memory of sequences"),
        N_("Keeps up to three assemblies of the selected field in their order."),
    ),
}
_UNSAFE_CHARACTERS = re.compile(r'[\x00-\x1f<>:"/\\|?*.]+')
_WINDOWS_DEVICE = re.compile(r"con|prn|aux|nul|com\d|lpt\d", re.IGNORECASE)
_MAX_STEM = 50


class BlockFile(NamedTuple):
    """A file in the user's folder of blocks, with its block or the reason why it cannot be read."""

    path: Path
    block: Block | None
    error: str = ""

    @property
    def title(self) -> str:
        return self.block.title if self.block else self.path.stem


def user_folder() -> Path:
    return Path(os.environ.get(FOLDER_VARIABLE) or user_data_path("apstudio", appauthor=False) / "blocks")


def built_in_blocks(diagram: Diagram) -> list[Block]:
    if diagram.compact:
        return interior_blocks(diagram)
    return [_read_built_in(name, _(title), _(help_text)) for name, (title, help_text) in _BUILT_IN.items()]


def available_blocks(diagram: Diagram) -> list[Block]:
    """Return the built-in blocks for the diagram, plus the user's unless the diagram is inside a node."""
    files = [] if diagram.compact else read_user_blocks()
    return [*built_in_blocks(diagram), *(file.block for file in files if file.block)]


def read_user_blocks() -> list[BlockFile]:
    """Return the blocks saved in `user_folder()`, sorted by title. Only new and changed files are read."""
    files = []
    with suppress(OSError):
        for path in user_folder().iterdir():
            with suppress(OSError):
                if path.suffix.lower() == ".aps" and not path.name.startswith(".") and path.is_file():
                    status = path.stat()
                    files.append(_read_block(path, (status.st_mtime_ns, status.st_size, status.st_ino)))
    return sorted(files, key=lambda file: (file.title.casefold(), file.path))


def find_user_block(title: str) -> Path | None:
    """Return the file of the user's block with this title, in any letter case."""
    files = (file for file in read_user_blocks() if file.block)
    return next((file.path for file in files if file.title.casefold() == title.casefold()), None)


def save_block(project: Project, path: Path | None = None) -> Path:
    """Save a project as a block (a reusable group of nodes), by default in a new file. Return its path."""
    make_folder(user_folder())
    path = path or _free_path(project.title)
    storage.save(project, path)
    return path


def rename_block(path: Path, title: str) -> Path:
    """Change a block's title, and return its path. The file keeps its name."""
    project = storage.load(path)
    rename_block_project(project, title)
    storage.save(project, path, storage.load_state(path))
    return path


def _free_path(title: str) -> Path:
    stem = _UNSAFE_CHARACTERS.sub(" ", title)[:_MAX_STEM].strip()
    if not stem or _WINDOWS_DEVICE.fullmatch(stem):
        stem = f"block {stem}".strip()
    paths = (user_folder() / (f"{stem} {number}.aps" if number > 1 else f"{stem}.aps") for number in count(1))
    return next(path for path in paths if not os.path.lexists(path))


@lru_cache
def _read_built_in(name: str, title: str, help_text: str) -> Block:
    return Block.from_project(storage.load(BUILT_IN_FOLDER / f"{name}.aps"), title, help_text)


@lru_cache(maxsize=1024)
def _read_block(path: Path, _version: tuple[int, ...]) -> BlockFile:
    try:
        project = storage.load(path)
        if not project.nodes:
            raise file_error(path, _("The project has no nodes."))
        if not is_valid_syntax(project.program):
            raise file_error(path, _("Its program has a syntax error. Open the file and correct it."))
        return BlockFile(path, Block.from_project(project, project.title or path.stem, project.description))
    except Error as error:
        return BlockFile(path, None, str(error))
