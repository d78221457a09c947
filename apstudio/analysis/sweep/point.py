"""Runs one point of a sweep's grid, in a local worker process or on a cluster's worker."""

import gc
import json
from collections.abc import Callable
from time import perf_counter
from typing import Any, TypeAlias

from apstudio.analysis.sweep.plan import CLOCKS, ERROR, OWN_COLUMNS, WARNING, SweepPlan
from apstudio.errors import Error
from apstudio.formats.json_values import to_json_value
from apstudio.i18n import _
from apstudio.model.problems import structure_errors
from apstudio.simulation.simulation import Simulation

Outcome: TypeAlias = dict[str, Any]
"""The results of one run of a sweep, as cells by column name."""
SweepEvent: TypeAlias = tuple[int, Outcome] | str
"""A finished grid point's number and results, or a sweep's status text ("" if there is no news)."""
TICK_SECONDS = 0.1
"""The longest time that a running sweep waits before it reports back, so that it can be stopped promptly."""

_HISTORY_BYTES = 16 * 2**20
_COLLECT_ABOVE_BYTES = 8 * 2**20
_POLL_SECONDS = 0.5


def run_point(plan: SweepPlan, point: int, is_wanted: Callable[[], bool] = lambda: True) -> str:
    """Run the sweep's procedure at one point of the grid, and return its results or error as JSON.

    The run is abandoned once `is_wanted` returns false.
    """
    try:
        return json.dumps(_simulate(plan, point, is_wanted))
    except Error as error:
        return json.dumps({ERROR: str(error)})
    except MemoryError:
        return json.dumps({ERROR: _("There is not enough memory for this point.")})
    except Exception as error:
        # Even a bug in apstudio must fail only this row, not the whole sweep.
        return json.dumps({ERROR: f"{type(error).__name__}: {error}"})
    finally:
        # A simulation has reference cycles, so its synapses would stay allocated during the next point.
        if plan.synapse_bytes > _COLLECT_ABOVE_BYTES:
            gc.collect()


def _simulate(plan: SweepPlan, point: int, is_wanted: Callable[[], bool]) -> Outcome:
    project, arguments = plan.prepare_point(point)
    if problems := structure_errors(project):
        raise Error(str(problems[0]))
    run = Simulation(project, on_print=None, on_warning=None, history_bytes=_HISTORY_BYTES)
    run.start(plan.procedure, (), arguments)
    while not run.proceed(deadline=perf_counter() + _POLL_SECONDS):
        if not is_wanted():
            raise Error(_("The sweep was stopped."))
    result = to_json_value(run.result)
    taken = {*OWN_COLUMNS, *(axis.column for axis in plan.axes)}
    outcome: Outcome = {}
    for name, value in (result if isinstance(result, dict) else {"result": result}).items():
        while name in taken or name in outcome:
            name = f"result.{name}"
        if value is not None:
            outcome[name] = value
    outcome[CLOCKS] = run.clock
    if run.warnings:
        outcome[WARNING] = str(run.warnings[0])
    return outcome
