"""The panels and commands for cognitive maps."""
