"""Opening and saving projects, autosave and crash recovery."""
