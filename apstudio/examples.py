"""The example projects that ship with the package."""

import re
import tomllib
from functools import cache
from pathlib import Path
from typing import NamedTuple

from apstudio.i18n import _

_DATA_SUFFIXES = (".csv", ".npz")


class ExampleTexts(NamedTuple):
    title: str
    description: str


def examples_folder() -> Path:
    """Return the examples' folder, which is inside the package in a wheel and beside it in a checkout."""
    package = Path(__file__).parent
    installed = package / "projects"
    return installed if installed.is_dir() else package.parent / "projects"


def examples() -> list[Path]:
    return sorted(examples_folder().glob("*.aps"))


def data_files() -> list[Path]:
    """Return the tables and pictures that ship beside the examples."""
    return sorted(path for path in examples_folder().iterdir() if path.suffix in _DATA_SUFFIXES)


@cache
def example_texts() -> dict[Path, ExampleTexts]:
    """Return each example's title and description, in English."""
    return {path: _read_texts(path) for path in examples()}


def translate_example_text(text: str) -> str:
    """Translate the title or the description of an example. Any other text is the user's own, and stays."""
    return _(text) if any(text in texts for texts in example_texts().values()) else text


@cache
def series_names(path: Path) -> list[str]:
    """Return the names of the series that an example's program plots."""
    return re.findall(r'\bplot\("([^"]+)"', path.read_text("utf-8"))


def translate_series(title: str, name: str) -> str:
    """Translate the name of a plotted series, if it comes from the example that has this title."""
    paths = (path for path, texts in example_texts().items() if texts.title == title)
    return _(name) if any(name in series_names(path) for path in paths) else name


def _read_texts(path: Path) -> ExampleTexts:
    # The settings end at the first empty line, and parsing the rest would delay the window.
    settings = tomllib.loads(path.read_text("utf-8").partition("\n\n")[0])
    return ExampleTexts(settings["title"], settings["description"])
