"""The Tables panel and the import of tables."""
