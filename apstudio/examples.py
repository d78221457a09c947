"""The example projects that ship with the package."""

from pathlib import Path


def examples_folder() -> Path:
    """Return the examples' folder, which is inside the package in a wheel and beside it in a checkout."""
    package = Path(__file__).parent
    installed = package / "projects"
    return installed if installed.is_dir() else package.parent / "projects"


def examples() -> list[Path]:
    return sorted(examples_folder().glob("*.aps"))
