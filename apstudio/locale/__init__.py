"""The translations. `python -m apstudio.locale` brings them up to date with the source."""
