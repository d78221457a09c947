"""Writes TOML for small diffs: one row of a nested list on each line, and long text unescaped."""

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

import tomli_w

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f]")


def format_section(name: str, values: Mapping[str, Any]) -> str:
    inner = {key: value for key, value in values.items() if isinstance(value, dict)}
    own = f"[{name}]\n" + format_pairs({key: value for key, value in values.items() if key not in inner})
    return "\n".join(
        (own, *(format_section(f"{name}.{format_key(key)}", value) for key, value in inner.items()))
    )


def format_pairs(values: Mapping[str, Any]) -> str:
    return "".join(_format_pair(format_key(name), value) for name, value in values.items())


def _format_pair(name: str, value: Any) -> str:
    if isinstance(value, list | tuple) and any(isinstance(item, list | tuple | dict) for item in value):
        return f"{name} = [\n" + "".join(f"    {_format_inline(item)},\n" for item in value) + "]\n"
    # Multi-line strings cannot keep a carriage return.
    if not isinstance(value, str) or "\n" not in value or "\r" in value:
        return f"{name} = {_format_inline(value)}\n"
    if "'''" in value or _CONTROL.search(value):
        return name + tomli_w.dumps({"v": value}, multiline_strings=True).removeprefix("v")
    return f"{name} = '''\n{value}'''\n"


def _format_inline(value: Any) -> str:
    # tomli-w would give each item of an array a line of its own.
    if isinstance(value, dict):
        pairs = (f"{format_key(key)} = {_format_inline(item)}" for key, item in value.items())
        return "{" + ", ".join(pairs) + "}"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(_format_inline, value)) + "]"
    return _format_scalar(value)


@lru_cache(maxsize=4096, typed=True)
def _format_scalar(value: str | float) -> str:
    return tomli_w.dumps({"v": value}).removeprefix("v = ").removesuffix("\n")


@lru_cache(maxsize=4096)
def format_key(name: str) -> str:
    return tomli_w.dumps({name: 0}).removesuffix(" = 0\n")
