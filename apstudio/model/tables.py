"""A table kept in a project."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Table:
    """Cells are the text that the user wrote. Every row is as long as `columns`."""

    columns: tuple[str, ...]
    rows: tuple[tuple[str, ...], ...]
