"""One ordered, streaming parallel map, for local cores and for a Dask cluster."""

import gc
import logging
import os
import pickle
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from functools import partial
from itertools import chain, islice
from typing import Any

from threadpoolctl import threadpool_limits

from odor_pipeline.errors import OdorError

# A pool: how to submit an item, how to wait for its result, and how many workers there are.
Pool = tuple[Callable[[Any], Any], Callable[[Any], Any], int]

# For workers on Linux: huge pages, and a longer list of freed blocks for RDKit's many small ones.
_MALLOC = "glibc.malloc.hugetlb=1:glibc.malloc.tcache_count=4096"

_one_task_a_process = threading.RLock()  # torch's seed is global, and Dask workers may run several threads
_task: Callable[[Any], Any]


def parallel_map[T, R](
    function: Callable[[T], R], items: Iterable[T], local: bool = False, one_process: bool = False
) -> Iterator[R]:
    """Apply `function` to each item, reading ahead only as far as keeps the workers busy.

    The function, with whatever a `partial` binds to it, is sent to each worker once. Every task computes on one
    thread, so results do not depend on how many workers there are or where they run. `local` keeps them off a
    cluster, and `one_process` starts no worker on this machine.
    """
    items = iter(items)
    head = list(islice(items, 2))
    scheduler = None if local else os.environ.get("ODOR_DASK_SCHEDULER")
    if scheduler and head:
        pool = _cluster(function, scheduler)
    elif len(head) > 1 and cores() > 1 and not one_process:
        pool = _processes(function)
    else:
        yield from (_call(function, item) for item in chain(head, items))
        return
    with pool as (submit, result, workers):
        pending: deque[Any] = deque()
        for item in chain(head, items):
            pending.append(submit(item))
            if len(pending) > 4 * workers:
                yield result(pending.popleft())
        while pending:
            yield result(pending.popleft())


def batched[T](items: Iterable[T], size: int) -> Iterator[list[T]]:
    items = iter(items)
    while batch := list(islice(items, size)):
        yield batch


def cores() -> int:
    import loky

    jobs = os.environ.get("ODOR_JOBS") or str(loky.cpu_count())
    if not jobs.isdecimal() or not int(jobs):
        raise OdorError(f"ODOR_JOBS must be a whole number above zero, not {jobs!r}")
    return int(jobs)


def _call[T, R](function: Callable[[T], R], item: T) -> R:
    with _one_task_a_process, threadpool_limits(1):
        return function(item)


def _start_worker(function: bytes, parent: int) -> None:
    global _task
    gc.set_threshold(100_000)  # imports and rows make many objects, and no cycles
    _task = pickle.loads(function)

    def exit_with_parent() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    threading.Thread(target=exit_with_parent, daemon=True).start()


def _work(item: Any) -> Any:
    return _task(item)


@contextmanager
def _processes(function: Callable[[Any], Any]) -> Iterator[Pool]:
    import cloudpickle
    import loky

    # As bytes, which a worker takes at once. Otherwise the next would start only after this one's imports.
    arguments = cloudpickle.dumps(function), os.getpid()
    single = ["ODOR_JOBS", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"]
    env = dict.fromkeys(single, "1") | {"GLIBC_TUNABLES": os.environ.get("GLIBC_TUNABLES", _MALLOC)}
    pool = loky.ProcessPoolExecutor(cores(), initializer=_start_worker, initargs=arguments, env=env)
    try:
        yield partial(pool.submit, _work), lambda future: future.result(), cores()
    except loky.BrokenProcessPool as error:
        raise OdorError("a worker process died; if memory ran out, set ODOR_JOBS lower") from error
    finally:
        pool.shutdown(kill_workers=True)


@contextmanager
def _cluster(function: Callable[[Any], Any], address: str) -> Iterator[Pool]:
    try:
        from distributed import Client, KilledWorker
    except ImportError as error:
        raise OdorError("ODOR_DASK_SCHEDULER is set, but Dask is missing: install the `dask` extra") from error
    patience = float(os.environ.get("ODOR_DASK_TIMEOUT", 30))

    def result(future: Any) -> Any:
        while True:  # with no worker left, Dask would wait for ever, even for a result that it once had
            try:
                return future.result(timeout=patience)
            except TimeoutError as error:
                if future.status == "error":
                    raise
                if not client.nthreads():
                    logging.getLogger("asyncio").disabled = True  # it would print a traceback for the abandoned wait
                    raise OdorError(f"the Dask cluster at {address} has no workers; waited {patience:g} s") from error
            except (CancelledError, KilledWorker) as error:
                raise OdorError(f"the Dask cluster at {address} lost a task: {error}") from error

    try:
        client = Client(address, timeout=patience, set_as_default=False)
    except (OSError, ValueError) as error:
        raise OdorError(f"cannot reach the Dask scheduler at {address}: {error}") from error
    with client:
        # A task, not scattered data: the scheduler can then make it again when a worker dies.
        shared = client.submit(lambda: function, pure=False)
        yield partial(client.submit, _call, shared, pure=False), result, max(sum(client.nthreads().values()), 1)
