"""Running the program against the engine, live or over recorded clocks, and putting it back to any."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from time import perf_counter
from typing import Any

from apstudio.errors import Error, ProgramError
from apstudio.model.actions import Action
from apstudio.program.builtins.host import Host
from apstudio.program.compiler import compile_program
from apstudio.program.running.machine import Machine, Pause, Wait
from apstudio.simulation.timeline import Checkpoint, Timeline

# Checkpoints stand this far apart in the machine's work, or twice as far as it has bytes when frozen.
_LEAST_WORK_BETWEEN = 3000
_WORK_PER_CLOCK = 8
_CLOCKS_BETWEEN_LOOKS = 64


class Driver:
    def __init__(self, host: Host, on_mistakes: Callable[[int | None], None]) -> None:
        self._host, self._on_mistakes = host, on_mistakes
        self.machine: Machine | None = None
        self.result: Any = None
        self.replaying = False
        self.epoch = 0
        """Grows whenever recorded clocks stop being what they were."""
        self._up_to_date: Machine | None = None
        """The machine that has the project's present program, if any has."""
        self._recorded: tuple[list[str], list[tuple[str, float, float]]] | None = None
        """Only after stepping back: the output and the points as they are at the latest clock."""
        self._has_arguments = False
        """Whether a procedure was given arguments. The program alone cannot repeat what it then teaches."""
        self.start_timeline()

    @property
    def earliest(self) -> int:
        history = self._host.engine.history
        return self._timeline.earliest(history.earliest, history.latest)

    @property
    def clock(self) -> int:
        return self._host.engine.clock

    @property
    def at_end(self) -> bool:
        """Whether there is neither a recorded clock nor a procedure to go on with."""
        return not self.under_way and self.clock == self._host.engine.history.latest

    @property
    def under_way(self) -> Machine | None:
        machine = self.machine
        return machine if machine and machine.procedure and not machine.fault else None

    def start_timeline(self) -> None:
        """Call when the engine's history has started anew."""
        self._recorded = None
        self.epoch += 1
        self._base = self._capture(driving=False)
        """The checkpoint from which the program came to where it is."""
        self._timeline = Timeline(self._base)

    def program_changed(self) -> None:
        self._up_to_date = None

    def before_hand_clock(self, actions: tuple[Action, ...]) -> None:
        if self._base.driving or self._recorded:
            self._host.engine.check(actions)
            self._checkpoint(driving=False)

    def start(self, procedure: str, args: Sequence[object], kwargs: Mapping[str, object]) -> None:
        machine = self.machine
        if machine is None or machine is not self._up_to_date:
            machine = Machine(compile_program(self._host.project), self._host)
        machine.call(procedure, args, kwargs)
        self._has_arguments |= bool(args or kwargs)
        self.machine = self._up_to_date = machine
        self.result = None
        self._checkpoint(driving=False)

    def stop(self) -> None:
        if self.machine and self.machine.procedure:
            self.machine.stop()
            self._checkpoint(driving=False)

    def proceed(self, goal: float, deadline: float, pause: Pause | None) -> bool:
        """Go on to clock `goal`, through the record and then by the procedure. False at the deadline."""
        while self._recorded:
            following = self._timeline.after(self._base)
            if self._replay(int(min(goal, following.clock)), pause) is Wait.BREAK:
                return True
            if self._host.engine.clock < following.clock:
                return True
            self._restore(following)
            if self.machine and self.machine.fault:
                raise self.machine.fault
            if perf_counter() > deadline:
                return False
        if (machine := self.under_way) is None:
            return True
        if not self._base.driving:
            self._checkpoint(driving=True)
        try:
            return self._drive(machine, goal, deadline, pause)
        except Error as error:
            machine.fault = (
                error if isinstance(error, ProgramError) else ProgramError(str(error), machine.line)
            )
            self._checkpoint(driving=False)
            raise machine.fault from None

    def seek(self, clock: int) -> None:
        host = self._host
        if clock == host.engine.clock:
            return
        if self._recorded is None:
            self._checkpoint(self._base.driving)
            self._recorded = list(host.output), list(host.points)
        checkpoint = self._timeline.before(clock)
        if checkpoint is not self._base or clock < host.engine.clock:
            self._restore(checkpoint, at=checkpoint.clock if checkpoint.driving else clock)
        if self._recorded:
            self._replay(clock, None)

    @contextmanager
    def excursion(self) -> Iterator[None]:
        """Whatever the block seeks, the run is afterwards where it was, even between two lines."""
        engine, base = self._host.engine, self._base
        clock = engine.clock
        here = self._freeze(base.driving) if self._recorded else None
        try:
            yield
        finally:
            if here is None:
                self.seek(clock)
            else:
                self.seek(min(engine.clock, engine.history.latest - 1))
                self._restore(here)
                self._base = base

    def _drive(self, machine: Machine, goal: float, deadline: float, pause: Pause | None) -> bool:
        engine = self._host.engine
        fields, mistakes = engine.fields, engine.fields.mistakes
        began = fields.clock
        while (wait := machine.run(pause)) is not Wait.DONE:
            if wait is Wait.CLOCK:
                if fields.clock >= goal:
                    return True
                # Looked at here, so that a pause leaves it at the line that takes the next clock.
                if perf_counter() > deadline and fields.clock > began:
                    return False
                if machine.work + _WORK_PER_CLOCK * fields.clock > self._checkpoint_due:
                    self._checkpoint(driving=True)
                if machine.clocks == 1:
                    clocks = engine.take_block(machine.actions, 1, None, self._has_arguments)
                else:
                    most = int(min(machine.clocks, goal - fields.clock, _CLOCKS_BETWEEN_LOOKS))
                    clocks = engine.take_block(machine.actions, most, machine.watched, self._has_arguments)
                if mistakes:
                    self._on_mistakes(machine.line)
                machine.took(clocks)
            elif wait is Wait.BREAK:
                return True
            elif perf_counter() > deadline:
                return False
        self.result = machine.result
        self._checkpoint(driving=False)
        return True

    def _replay(self, goal: int, pause: Pause | None) -> Wait:
        """Go no farther than the next checkpoint, with the program reading its clocks from the history."""
        engine, machine = self._host.engine, self.machine
        if machine is None or not self._base.driving:
            engine.seek(goal)
            return Wait.CLOCK
        self.replaying = True
        try:
            while (wait := machine.run(pause)) is Wait.BUSY or (wait is Wait.CLOCK and engine.clock < goal):
                if wait is Wait.CLOCK:
                    clocks = 1 if machine.watched else min(machine.clocks, goal - engine.clock)
                    engine.seek(engine.clock + clocks)
                    machine.took(clocks)
        except ProgramError:
            # It can fail only after its last recorded clock, and that clock's checkpoint comes next.
            return Wait.DONE
        finally:
            self.replaying = False
        return wait

    def _restore(self, checkpoint: Checkpoint, at: int | None = None) -> None:
        host = self._host
        output, points = self._recorded or (host.output, host.points)
        _cut_or_extend(host.output, output, checkpoint.lines_printed)
        _cut_or_extend(host.points, points, checkpoint.points_plotted)
        self._base, self.machine, self.result = checkpoint, checkpoint.machine, checkpoint.result
        host.last_draw = checkpoint.last_draw
        if self.machine:
            self.machine.thaw(checkpoint.frozen)
        host.engine.seek(checkpoint.clock if at is None else at)
        if checkpoint is self._timeline.last:
            self._recorded = None

    def _checkpoint(self, driving: bool) -> None:
        """Note the program's place at this clock. What was recorded after it is no longer the future."""
        engine = self._host.engine
        if self._recorded:
            engine.drop_future()
            self._recorded = None
            self.epoch += 1
        self._base = self._capture(driving)
        self._timeline.add(self._base, engine.history.earliest)

    def _capture(self, driving: bool) -> Checkpoint:
        checkpoint = self._freeze(driving)
        self._host.engine.history.charge(len(checkpoint.frozen))
        spacing = max(_LEAST_WORK_BETWEEN, 2 * len(checkpoint.frozen))
        work = self.machine.work if self.machine else 0
        self._checkpoint_due = work + _WORK_PER_CLOCK * checkpoint.clock + spacing
        return checkpoint

    def _freeze(self, driving: bool) -> Checkpoint:
        host, machine = self._host, self.machine
        frozen = machine.freeze() if machine else b""
        printed, plotted = len(host.output), len(host.points)
        return Checkpoint(
            host.engine.clock, machine, frozen, driving, self.result, printed, plotted, host.last_draw
        )


def _cut_or_extend(shown: list[Any], whole: list[Any], length: int) -> None:
    shown[min(len(shown), length) :] = whole[len(shown) : length]
