"""Bind the arguments of a call to the parameters of a procedure, builtin or function."""

import ast
import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

from apstudio.errors import ProgramError, did_you_mean
from apstudio.i18n import _


@dataclass(frozen=True)
class Signature:
    owner: str
    positional: tuple[str, ...]
    keywords: tuple[str, ...]
    """The parameters that can be passed by keyword."""
    required: tuple[str, ...]
    var_positional: str | None
    var_keyword: str | None

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(self.positional + self.keywords))

    def bind(self, args: Sequence[Any], kwargs: Mapping[str, Any]) -> dict[str, Any]:
        """Map parameters to arguments, without defaults. The arguments may be values or syntax nodes."""
        bound = dict(zip(self.positional, args, strict=False))
        if self.var_positional:
            bound[self.var_positional] = tuple(args[len(self.positional) :])
        elif len(args) > len(self.positional):
            raise self._call_error(_("{call} is given too many arguments: {count}."), count=len(args))
        if self.var_keyword:
            bound[self.var_keyword] = {}
        for name, value in kwargs.items():
            if name in self.keywords:
                if name in bound:
                    raise self._call_error(_("{call} is given “{name}” twice."), name=name)
                bound[name] = value
            elif self.var_keyword:
                bound[self.var_keyword][name] = value
            else:
                message = _("{call} has no argument “{name}”.")
                raise self._call_error(message, did_you_mean(name, self.keywords), name=name)
        for name in self.required:
            if name not in bound:
                raise self._call_error(_("{call} needs the argument “{name}”."), name=name)
        return bound

    def _call_error(self, message: str, hint: str = "", **fields: object) -> ProgramError:
        names = [name if name in self.required else f"{name}=…" for name in self.names]
        if self.var_positional:
            names.insert(len(self.positional), f"*{self.var_positional}")
        return ProgramError(message.format(call=f"{self.owner}({', '.join(names)})", **fields) + hint)


def procedure_signature(definition: ast.FunctionDef) -> Signature:
    declared = definition.args
    positional = tuple(each.arg for each in declared.posonlyargs + declared.args)
    optional = default_expressions(definition)
    return Signature(
        definition.name,
        positional,
        tuple(each.arg for each in declared.args + declared.kwonlyargs),
        tuple(
            name
            for name in (*positional, *(each.arg for each in declared.kwonlyargs))
            if name not in optional
        ),
        declared.vararg.arg if declared.vararg else None,
        declared.kwarg.arg if declared.kwarg else None,
    )


def default_expressions(definition: ast.FunctionDef) -> dict[str, ast.expr]:
    declared = definition.args
    positional = declared.posonlyargs + declared.args
    optional = positional[len(positional) - len(declared.defaults) :] + declared.kwonlyargs
    pairs = zip(optional, [*declared.defaults, *declared.kw_defaults], strict=True)
    return {parameter.arg: default for parameter, default in pairs if default}


@cache
def function_signature(name: str, function: Callable[..., Any], hidden: int = 0) -> Signature:
    """Return a Python function's signature without its first `hidden` parameters, which are implicit."""
    declared = list(inspect.signature(function).parameters.values())[hidden:]

    def named(*kinds: object) -> tuple[str, ...]:
        return tuple(each.name for each in declared if each.kind in kinds)

    kind = inspect.Parameter
    single = named(kind.POSITIONAL_ONLY, kind.POSITIONAL_OR_KEYWORD, kind.KEYWORD_ONLY)
    return Signature(
        name,
        named(kind.POSITIONAL_ONLY, kind.POSITIONAL_OR_KEYWORD),
        named(kind.POSITIONAL_OR_KEYWORD, kind.KEYWORD_ONLY),
        tuple(each.name for each in declared if each.name in single and each.default is each.empty),
        next(iter(named(kind.VAR_POSITIONAL)), None),
        next(iter(named(kind.VAR_KEYWORD)), None),
    )
