"""The edits that a user makes in the timing chart, each applied to the selection as one undo step."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import count

from PySide6.QtCore import QObject, Signal

from apstudio.app.services import Document, Notifier
from apstudio.errors import ProgramError
from apstudio.i18n import _
from apstudio.model.source_lines import procedure_headers
from apstudio.panels.timing_chart.form import FormField, PopupForm, Typed
from apstudio.panels.timing_chart.model import ChartModel
from apstudio.panels.timing_chart.view import ChartView
from apstudio.program.chart import editing, refactoring
from apstudio.program.chart.actions import (
    EMPTY_CLOCK,
    NAME_PARAMETERS,
    ActionCall,
    Arguments,
    ControlSignal,
    editable_parameters,
    format_action,
    from_typed,
    needs_arguments,
    to_typed,
)
from apstudio.program.chart.editing import Position
from apstudio.program.chart.reading import Chart, Span

_MAX_CHOICES = 50


class ChartCommands(QObject):
    """The timing chart's editing commands. One that does not apply to the selection does nothing."""

    procedure_added = Signal(str)

    def __init__(self, document: Document, model: ChartModel, view: ChartView, notifier: Notifier) -> None:
        super().__init__(view)
        self._document, self._model, self._view, self._notifier = document, model, view, notifier

    def click_cell(self) -> None:
        """Toggle the signal in the selected cell or, if its action has arguments, edit them in a form."""
        column, signal = self._model.statement, self._model.signal
        if column and (column.kind == "other" or (column.kind == "call" and not self._action(signal))):
            return
        if (action := self._action(signal)) and action.arguments:
            self.edit_arguments()
        else:
            self.toggle(signal)

    def toggle(self, signal: ControlSignal | None, start: int | None = None) -> None:
        """Turn a signal on in the selected columns if it is off in column `start`, and otherwise turn it off.

        `start` is where a drag began, or else the first selected column. A drag from arguments copies them.
        """
        chart, span = self._model.current_chart(), self._model.span
        if not (chart and span and signal):
            return
        action = self._action(signal, start)
        if action and (start is None or not action.arguments):
            self._lower(span, signal)
        else:
            # A drag from a cell with arguments copies them along the row.
            self._with_arguments(chart, signal, action, partial(self._raise, span, signal))

    def edit_arguments(self) -> None:
        chart, span, signal = self._model.current_chart(), self._model.span, self._model.signal
        if not (chart and span and signal and editable_parameters(signal)):
            return
        if not (action := self._action(signal)):
            self._ask_arguments(chart, signal, (), partial(self._raise, span, signal))
            return

        def change(arguments: Arguments) -> None:
            title = _("Change {signal}").format(signal=signal)
            self._model.edit(title, lambda chart: editing.set_arguments(chart, span.first, signal, arguments))

        self._ask_arguments(chart, signal, action.arguments, change, partial(self._lower, span, signal))

    def keep_on(self) -> None:
        """Turn on the signal of the cursor's row in all selected columns, with one `with` block."""
        chart, span, signal = self._model.current_chart(), self._model.span, self._model.signal
        if not (chart and span and signal and self._model.statement):
            return

        def wrap(arguments: Arguments) -> None:
            title = _("Raise {signal}").format(signal=signal)
            self._model.edit(title, lambda chart: editing.keep_signal_on(chart, span, signal, arguments))

        self._with_arguments(chart, signal, self._action(signal), wrap)

    def insert(self, code: str = EMPTY_CLOCK, after: bool = True) -> None:
        self._report(partial(self._insert, code, after))

    def insert_typed(self, code: str = "") -> None:
        fields = [FormField("code", _("Code"), code, "print(best(AF1))")]
        self._ask(_("Insert a line"), fields, lambda typed: self._insert(typed["code"], after=True))

    def delete(self) -> None:
        if (span := self._model.span) and self._model.statement:
            self._edit(
                _("Delete clocks"), lambda chart: editing.delete(chart, span), Span(span.first, span.first)
            )

    def clear(self) -> None:
        """Turn off the signal of the selected cells or, if whole columns are selected, delete them."""
        if not (signal := self._model.signal):
            self.delete()
        elif span := self._model.span:
            self._lower(span, signal)

    def move(self, position: Position | None) -> None:
        chart, span = self._model.current_chart(), self._model.span
        if chart and span and self._model.statement:
            index, width = editing.insertion_index(chart, position), len(span.columns)
            first = index if index <= span.first else max(index - width, span.first)
            moved = Span(first, first + width - 1)
            self._edit(_("Move clocks"), lambda chart: editing.move(chart, span, position), moved)

    def move_by_one(self, forwards: bool) -> None:
        if (chart := self._model.current_chart()) and (span := self._model.span):
            beside = span.last + 1 if forwards else span.first - 1
            if 0 <= beside < len(chart.columns):
                self.move(Position(Span(beside, beside), after=forwards))

    def unwrap(self) -> None:
        if (span := self._model.span) and span.block is not None:
            self._edit(
                _("Remove the bracket"), lambda chart: editing.unwrap(chart, span), span._replace(block=None)
            )

    def edit_line(self) -> None:
        chart, span, statement = self._model.current_chart(), self._model.span, self._model.statement
        if chart and span and statement:
            self._ask_code(_("Edit the line"), statement.code, span)

    def edit_header(self) -> None:
        if chart := self._model.current_chart():
            self._ask_code(_("Edit the procedure's first line"), chart.header.code, None)

    def wrap_in_loop(self) -> None:
        chart, span = self._model.current_chart(), self._model.span
        if not (chart and span and self._model.statement):
            return
        names = list(refactoring.literal_names(chart, span))[:_MAX_CHOICES]
        variable = next((each for each in ("name", "item", "each") if each not in chart.variables), "")
        items = chart.parameters[-1] if chart.parameters and not names else "names"
        fields = [
            FormField(
                "items", _("Loop over"), items, _("a parameter, or a number of times"), chart.variables
            ),
            FormField("variable", _("Call each item"), variable),
        ]
        if names:
            fields.append(FormField("name", _("In place of"), names[0], _("no name"), ["", *names]))

        def wrap(typed: Typed) -> None:
            name = None if typed["items"].isdecimal() else typed.get("name") or None
            self._model.edit(
                _("Wrap in a loop"),
                lambda chart: refactoring.wrap_in_loop(chart, span, typed["variable"], typed["items"], name),
                span._replace(block=None),
            )

        self._ask(_("Wrap in a loop"), fields, wrap)

    def make_parameter(self, name: str) -> None:
        title = _("Make “{name}” a parameter").format(name=name)
        self._ask_parameter(
            title, lambda chart, parameter: refactoring.make_parameter(chart, name, parameter)
        )

    def add_parameter(self) -> None:
        self._ask_parameter(_("Add a parameter"), refactoring.add_parameter)

    def add_procedure(self) -> None:
        def add(typed: Typed) -> None:
            text = refactoring.add_procedure(self._document.project, name := typed["name"])
            self._model.set_program(_("Add {name}").format(name=name), text)
            self.procedure_added.emit(name)

        taken = procedure_headers(self._document.project.program)
        names = (f"procedure_{number}" if number else "main" for number in count())
        name = next(each for each in names if each not in taken)
        self._ask(_("New procedure"), [FormField("name", _("Name"), name)], add)

    def _action(self, signal: ControlSignal | None, column: int | None = None) -> ActionCall | None:
        """Return the action, if any, that turns the signal on in a column (by default the selected one)."""
        chart, span = self._model.chart, self._model.span
        if not (chart and span and signal):
            return None
        index = span.first if column is None else column
        holder = chart.columns[index].raised_by(signal) if index < len(chart.columns) else None
        return holder.action(signal) if holder else None

    def _with_arguments(
        self,
        chart: Chart,
        signal: ControlSignal,
        action: ActionCall | None,
        then: Callable[[Arguments], None],
    ) -> None:
        """Call `then` with `action`'s arguments or, with no action, ask for any that `signal` needs."""
        if action or not needs_arguments(signal):
            self._report(partial(then, action.arguments if action else ()))
        else:
            self._ask_arguments(chart, signal, (), then)

    def _raise(self, span: Span, signal: ControlSignal, arguments: Arguments) -> None:
        title = _("Raise {signal}").format(signal=signal)
        if self._model.statement:
            self._model.edit(title, lambda chart: editing.raise_signal(chart, span, signal, arguments))
        else:
            self._insert(format_action(signal, arguments), after=True)

    def _lower(self, span: Span, signal: ControlSignal) -> None:
        self._edit(
            _("Lower {signal}").format(signal=signal), lambda chart: editing.lower_signal(chart, span, signal)
        )

    def _insert(self, code: str, after: bool) -> None:
        if chart := self._model.current_chart():
            span = self._model.span
            position = Position(span, after) if span and self._model.statement else None
            index = editing.insertion_index(chart, position)
            self._model.edit(
                _("Insert a clock"), lambda chart: editing.insert(chart, position, code), Span(index, index)
            )

    def _edit(self, title: str, rewrite: Callable[[Chart], str], selection: Span | None = None) -> None:
        self._report(partial(self._model.edit, title, rewrite, selection))

    def _report(self, work: Callable[[], object]) -> None:
        try:
            work()
        except ProgramError as error:
            self._notifier.status.emit(error.message)

    def _ask(self, title: str, fields: Sequence[FormField], accept: Callable[[Typed], object]) -> PopupForm:
        form = PopupForm(self._view, title, fields, accept)
        form.show_at(self._view.selection_point())
        return form

    def _ask_parameter(self, title: str, rewrite: Callable[[Chart, str], str]) -> None:
        def add(typed: Typed) -> None:
            self._model.edit(_("Add a parameter"), lambda chart: rewrite(chart, typed["parameter"]))

        if chart := self._model.current_chart():
            names = (f"name{number if number > 1 else ''}" for number in count(1))
            free = next(each for each in names if each not in chart.variables)
            self._ask(title, [FormField("parameter", _("Parameter"), free)], add)

    def _ask_code(self, title: str, code: str, span: Span | None) -> None:
        shown = editing.joined_lines(code)

        def replace(typed: Typed) -> None:
            if typed["code"] == shown:
                return
            if span:
                self._model.edit(title, partial(editing.replace_code, span=span, code=typed["code"]))
            else:
                self._model.edit(title, partial(refactoring.replace_header, code=typed["code"]))

        self._ask(title, [FormField("code", _("Code"), shown)], replace)

    def _ask_arguments(
        self,
        chart: Chart,
        signal: ControlSignal,
        old: Arguments,
        accept: Callable[[Arguments], object],
        remove: Callable[[], object] | None = None,
    ) -> None:
        variables, fields = chart.variables, []
        literals = list(refactoring.literal_names(chart).values())[:_MAX_CHOICES]
        for each in editable_parameters(signal):
            codes = [*variables[:_MAX_CHOICES], *(literals if each.name in NAME_PARAMETERS else ())]
            choices = [to_typed(((each.name, code),), each.name, variables) for code in codes]
            hint = _("name, name…") if each.kind is each.VAR_POSITIONAL else ""
            default = hint if each.default in (each.empty, None) else str(each.default)
            fields.append(
                FormField(each.name, each.name, to_typed(old, each.name, variables), default, choices)
            )
        form = self._ask(str(signal), fields, lambda typed: accept(from_typed(signal, typed, variables, old)))
        if remove:
            form.add_button("lower", _("Lower"), remove)
