"""The queries and the words of several clocks that every project has."""
