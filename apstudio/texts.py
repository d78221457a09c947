"""Users' text, cut down for a message or read as a number."""

from collections.abc import Sequence


def abridged(text: str, longest: int) -> str:
    return text if len(text) <= longest else text[:longest] + "…"


def listed(names: Sequence[str], most: int) -> str:
    return ", ".join(names[:most]) + "…" * (len(names) > most)


def numeral(typed: str) -> str:
    """As Python writes numbers, from a true minus sign or a decimal comma."""
    return typed.replace("−", "-").replace(",", ".")
