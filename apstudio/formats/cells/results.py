"""What a procedure returns, as plain data for JSON and CSV."""

import json
from collections.abc import Iterable, Mapping
from typing import Any


def plain(value: Any) -> Any:
    """Convert a program's value to JSON types, with the same result in every process."""
    value = value.tolist() if hasattr(value, "tolist") else value
    if isinstance(value, Mapping):
        return {name_of(key): plain(item) for key, item in value.items()}
    if isinstance(value, set | frozenset):
        return sorted(
            map(plain, value), key=lambda item: (0, item) if isinstance(item, int | float) else (1, str(item))
        )
    return list(map(plain, value)) if isinstance(value, Iterable) and not isinstance(value, str) else value


def name_of(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(plain(value), ensure_ascii=False)
