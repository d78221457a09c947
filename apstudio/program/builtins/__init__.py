"""The control language's built-in queries, and the built-ins that take several clocks."""
