"""Import and export of cognitive maps: by menu, by dropping files and by pasting cells."""
