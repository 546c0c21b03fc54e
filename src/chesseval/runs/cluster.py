"""A Dask cluster as an executor that refuses workers whose results could differ from ours."""

import sys
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Executor, Future
from contextlib import contextmanager
from functools import partial
from typing import Any

from distributed import Client, KilledWorker, get_worker

from chesseval.errors import ChessevalError
from chesseval.runs.same_code import with_same_code

_CONNECT_SECONDS = 10


@contextmanager
def open_cluster(scheduler: str) -> Iterator[Executor]:
    """Connects to a running scheduler. Leaving the block cancels our tasks, not the cluster."""
    with _connect(scheduler) as client:
        if not client.nthreads():
            print(f"Waiting for workers to join {scheduler}.", file=sys.stderr)
        cluster = _Cluster(client)
        try:
            yield cluster
        except (CancelledError, KilledWorker) as error:
            raise ChessevalError(
                f"The cluster at {scheduler} lost its scheduler, or several workers to one task. "
                f"Finished work is kept, and a rerun goes on from there.\n{error}".strip()
            ) from error
        cluster.shutdown()


def _connect(scheduler: str) -> Client:
    try:
        return _Client(scheduler, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise ChessevalError(
            f"No Dask scheduler answers at {scheduler!r}: {error}. "
            "An address looks like tcp://HOST:8786."
        ) from error


class _Client(Client):
    """Closes if it cannot connect.

    Dask leaves that to the garbage collector, which deadlocks if it runs as another client starts.
    """

    def start(self, **kwargs: Any) -> None:
        try:
            super().start(**kwargs)
        except BaseException:
            self.close()
            raise


class _Cluster(Executor):
    def __init__(self, client: Client) -> None:
        # A pure task would be remembered by its arguments, though the store may have changed.
        self._executor = client.get_executor(pure=False)

    def submit(self, fn: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future[Any]:
        # Inside a partial, Dask does not search the arguments for tasks of its own.
        task = partial(_run_alone, with_same_code(fn, *args, **kwargs))
        future: Future[Any] = self._executor.submit(task)
        return future

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        self._executor.shutdown(wait=wait and not cancel_futures)


def _run_alone(task: Callable[[], Any]) -> Any:
    worker = get_worker()
    if worker.state.nthreads != 1:
        raise ChessevalError(
            f"The Dask worker at {worker.address} has {worker.state.nthreads} threads, which would "
            "share random generators and engines. Start workers with --nthreads 1."
        )
    return task()
