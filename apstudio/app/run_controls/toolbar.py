"""The main toolbar: the procedure selector, the run buttons, the speed and the clock number."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QSizePolicy, QSlider, QSpinBox, QToolButton, QWidget

from apstudio.app.run_controls.procedure_selector import ProcedureSelector
from apstudio.app.run_controls.run_commands import RunCommands
from apstudio.app.services import Command, CommandRegistry, LiveRun
from apstudio.i18n import N_, _
from apstudio.simulation.live.snapshot import Snapshot
from apstudio.style import named, plain_label, plain_tooltip
from apstudio.widgets import ButtonBar

SPEEDS = (0.25, 0.5, 1, 2, 4, 8, 15, 30, 100, 1000, None)
"""The speeds of the slider in clocks per second. None is unlimited."""
_DEFAULT_SPEED = 8
CLOCK_CONTROLS = Command(
    "view.clock_controls",
    N_("Clock controls"),
    N_("Show Step, Run and the clock in the Maps workspace too."),
    "timer-play-outline",
    group=3,
)


def format_speed(speed: float | None) -> str:
    if speed is None:
        return _("unlimited")
    if speed < 1:
        return _("1 in {seconds:g} s").format(seconds=1 / speed)
    return _("{speed:g} per s").format(speed=speed)


class RunToolBar(ButtonBar):
    def __init__(
        self, run: LiveRun, commands: CommandRegistry, control: RunCommands, choice: ProcedureSelector
    ) -> None:
        super().__init__()
        self.setWindowTitle(_("Transport"))
        self.setMovable(False)
        self.setObjectName("transport")
        self.toggleViewAction().setVisible(False)
        self._run, self._commands = run, commands
        self._control = control
        for command_id in ("file.open", "file.save", "edit.undo", "edit.redo"):
            self.add(commands[command_id])
        self.addSeparator()
        self._tools = named(ButtonBar(), "tools")
        self._tools.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        self._tools_action = self.addWidget(self._tools)
        self._clock_toggle = commands.add_toggle(CLOCK_CONTROLS, lambda _on: self._update_clock_controls())
        toggle = self._toggle = named(QToolButton(autoRaise=True), CLOCK_CONTROLS.id)
        toggle.setDefaultAction(self._clock_toggle)
        self._toggle_action = self.addWidget(toggle)
        # The controls have a bar of their own, because hiding a command's action would disable its shortcut.
        self._controls = named(ButtonBar(), "clock_controls")
        self._controls.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        self._clock_action = self.addWidget(self._controls)
        choice.switched.connect(self._control.stop)
        self._controls.addWidget(choice)
        self._add_commands("run.back")
        _step, run_button = self._add_commands("run.step", "run.run", captions=True)
        run_button.setMinimumWidth(self.fontMetrics().horizontalAdvance(_("Pause")) + 40)
        self._add_commands("run.stop", "debug.record")
        self._controls.addSeparator()
        self._add_clock_count()
        self._controls.addSeparator()
        self._add_speed()
        self._controls.addSeparator()
        self._clock = named(plain_label(role="heading"), "clock")
        self._history_label = named(plain_label(role="help"), "reach")
        self._history_label.setIndent(4)
        self._controls.addWidget(self._clock)
        self._controls.addWidget(self._history_label)
        gap = QWidget()
        gap.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        self._controls.addWidget(gap)
        self._last_buttons = self._add_commands("run.clear", "run.forget", captions=True)
        self._update_clock_controls()
        for command_id in ("run.step", "run.run", "run.some"):
            commands[command_id].triggered.connect(self._on_clock_requested)
        run.snapshot_changed.connect(self._show_clock)

    def set_tools(self, command_ids: Sequence[str]) -> None:
        """Show these commands, if any, in place of the run controls, until the user asks for the controls."""
        self._tools.clear()
        for command_id in command_ids:
            self._tools.add(self._commands[command_id], caption=True)
        self._update_clock_controls()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit_captions()

    def _on_clock_requested(self) -> None:
        if self._tools.actions():
            self._clock_toggle.setChecked(True)

    def _update_clock_controls(self) -> None:
        optional = bool(self._tools.actions())
        shown = self._clock_toggle.isChecked() or not optional
        self._clock_action.setVisible(shown)
        self._tools_action.setVisible(not shown)
        self._toggle_action.setVisible(optional)
        styles = Qt.ToolButtonStyle
        self._toggle.setToolButtonStyle(
            styles.ToolButtonIconOnly if shown else styles.ToolButtonTextBesideIcon
        )
        self._fit_captions()

    def _fit_captions(self) -> None:
        for style in (Qt.ToolButtonStyle.ToolButtonTextBesideIcon, Qt.ToolButtonStyle.ToolButtonIconOnly):
            for button in self._last_buttons:
                button.setToolButtonStyle(style)
            if self._controls.sizeHint().width() <= self.width() - self._controls.x() - 8:
                break

    def _add_commands(self, *command_ids: str, captions: bool = False) -> list[QToolButton]:
        return [self._controls.add(self._commands[each], captions) for each in command_ids]

    def _add_clock_count(self) -> None:
        self._add_commands("run.some")
        clocks = named(QSpinBox(minimum=1, maximum=10_000_000, value=self._control.clocks), "clocks")
        clocks.setFixedWidth(self.fontMetrics().horizontalAdvance("000000") + 24)
        clocks.setToolTip(_("How many clocks the button before it runs."))
        clocks.valueChanged.connect(lambda count: setattr(self._control, "clocks", count))
        self._controls.addWidget(clocks)

    def _add_speed(self) -> None:
        slider = named(QSlider(Qt.Orientation.Horizontal), "speed")
        slider.setMaximum(len(SPEEDS) - 1)
        slider.setPageStep(1)
        slider.setFixedWidth(100)
        slider.setToolTip(_("How many clocks are taken in a second."))
        self._speed = plain_label(role="help")
        self._speed.setFixedWidth(
            max(self.fontMetrics().horizontalAdvance(format_speed(each)) for each in SPEEDS) + 4
        )
        slider.valueChanged.connect(self._set_speed)
        slider.setValue(SPEEDS.index(_DEFAULT_SPEED))
        for widget in (plain_label(_("Speed")), slider, self._speed):
            self._controls.addWidget(widget)

    def _set_speed(self, index: int) -> None:
        self._speed.setText(format_speed(SPEEDS[index]))
        self._run.set_speed(SPEEDS[index])

    def _show_clock(self, snapshot: Snapshot) -> None:
        length = len(self._clock.text() + self._history_label.text())
        text = (
            _("Clock {clock:,} of {latest:,}") if snapshot.clock < snapshot.latest else _("Clock {clock:,}")
        )
        self._clock.setText(text.format(clock=snapshot.clock, latest=snapshot.latest))
        history = _("history from {earliest:,}").format(earliest=snapshot.earliest) if snapshot.latest else ""
        if history != self._history_label.text():
            self._history_label.setText(history)
            help_text = _(
                "The history reaches back to clock {earliest:,}. When its memory is full, the oldest clocks "
                "go first. An edit of the structure starts a new history."
            )
            self._history_label.setToolTip(plain_tooltip(help_text.format(earliest=snapshot.earliest)))
        if len(self._clock.text() + self._history_label.text()) != length:
            self._fit_captions()
