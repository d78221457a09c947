"""The language's values and all that can be done with them, within limits."""
