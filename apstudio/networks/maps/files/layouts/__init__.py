"""The ways in which people lay a map out in cells. `sheets` tries each in turn."""
