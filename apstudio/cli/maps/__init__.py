"""The `apstudio map` commands."""

from apstudio.cli.maps import studies
from apstudio.cli.maps.basics import app

app.registered_commands += studies.app.registered_commands

__all__ = ["app"]
