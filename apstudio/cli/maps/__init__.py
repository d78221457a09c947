"""The `apstudio map` commands."""

from apstudio.cli.maps import basics, studies
from apstudio.cli.maps.shared import app

__all__ = ["app", "basics", "studies"]
