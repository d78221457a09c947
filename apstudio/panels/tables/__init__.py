"""The project's tables: importing and editing."""
