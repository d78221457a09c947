"""The registry of built-in functions shared by the control language, the Python API and the window."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, TypeAlias, TypeVar

from apstudio.model.elements import Node

Role: TypeAlias = Literal["action", "clocks", "query"]
Function = TypeVar("Function", bound=Callable[..., Any])


class NodeName(str):
    """A node's ID that a program wrote without quotes, such as `AF` in `learn(AF)`."""

    __slots__ = ()


@dataclass(frozen=True)
class Builtin:
    """A function that control programs can call, such as the action `learn` or the query `count`."""

    name: str
    role: Role
    help: str
    function: Callable[..., Any]
    combinable: bool
    """Whether one node can take this action several times in a clock, with different arguments."""
    teaches: bool
    check_name: Callable[[Node, str], None] | None
    """A compile-time check that raises if a quoted argument, such as a concept, is unknown to the node."""
    view: Callable[..., Any] | None
    """A faster variant of `function` that returns its array uncopied, for callers that only read it."""

    @cached_property
    def signature(self) -> inspect.Signature:
        """The signature to show to users, without annotations or a query's `self` or `run`."""
        parameters = list(inspect.signature(self.function).parameters.values())
        shown = parameters[1:] if self.role == "query" else parameters
        return inspect.Signature([each.replace(annotation=each.empty) for each in shown])


BUILTINS: dict[str, Builtin] = {}
NODE_PARAMETERS = ("node", "field", "coder", "buffer")
"""The names that built-ins give to a parameter for a node's ID, except `a` and `b` of link actions."""


def builtin(
    role: Role,
    help_text: str,
    name: str | None = None,
    combinable: bool = False,
    teaches: bool = False,
    check_name: Callable[[Node, str], None] | None = None,
    view: Callable[..., Any] | None = None,
) -> Callable[[Function], Function]:
    def declare(function: Function) -> Function:
        called = name or function.__name__
        function.__doc__ = function.__doc__ or help_text
        BUILTINS[called] = Builtin(called, role, help_text, function, combinable, teaches, check_name, view)
        return function

    return declare
