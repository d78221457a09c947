"""Chart edits that add a name to the program: a new procedure, a parameter or a loop variable."""

import keyword
import re
import unicodedata

from apstudio.errors import ProgramError
from apstudio.i18n import _
from apstudio.model.control_signals import LINK_EFFECTS
from apstudio.model.project import Project
from apstudio.model.renaming import rename_globals
from apstudio.model.source_lines import (
    append_procedures,
    global_variables,
    mask,
    procedure_headers,
    split_outside_brackets,
)
from apstudio.program.chart.actions import (
    EMPTY_CLOCK,
    NAME_PARAMETERS,
    ActionCall,
    format_action,
    literal_value,
)
from apstudio.program.chart.editing import INDENT, LineRewriter, replace_code, with_separate_lines, wrap
from apstudio.program.chart.reading import Chart, Span, Statement
from apstudio.program.lowering.calls import builtin_names


def add_procedure(project: Project, name: str) -> str:
    """Return the program with a new procedure of one empty clock at its end."""
    _check_procedure_name(project, name)
    return append_procedures(project.program, f"def {name}():\n{INDENT}{EMPTY_CLOCK}\n")


def replace_header(chart: Chart, code: str) -> str:
    """Return the program with `code` as the procedure's `def` line. A new name also renames its calls."""
    text = replace_code(chart, None, code)
    [name] = procedure_headers(code)
    if name == chart.name:
        return text
    _check_procedure_name(chart.project, name)
    return rename_globals(text, {}, {chart.name: name})


def literal_names(chart: Chart, span: Span | None = None) -> dict[str, str]:
    """Map each pattern name that is passed to an action as a literal to its source text, with quotes.

    Only the chart's columns and `with` blocks that lie within `span` are searched, or all if it is None.
    """
    actions = (action for statement in _statements_in(chart, span) for action in statement.actions)
    codes = dict.fromkeys(code for each in actions for key, code in each.arguments if key in NAME_PARAMETERS)
    return {str(value): code for code in codes if (value := literal_value(code)) is not None}


def add_parameter(chart: Chart, name: str, default: str | None = None) -> str:
    """Return the program with the parameter `name` added last to the `def` line, before any `**kwargs`.

    Without `default`, it defaults to None if existing calls or earlier defaults make a default necessary.
    """
    _check_variable(chart, name)
    code = chart.header.code
    masked = mask(code)
    start = masked.find("(") + 1
    end = start + split_outside_brackets(masked[start - 1 :], "->|:")[0].stop - 1
    end = masked.rfind(")", 0, end)
    if default is None and (_is_called(chart) or "=" in masked[start:end]):
        default = "None"
    parameter = name if default is None else f"{name}={default}"
    if keywords := re.search(r"\*\*\w+[\s,#]*$", masked[:end]):
        at, addition = keywords.start(), f"{parameter}, "
    else:
        at = len(masked[:end].rstrip("# \t\r\n,"))
        addition = parameter if at == start else f", {parameter}"
    return replace_code(chart, None, code[:at] + addition + code[at:])


def make_parameter(chart: Chart, name: str, parameter: str) -> str:
    """Return the program with the literal pattern name `name` turned into a parameter that defaults to it."""
    chart = chart.with_text(add_parameter(chart, parameter, literal_names(chart)[name]))
    return _replace_name(chart, None, name, parameter)


def wrap_in_loop(chart: Chart, span: Span, variable: str, items: str, name: str | None = None) -> str:
    """Return the program with the timing chart's columns in `span` inside `for variable in items`.

    If `name` is given, the variable replaces that string in the columns' actions. If `items` is a new
    identifier, it becomes a parameter of the procedure. If it is a number, the loop runs that many times.
    """
    # The variable of another loop can be used again, unless one of the two loops would be inside the other.
    loops = [block for block in chart.blocks if variable in block.assigned]
    overlaps = any(loop.first <= span.last and span.first <= loop.last for loop in loops)
    if not loops or overlaps or variable in chart.parameters:
        _check_variable(chart, variable)
    _check_identifier(variable, variable == items)
    if name is not None and name not in literal_names(chart, span):
        raise ProgramError(_("These columns do not use the name “{name}”.").format(name=name))
    if items.isidentifier() and items not in chart.variables:
        default = f"[{literal_names(chart, span)[name]}]" if name is not None else None
        needs_default = _is_called(chart) or "=" in mask(chart.header.code)
        chart = chart.with_text(add_parameter(chart, items, default or ("[]" if needs_default else None)))
    if name is not None:
        chart = chart.with_text(_replace_name(chart, span, name, variable))
    return wrap(chart, span, f"for {variable} in {f'range({items})' if items.isdecimal() else items}:")


def _statements_in(chart: Chart, span: Span | None) -> list[Statement]:
    first, last = (span.first, span.last) if span else (0, len(chart.columns))
    return [each for each in (*chart.columns, *chart.blocks) if first <= each.first and each.last <= last]


def _replace_name(chart: Chart, span: Span | None, name: str, variable: str) -> str:
    def is_name(key: str, code: str) -> bool:
        return key in NAME_PARAMETERS and (value := literal_value(code)) is not None and str(value) == name

    def replaced(action: ActionCall) -> str:
        arguments = tuple((key, variable if is_name(key, code) else code) for key, code in action.arguments)
        return action.code if arguments == action.arguments else format_action(action.signal, arguments)

    def affected(chart: Chart) -> list[Statement]:
        statements = _statements_in(chart, span)
        return [each for each in statements if any(replaced(call) != call.code for call in each.actions)]

    chart = with_separate_lines(chart, affected(chart))
    rewriter = LineRewriter(chart)
    for statement in affected(chart):
        rewriter.replace_actions(statement, list(map(replaced, statement.actions)))
    return rewriter.text()


def _is_called(chart: Chart) -> bool:
    return len(re.findall(rf"\b{chart.name}\s*\(", mask(chart.text))) > 1


def _check_procedure_name(project: Project, name: str) -> None:
    text = project.program
    # A procedure hides a built-in function of the same name, so the names that the program or a chart needs
    # are refused.
    words = {"idle", "settle", *LINK_EFFECTS, *(verb for node in project.nodes for verb in node.kind.actions)}
    used = {*procedure_headers(text), *global_variables(text), *words}
    if name in builtin_names():
        used.update(re.findall(r"(\w+)\(", mask(text)))
    _check_identifier(name, name in used or name in project)


def _check_variable(chart: Chart, name: str) -> None:
    _check_identifier(name, name in chart.variables or name in chart.project)


def _check_identifier(name: str, is_taken: bool) -> None:
    if not name.isidentifier() or keyword.iskeyword(name) or unicodedata.normalize("NFKC", name) != name:
        message = _("“{name}” cannot be used. Use letters, digits and _, and begin with a letter.")
        raise ProgramError(message.format(name=name))
    if is_taken:
        raise ProgramError(_("“{name}” is already in use. Choose another name.").format(name=name))
