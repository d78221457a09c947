"""Helpers that shorten text for messages and normalize typed numbers."""

from collections.abc import Sequence


def truncate(text: str, longest: int) -> str:
    return text if len(text) <= longest else text[:longest] + "…"


def join_names(names: Sequence[str], most: int) -> str:
    return ", ".join(names[:most]) + "…" * (len(names) > most)


def normalize_number(typed: str) -> str:
    """Replace a Unicode minus sign and a decimal comma with the characters that Python expects."""
    return typed.replace("−", "-").replace(",", ".")
