"""Converts what a procedure returns to the plain types that JSON can hold."""

import json
from collections.abc import Iterable, Mapping
from typing import Any


def to_json_value(value: Any) -> Any:
    """Convert a program's value to JSON types, with the same result in every process."""
    value = value.tolist() if hasattr(value, "tolist") else value
    if isinstance(value, Mapping):
        return {format_key(key): to_json_value(item) for key, item in value.items()}
    if isinstance(value, set | frozenset):
        return sorted(
            map(to_json_value, value),
            key=lambda item: (0, item) if isinstance(item, int | float) else (1, str(item)),
        )
    if isinstance(value, Iterable) and not isinstance(value, str):
        return list(map(to_json_value, value))
    return value


def format_key(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(to_json_value(value), ensure_ascii=False)
