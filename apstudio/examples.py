"""The example projects that ship with the package."""

from pathlib import Path


def examples() -> list[Path]:
    """Return the example files, sorted. They are inside the package in a wheel, beside it in a checkout."""
    package = Path(__file__).parent
    installed = package / "projects"
    folder = installed if installed.is_dir() else package.parent / "projects"
    return sorted(folder.glob("*.aps"))
