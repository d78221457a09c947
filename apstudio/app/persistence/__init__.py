"""Opening and saving projects, autosave, crash recovery and the report of unexpected exceptions."""
