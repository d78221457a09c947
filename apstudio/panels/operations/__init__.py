"""The Operations panel, which teaches a field objects, recognizes them and lists their parts."""
