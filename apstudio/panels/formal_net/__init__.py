"""The Formal net panel, for nets of formal neurons."""
