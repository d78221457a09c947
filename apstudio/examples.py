"""The example projects that ship with the package."""

from pathlib import Path


def examples_folder() -> Path:
    """Return the examples' folder, which is inside the package in a wheel and beside it in a checkout."""
    package = Path(__file__).parent
    installed = package / "projects"
    return installed if installed.is_dir() else package.parent / "projects"


def examples() -> list[Path]:
    return sorted(examples_folder().glob("*.aps"))


def example_files(project: Path) -> list[Path]:
    """Return an example's project file, and the data file beside it if it has one."""
    return [file for file in (project, project.with_suffix(".npz")) if file.is_file()]
