"""The dialogs of a map study."""
