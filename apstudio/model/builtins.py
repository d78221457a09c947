"""The vocabulary shared by the program, the Python API and the window."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, TypeAlias, TypeVar

from apstudio.model.elements import Node

Role: TypeAlias = Literal["action", "clocks", "query"]
Function = TypeVar("Function", bound=Callable[..., Any])


class NodeName(str):
    """A node's ID written bare in a program, as against the name of a thing, which is in quotes."""

    __slots__ = ()


@dataclass(frozen=True)
class Builtin:
    """The function of an action makes an `Action`. That of a query takes the run as its first argument."""

    name: str
    role: Role
    help: str
    function: Callable[..., Any]
    unites: bool
    """Whether one node can take several such actions in a clock, with different details."""
    teaches: bool
    check_name: Callable[[Node, str], None] | None
    """Raises if a name that the program writes out in the call means nothing in that node."""

    @cached_property
    def signature(self) -> inspect.Signature:
        """As the program calls it."""
        parameters = list(inspect.signature(self.function).parameters.values())
        shown = parameters[1:] if self.role == "query" else parameters
        return inspect.Signature([each.replace(annotation=each.empty) for each in shown])


BUILTINS: dict[str, Builtin] = {}


def builtin(
    role: Role,
    help_text: str,
    name: str | None = None,
    unites: bool = False,
    teaches: bool = False,
    check_name: Callable[[Node, str], None] | None = None,
) -> Callable[[Function], Function]:
    def declare(function: Function) -> Function:
        called = name or function.__name__
        function.__doc__ = function.__doc__ or help_text
        BUILTINS[called] = Builtin(called, role, help_text, function, unites, teaches, check_name)
        return function

    return declare
