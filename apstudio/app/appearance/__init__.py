"""The theme, the language and the arrangement of panels."""
