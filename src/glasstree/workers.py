"""A thread pool that lives for one job.

Numba's own `parallel=True` aborts when called from several threads or after a fork, so kernels
release the GIL and ordinary threads share them out.
"""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import Self, TypeVar

from joblib import cpu_count

Item = TypeVar("Item")
Result = TypeVar("Result")

# A block of this many rows stays in cache while each of its columns is read in turn.
BLOCK_ROWS = 32_768


class Workers:
    def __init__(
        self, count: int | None = None, checkpoint: Callable[[], None] = lambda: None
    ) -> None:
        """`checkpoint` is called before each batch of tasks, and may raise to stop the job."""
        self._checkpoint = checkpoint
        self.count = count or cpu_count()
        self._pool = ThreadPoolExecutor(self.count) if self.count > 1 else None

    def map(self, task: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
        self._checkpoint()
        items = list(items)
        if self._pool is None or len(items) < 2:
            return [task(item) for item in items]
        return list(self._pool.map(task, items))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        if self._pool is not None:
            self._pool.shutdown(cancel_futures=True)


SERIAL = Workers(1)


def blocks(length: int, size: int = BLOCK_ROWS) -> list[slice]:
    return [slice(start, min(start + size, length)) for start in range(0, length, size)]
