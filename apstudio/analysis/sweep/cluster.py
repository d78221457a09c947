"""Runs a sweep on the workers of a dask.distributed scheduler."""

import json
import pickle
import sys
from collections import deque
from collections.abc import Generator, Sequence
from concurrent.futures import CancelledError
from contextlib import suppress
from functools import lru_cache, partial
from queue import Empty, SimpleQueue
from time import monotonic
from typing import Any

from apstudio.analysis.sweep.plan import ERROR, SweepPlan
from apstudio.analysis.sweep.point import TICK_SECONDS, SweepEvent, run_point
from apstudio.errors import Error
from apstudio.i18n import _

_CONNECT_SECONDS = 10
_RECOUNT_SECONDS = 1
_POINTS_PER_THREAD = 2


def run_on_cluster(plan: SweepPlan, points: Sequence[int], address: str) -> Generator[SweepEvent, None, None]:
    """Run a sweep's grid points on dask, yielding results and status texts. Closing cancels the rest."""
    dask = _import_distributed()
    yield _("Connecting to the scheduler.")
    try:
        client = dask.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError) as error:
        message = _("No dask scheduler answers at “{address}” ({reason}). Give it as tcp://HOST:PORT.")
        raise Error(message.format(address=address, reason=error)) from None
    try:
        # The plan is sent as a task: unlike scattered data, it is recomputed if its worker dies.
        submit_plan = partial(client.submit, bytes, pickle.dumps(plan), pure=False)
        # When a worker dies, dask blames all the points that it had, so each of those is retried alone.
        suspects = yield from _submit_points(client, submit_plan(), points, alone=False)
        for point in (yield from _submit_points(client, submit_plan(), suspects, alone=True)):
            yield point, {ERROR: _("Each worker that ran this point died. It may have run out of memory.")}
    except (OSError, CancelledError, dask.client.ClosedClientError):
        message = _("The scheduler at “{address}” was lost. Start the sweep again to go on.")
        raise Error(message.format(address=address)) from None
    finally:
        client.close()


def _import_distributed() -> Any:
    try:
        import distributed
    except ImportError:
        raise Error(_('A scheduler needs dask. Install it with: pip install "apstudio[cluster]"')) from None
    return distributed


def _check_python_versions(client: Any) -> set[str]:
    """Return the workers' addresses, or raise `Error` if the cluster has another version of Python.

    Tasks travel as bytecode, which crashes any other version.
    """
    # A worker that dies during the call makes it fail. The caller asks again.
    with suppress(OSError):
        versions = client.get_versions()
        ours = "{}.{}".format(*sys.version_info)
        for address, found in {
            **versions["workers"],
            client.scheduler.address: versions["scheduler"],
        }.items():
            theirs = ".".join(found["packages"]["python"].split(".")[:2])
            if theirs != ours:
                message = _(
                    "The cluster has Python {theirs} at {address}, and this computer has Python {ours}. "
                    "Use one version for apstudio, the scheduler and every worker."
                )
                raise Error(message.format(theirs=theirs, address=address, ours=ours))
        return set(versions["workers"])
    return set()


def _submit_points(
    client: Any, plan_future: Any, points: Sequence[int], alone: bool
) -> Generator[SweepEvent, None, list[int]]:
    """Run points of the sweep on the cluster, one at a time if `alone`, and yield results and status texts.

    Return the points that failed because their workers died.
    """

    # A local function is pickled as code. A worker that cannot import a task's function shuts down.
    def apstudio_sweep(plan: bytes, point: int) -> str:
        from apstudio.analysis.sweep.cluster import sweep_point

        return sweep_point(plan, point)

    waiting, running, killed = deque(points), dict[Any, int](), []
    finished: SimpleQueue[Any] = SimpleQueue()
    threads, recount_at, checked = 0, 0.0, set[str]()
    while waiting or running:
        if monotonic() >= recount_at:
            workers = client.nthreads()
            if not workers.keys() <= checked:
                checked = _check_python_versions(client)
            threads, recount_at = sum(workers.values()), monotonic() + _RECOUNT_SECONDS
        while waiting and len(running) < (1 if alone else threads * _POINTS_PER_THREAD):
            point = waiting.popleft()
            future = client.submit(apstudio_sweep, plan_future, point, pure=False)
            running[future] = point
            future.add_done_callback(finished.put)
        try:
            future = finished.get(timeout=TICK_SECONDS)
        except Empty:
            yield "" if threads else _("Waiting for a worker to join the scheduler.")
            continue
        try:
            answer = future.result(timeout=_RECOUNT_SECONDS)
        except TimeoutError:
            # The worker died holding the result, and the scheduler is running the point again.
            finished.put(future)
            yield ""
        except _import_distributed().KilledWorker:
            _check_python_versions(client)
            killed.append(running.pop(future))
        except (OSError, CancelledError):
            raise
        except Exception as error:
            message = _(
                "The cluster cannot run the sweep ({reason}). "
                "Install this version of apstudio for every worker."
            )
            raise Error(message.format(reason=str(error).partition("\n")[0])) from None
        else:
            yield running.pop(future), json.loads(answer)
    return killed


def sweep_point(plan: bytes, point: int) -> str:
    """Run one combination of settings on a worker, polling for cancellation, as Dask cannot stop a task."""
    worker = _import_distributed().get_worker()
    task = worker.state.tasks[worker.get_current_task()]
    return run_point(_load_plan(plan), point, lambda: task.state != "cancelled")


_load_plan = lru_cache(maxsize=2)(pickle.loads)
