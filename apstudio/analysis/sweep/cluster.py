"""A sweep on the workers of a dask.distributed scheduler."""

import json
import pickle
from collections import deque
from collections.abc import Generator, Sequence
from concurrent.futures import CancelledError
from functools import lru_cache, partial
from queue import Empty, SimpleQueue
from time import monotonic
from typing import Any

from apstudio.analysis.sweep.plan import ERROR, Plan
from apstudio.analysis.sweep.point import TICK_SECONDS, News, run_point
from apstudio.errors import Error
from apstudio.i18n import _

_CONNECT_SECONDS = 10
_RECOUNT_SECONDS = 1
_POINTS_A_THREAD = 2


def run_on_cluster(plan: Plan, points: Sequence[int], address: str) -> Generator[News, None, None]:
    """Closing the generator calls off the points that are out."""
    dask = _distributed()
    yield _("Connecting to the scheduler.")
    try:
        client = dask.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError) as error:
        message = _("No dask scheduler answers at “{address}” ({reason}). Give it as tcp://HOST:PORT.")
        raise Error(message.format(address=address, reason=error)) from None
    try:
        # A task, unlike scattered data, is made again when the worker that held it dies.
        share = partial(client.submit, bytes, pickle.dumps(plan), pure=False)
        # A death counts against every point that the worker had, so each of those gets a turn alone.
        suspects = yield from _share_out(client, share(), points, alone=False)
        for point in (yield from _share_out(client, share(), suspects, alone=True)):
            yield point, {ERROR: _("Each worker that ran this point died. It may have run out of memory.")}
    except (OSError, CancelledError, dask.client.ClosedClientError):
        message = _("The scheduler at “{address}” was lost. Start the sweep again to go on.")
        raise Error(message.format(address=address)) from None
    finally:
        client.close()


def _distributed() -> Any:
    try:
        import distributed
    except ImportError:
        raise Error(_('A scheduler needs dask. Install it with: pip install "apstudio[cluster]"')) from None
    return distributed


def _share_out(
    client: Any, shared: Any, points: Sequence[int], alone: bool
) -> Generator[News, None, list[int]]:
    """Gives the points that the scheduler gave up on because their workers died."""

    # Local, so that it travels as code. A worker that cannot import a task's function shuts down.
    def apstudio_sweep(plan: bytes, point: int) -> str:

        return sweep_point(plan, point)

    waiting, out, given_up = deque(points), dict[Any, int](), []
    finished: SimpleQueue[Any] = SimpleQueue()
    threads, recount_at = 0, 0.0
    while waiting or out:
        if monotonic() >= recount_at:
            threads, recount_at = sum(client.nthreads().values()), monotonic() + _RECOUNT_SECONDS
        while waiting and len(out) < (1 if alone else threads * _POINTS_A_THREAD):
            point = waiting.popleft()
            future = client.submit(apstudio_sweep, shared, point, pure=False)
            out[future] = point
            future.add_done_callback(finished.put)
        try:
            future = finished.get(timeout=TICK_SECONDS)
        except Empty:
            yield "" if threads else _("Waiting for a worker to join the scheduler.")
            continue
        try:
            answer = future.result(timeout=_RECOUNT_SECONDS)
        except TimeoutError:
            # Its worker died with the answer, and it is being run again.
            finished.put(future)
            yield ""
        except _distributed().KilledWorker:
            given_up.append(out.pop(future))
        except (OSError, CancelledError):
            raise
        except Exception as error:
            message = _(
                "The cluster cannot run the sweep ({reason}). "
                "Install this version of apstudio for every worker."
            )
            raise Error(message.format(reason=str(error).partition("\n")[0])) from None
        else:
            yield out.pop(future), json.loads(answer)
    return given_up


def sweep_point(plan: bytes, point: int) -> str:
    """Runs on a worker. Dask cannot stop a task, so this one watches for being called off."""
    worker = _distributed().get_worker()
    task = worker.state.tasks[worker.get_current_task()]
    return run_point(_unpickled(plan), point, lambda: task.state != "cancelled")


_unpickled = lru_cache(maxsize=2)(pickle.loads)
