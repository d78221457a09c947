"""The example projects that ship with the package."""

from pathlib import Path


def examples() -> list[Path]:
    """Their files, by name. A wheel keeps them inside the package, and a checkout beside it."""
    package = Path(__file__).parent
    installed = package / "projects"
    folder = installed if installed.is_dir() else package.parent / "projects"
    return sorted(folder.glob("*.aps"))
